package azure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/azcli"
)

// A Recording answers from files in place of Azure. It is safe for concurrent use.
type Recording struct {
	sightings map[string][]sighting // by the cluster's Key, in the order of the files
	failures  []savedFailure
}

// A sighting is what one file says of one cluster.
type sighting struct {
	file string
	aks.Observation
}

type savedFailure struct {
	file  string
	group aks.ID // the resource group of the bundle that it sits in, if any
	failure
}

// Observe says what the files hold of each cluster. It fails only if ctx has ended.
func (r *Recording) Observe(ctx context.Context, requests []aks.Request) (aks.Observations, error) {
	clusters := map[string]aks.ID{}
	for _, request := range requests {
		id := request.ID.WithPool("")
		clusters[id.Key()] = id
	}
	deletions := r.deletions(clusters)
	observations := aks.Observations{}
	for key, id := range clusters {
		observations[key] = r.merge(id, slices.Concat(r.sightings[key], deletions[key]))
	}
	return observations, ctx.Err()
}

// deletions gives each saved not-found to the clusters that it must be about,
// and to none if that is open to doubt.
func (r *Recording) deletions(clusters map[string]aks.ID) map[string][]sighting {
	deletions := map[string][]sighting{}
	for _, saved := range r.failures {
		var fitting []aks.ID
		for _, id := range clusters {
			if saved.provesDeletion() && saved.fits(id) && (saved.group == aks.ID{} || saved.group.Is(groupOf(id))) {
				fitting = append(fitting, id)
			}
		}
		ambiguous := slices.ContainsFunc(fitting, func(id aks.ID) bool {
			return saved.code != groupNotFound || !saved.namesGroup(id) || !groupOf(id).Is(groupOf(fitting[0]))
		})
		if len(fitting) > 1 && ambiguous {
			continue
		}
		for _, id := range fitting {
			deletions[id.Key()] = append(deletions[id.Key()], sighting{saved.file, saved.absent(id)})
		}
	}
	return deletions
}

func groupOf(id aks.ID) aks.ID { return aks.ID{Subscription: id.Subscription, Group: id.Group} }

func (r *Recording) merge(id aks.ID, sightings []sighting) aks.Observation {
	by := map[aks.Presence][]sighting{}
	for _, s := range sightings {
		by[s.Presence] = append(by[s.Presence], s)
	}
	present, absent := by[aks.Present], by[aks.Absent]
	switch {
	case len(present) > 0 && len(absent) > 0:
		return unknown(id, fmt.Sprintf("%s has %s, but %s says that it was not found; pass only the newer file as --live",
			present[0].file, id.Describe(), absent[0].file))
	case len(present) > 0:
		return mergePresent(present)
	case len(absent) > 0:
		groupGone := slices.IndexFunc(absent, func(s sighting) bool { return s.GroupGone })
		return absent[max(groupGone, 0)].Observation
	case len(sightings) > 0:
		return sightings[0].Observation
	}
	return unknown(id, r.silence(id))
}

// mergePresent keeps every pool that any file has. The pools count as complete
// only if a file lists them all and no file that claims to do so lacks one.
func mergePresent(sightings []sighting) aks.Observation {
	merged := aks.Observation{ID: sightings[0].ID, Presence: aks.Present}
	var complete, partial []aks.Live
	for _, s := range sightings {
		if s.Cluster.Exists() {
			merged.ID, merged.Cluster = s.ID, prefer(merged.Cluster, s.Cluster)
		}
		if s.AllPools {
			complete = append(complete, s.Pools...)
		} else {
			partial = append(partial, s.Pools...)
		}
	}
	// Only complete lists show Azure's order, so they come first.
	for _, pool := range slices.Concat(complete, partial) {
		if i := slices.IndexFunc(merged.Pools, named(pool.Text(aks.Name))); i >= 0 {
			merged.Pools[i] = prefer(merged.Pools[i], pool)
		} else {
			merged.Pools = append(merged.Pools, pool)
		}
	}
	merged.AllPools = slices.ContainsFunc(sightings, func(s sighting) bool { return s.AllPools }) &&
		!slices.ContainsFunc(sightings, func(s sighting) bool { return s.AllPools && len(s.Pools) < len(merged.Pools) })
	return merged
}

func named(name string) func(aks.Live) bool {
	return func(pool aks.Live) bool { return pool.Is(aks.Name, name) }
}

// prefer takes the later of two accounts, unless that would hide an operation
// or a failure: files carry no date.
func prefer(earlier, later aks.Live) aks.Live {
	if earlier.Text(aks.ProvisioningState) != "" && !earlier.Succeeded() && later.Succeeded() {
		return earlier
	}
	return later
}

// silence explains why the files say nothing of a cluster.
func (r *Recording) silence(id aks.ID) string {
	var reason strings.Builder
	fmt.Fprintf(&reason, "the --live files say nothing of %s in resource group %s", id.Describe(), id.Group)
	if len(r.failures) > 0 {
		fmt.Fprintf(&reason, " (the %s in %s does not prove that this cluster is gone)", r.failures[0].code, r.failures[0].file)
	}
	fmt.Fprintf(&reason, "; add what `%s` prints, even if that is an error, or use `statemend snapshot`", azcli.Cluster("show", id))
	return reason.String()
}
