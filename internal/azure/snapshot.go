package azure

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

const (
	snapshotKind    = "statemend-snapshot"
	snapshotVersion = 1
	unknownPresence = "unknown"
	snapshotAgain   = "take it again with `statemend snapshot --out FILE`"
)

type snapshotFile struct {
	Kind     string            `json:"kind"`
	Version  int               `json:"version"`
	TakenAt  time.Time         `json:"taken_at"`
	Clusters []snapshotCluster `json:"clusters"`
}

type snapshotCluster struct {
	ID        string         `json:"id"`
	Presence  aks.Presence   `json:"presence"`
	Reason    string         `json:"reason,omitzero"`
	GroupGone bool           `json:"group_gone,omitzero"`
	Cluster   snapshotLive   `json:"cluster,omitzero"`
	Pools     []snapshotLive `json:"pools,omitempty"`
	AllPools  bool           `json:"all_pools,omitzero"`
}

type snapshotLive struct {
	Properties state.Value `json:"properties,omitzero"`
	Versioned  state.Value `json:"versioned,omitzero"`
}

// Snapshot encodes observations for FromFiles. Equal arguments give equal bytes.
func Snapshot(observations aks.Observations, takenAt time.Time) ([]byte, error) {
	file := snapshotFile{Kind: snapshotKind, Version: snapshotVersion, TakenAt: takenAt.UTC().Truncate(time.Second)}
	for _, key := range slices.Sorted(maps.Keys(observations)) {
		seen := observations[key]
		saved := snapshotCluster{
			ID: seen.ID.String(), Presence: cmp.Or(seen.Presence, unknownPresence), Reason: seen.Reason,
			GroupGone: seen.GroupGone, Cluster: snapshotLive{seen.Cluster.Value, seen.Cluster.Versioned}, AllPools: seen.AllPools,
		}
		for _, pool := range seen.Pools {
			saved.Pools = append(saved.Pools, snapshotLive{pool.Value, pool.Versioned})
		}
		file.Clusters = append(file.Clusters, saved)
	}
	data, err := json.Marshal(file, jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("encoding the snapshot: %w", err)
	}
	return append(data, '\n'), nil
}

func (r fileReader) snapshot(root state.Value) error {
	if version, _ := root.Get("version").Int(); version > snapshotVersion {
		return fmt.Errorf("this snapshot has the newer format %d, and only format %d is read; upgrade statemend, or %s",
			version, snapshotVersion, snapshotAgain)
	}
	var file snapshotFile
	if err := json.Unmarshal(root.JSON(), &file); err != nil || file.Version != snapshotVersion {
		return errors.New("this snapshot is damaged; " + snapshotAgain)
	}
	for i, saved := range file.Clusters {
		seen, ok := saved.observation()
		if !ok {
			return fmt.Errorf("this snapshot is damaged at clusters[%d]; %s", i, snapshotAgain)
		}
		r.see(seen)
	}
	return nil
}

func (saved snapshotCluster) observation() (aks.Observation, bool) {
	id, ok := aks.ParseID(saved.ID)
	if !ok || id.Pool != "" {
		return aks.Observation{}, false
	}
	switch saved.Presence {
	case unknownPresence:
		return unknown(id, cmp.Or(saved.Reason, "Azure could not be read when the snapshot was taken; "+snapshotAgain)), true
	case aks.Absent:
		return aks.Observation{ID: id, Presence: aks.Absent, Reason: saved.Reason, GroupGone: saved.GroupGone}, true
	case aks.Present:
		seen := aks.Observation{ID: id, Presence: aks.Present, AllPools: saved.AllPools}
		seen.Cluster = saved.Cluster.live(clusterOf, id.Cluster)
		for _, pool := range saved.Pools {
			name := pool.Properties.Get("name").Text()
			if name == "" {
				return aks.Observation{}, false
			}
			seen.Pools = append(seen.Pools, pool.live(poolOf, name))
		}
		return seen, true
	}
	return aks.Observation{}, false
}

// live passes the properties through the allow-list again, since a snapshot may have been edited.
func (saved snapshotLive) live(normalise func(state.Value, string) aks.Live, name string) aks.Live {
	if saved.Properties.IsNull() {
		return aks.Live{}
	}
	live := normalise(saved.Properties, name)
	if !saved.Versioned.IsNull() {
		live.Versioned = normalise(saved.Versioned, name).Value
	}
	return live
}
