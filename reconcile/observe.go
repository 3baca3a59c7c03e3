package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// Observe reads the clusters that a state and a preview name; either may be
// nil. unread are those in the state that Azure did not answer for.
func Observe(ctx context.Context, azure Observer, doc *state.Document, preview *state.Preview) (live aks.Observations, unread []aks.Observation, err error) {
	clusters := aks.Clusters(doc, preview)
	var requests []aks.Request
	for _, cluster := range clusters {
		if cluster.ID.Subscription != "" && cluster.ID.Group != "" && cluster.ID.Cluster != "" {
			requests = append(requests, requestFor(doc, cluster))
		}
	}
	if doc != nil {
		for _, trace := range aks.Traces(doc, clusters) {
			if trace.ID.Cluster != "" && !slices.ContainsFunc(requests, func(r aks.Request) bool { return r.ID.Is(trace.ID) }) {
				requests = append(requests, aks.Request{ID: trace.ID})
			}
		}
	}
	if len(requests) == 0 {
		return aks.Observations{}, nil, nil
	}
	if live, err = azure.Observe(ctx, requests); err != nil {
		return nil, nil, err
	}
	for _, cluster := range clusters {
		if observation, asked := live[cluster.ID.Key()]; asked && cluster.InState() && observation.Presence == aks.Unknown {
			unread = append(unread, observation)
		}
	}
	return live, unread, nil
}

// requestFor asks for what azure-native would read of whatever may be adopted.
func requestFor(doc *state.Document, cluster *aks.Cluster) aks.Request {
	request := aks.Request{ID: cluster.ID, Unowned: cluster.Resource == nil && len(cluster.Planned)+len(cluster.Pending) > 0}
	if doc == nil {
		return request
	}
	// A pool's own token decides its version, so pools come before their cluster.
	var models []aks.Object
	pending := map[string]bool{}
	for _, operation := range cluster.Pending {
		models, pending[operation.ID.Key()] = append(models, operation.Object), true
		request.Unowned = request.Unowned || !operation.IsPool
	}
	for _, planned := range cluster.Planned {
		if planned.Step.Action == state.Create && planned.Provider == aks.Native {
			planned.Resource = &state.Resource{Type: planned.Step.Type, Provider: planned.Step.Provider}
			if doc.ProviderVersion(planned.Resource) != "" {
				models = append(models, planned)
			}
		}
	}
	models = slices.Concat(models, []aks.Object{cluster.Object}, cluster.Pools)
	if i := slices.IndexFunc(models, func(o aks.Object) bool { return o.Provider == aks.Native && o.Resource != nil }); i >= 0 {
		request.APIVersion = aks.APIVersion(doc, models[i].Resource)
	}
	for _, pool := range slices.Concat(cluster.AllPools(), cluster.Doomed) {
		if pool.IsPool && !pending[pool.ID.Key()] && !createdAlone(cluster, pool.ID) {
			request.Owned = append(request.Owned, pool.ID.Pool)
		}
	}
	return request
}

func createdAlone(cluster *aks.Cluster, pool aks.ID) bool {
	return slices.ContainsFunc(cluster.Planned, func(o aks.Object) bool { return o.Step.Action == state.Create && o.ID.Is(pool) })
}

// confirmFacts observes again what a patch relies on.
func confirmFacts(ctx context.Context, azure Observer, p *patch.Patch) error {
	var facts []patch.Fact
	var ids []aks.ID
	clusters := map[string]aks.Request{}
	for _, change := range p.Changes {
		for _, fact := range change.Relies {
			id, ok := aks.ParseID(fact.ID)
			if !ok {
				return fmt.Errorf("the patch relies on %q, which is not a cluster or a pool; make it again", fact.ID)
			}
			facts, ids = append(facts, fact), append(ids, id)
			clusters[id.WithPool("").Key()] = aks.Request{ID: id.WithPool("")}
		}
	}
	if len(facts) == 0 {
		return nil
	}
	if azure == nil {
		return errors.New("the patch relies on what Azure says, which must be checked again; drop --offline, or pass a fresh `statemend snapshot` with --live")
	}
	live, err := azure.Observe(ctx, slices.Collect(maps.Values(clusters)))
	if err != nil {
		return err
	}
	for i, fact := range facts {
		if err := confirmFact(live, ids[i], fact); err != nil {
			return err
		}
	}
	return nil
}

func confirmFact(live aks.Observations, id aks.ID, fact patch.Fact) error {
	moved := func(how string) error { return fmt.Errorf("%w: %s; run `statemend plan` again", ErrAzureMoved, how) }
	_, presence := live.Lookup(id)
	switch {
	case presence == aks.Unknown && live.Of(id).Presence == aks.Unknown:
		return fmt.Errorf("cannot check %s in Azure: %s", id.Describe(), live.Of(id).Reason)
	case presence == aks.Unknown:
		return fmt.Errorf("cannot check %s: the --live files do not list all of its cluster's pools", id.Describe())
	case presence == aks.Present && !fact.Present:
		return moved(id.Describe() + " exists now")
	case presence == aks.Absent && fact.Present:
		return moved(id.Describe() + " is gone")
	case presence == aks.Absent && id.Pool != "" && live.Of(id).Presence == aks.Absent:
		return moved(id.WithPool("").Describe() + " is gone")
	case live.Busy(id) != "":
		return moved(live.Busy(id))
	}
	if fact.GroupGone && !live.Of(id).GroupGone {
		return moved("resource group " + id.Group + " exists now")
	}
	traits := live.Traits(id)
	for _, name := range slices.Sorted(maps.Keys(fact.Traits)) {
		if now, known := traits[name]; known && now != fact.Traits[name] {
			return moved(fmt.Sprintf("%s of %s was %q and is %q", name, id.Describe(), fact.Traits[name], now))
		}
	}
	return nil
}
