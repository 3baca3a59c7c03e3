package fixes

import (
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

const criticalAddonsTaint = "CriticalAddonsOnly=true:NoSchedule"

// A poolSetting is a value at a path in an inline pool. An absent value means none.
type poolSetting struct {
	path  state.Path
	value state.Value
}

// poolDrift lists the settings that make an inline pool's entry describe another pool.
func poolDrift(entry, pool aks.Props) []poolSetting {
	var drift []poolSetting
	align := func(path state.Path, value state.Value) {
		if old := entry.Value.At(path); !old.IsOpaque() && !value.IsOpaque() && !sameSetting(old, value) {
			if isUnsetting(value) {
				value = state.Value{}
			}
			drift = append(drift, poolSetting{path, value})
		}
	}
	alignField := func(field aks.Field) { align(state.Keys(entry.Key(field)), pool.Get(field)) }

	for _, field := range []aks.Field{
		aks.Name, aks.VMSize, aks.AutoScaling, aks.MinCount, aks.MaxCount, "availabilityZones", "vnetSubnetID", "podSubnetID",
		"proximityPlacementGroupID", "hostGroupID", "enableFIPS", "enableEncryptionAtHost", "enableNodePublicIP", "enableUltraSSD",
	} {
		alignField(field)
	}
	// Left out, these follow Azure.
	for _, field := range []aks.Field{aks.MaxPods, "osDiskSizeGB", "osSKU", "kubeletDiskType", "workloadRuntime", aks.Labels, aks.PoolVersion} {
		if !isUnsetting(entry.Get(field)) {
			alignField(field)
		}
	}
	// Left out, these have a default.
	for _, pair := range [][2]string{{"osDiskType", "Managed"}, {"scaleDownMode", "Delete"}} {
		if field := aks.Field(pair[0]); pool.Text(field) != "" && (entry.Text(field) != "" || entry.Provider != aks.Native && !pool.Is(field, pair[1])) {
			alignField(field)
		}
	}
	switch count := state.Keys(entry.Key(aks.Count)); {
	case !pool.Get(aks.AutoScaling).Bool() && !entry.Get(aks.Count).IsNull():
		alignField(aks.Count)
	case pool.Get(aks.AutoScaling).Bool() && entry.Provider != aks.Native:
		align(count, state.Value{})
	}

	if entry.Provider == aks.Native {
		alignField(aks.Taints)
	} else {
		key := "only_critical_addons_enabled"
		align(state.Keys(entry.Provider.Spell(key)),
			state.ValueOf(pool.Value.Get(key).Bool() || slices.Contains(pool.Get(aks.Taints).Texts(), criticalAddonsTaint)))
	}
	surgePath, surge := maxSurgePath(entry), pool.Value.At(maxSurgePath(pool))
	if surge.IsText() && surge.Text() != "" && (entry.Provider != aks.Native || entry.Value.At(surgePath).Exists()) {
		align(surgePath, surge)
	}
	return drift
}

func maxSurgePath(pool aks.Props) state.Path {
	if pool.Provider == aks.AzureRM {
		return state.Keys("upgrade_settings").Index(0).Key("max_surge")
	}
	return state.Keys("upgradeSettings", "maxSurge")
}

// isUnsetting reports whether a value is one of the ways in which providers store none.
func isUnsetting(value state.Value) bool {
	return value.IsEmpty() || string(value.JSON()) == "false" || string(value.JSON()) == "0"
}

func sameSetting(a, b state.Value) bool {
	switch {
	case isUnsetting(a) || isUnsetting(b):
		return isUnsetting(a) && isUnsetting(b)
	case a.IsText():
		return strings.EqualFold(a.Text(), b.Text())
	case a.IsList():
		return slices.Equal(slices.Sorted(slices.Values(a.Texts())), slices.Sorted(slices.Values(b.Texts())))
	}
	return a.Equal(b)
}
