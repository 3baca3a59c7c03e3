package fixes

import (
	"maps"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// A profilePlan undoes what refresh did to a cluster's stored agentPoolProfiles.
type profilePlan struct {
	cluster  *aks.Cluster
	live     aks.Observation
	order    []string
	declared aks.Props // the cluster as the program has it; absent if only the order is known
}

// actual is a pool as Azure has it, or as it was last seen.
func (p profilePlan) actual(name string) aks.Props {
	if pool, presence := p.live.Pool(name); presence != aks.Unknown {
		return pool.Props
	}
	return p.cluster.Outputs.InlineNamed(name)
}

// strangers returns the pools in the order that cannot be put into the stored list.
func (p profilePlan) strangers() []string {
	var strangers []string
	for i, name := range p.order {
		_, isOwned := p.cluster.Owner(name)
		canRestore := p.actual(name).Exists() && p.declared.InlineNamed(name).Exists() && !isOwned
		if !slices.Contains(profileNames(p.cluster.Inputs), name) && !canRestore || slices.Index(p.order, name) < i {
			strangers = append(strangers, name)
		}
	}
	return strangers
}

// ops returns the edits, and the keys that leaked. Where only values differ,
// there are none: that is the program asking for a change.
func (p profilePlan) ops() (ops []patch.Op, leaked []string) {
	address, list := p.cluster.Address, state.Keys("inputs", "agentPoolProfiles")
	stored := profileNames(p.cluster.Inputs)
	names := slices.Clone(stored)
	for i, name := range slices.Backward(stored) {
		if slices.Contains(p.order, name) && slices.Index(stored, name) == i {
			continue
		}
		element := list.Named(name)
		if slices.Index(stored, name) < i {
			element = list.Index(i)
		}
		ops, names = append(ops, patch.Unset(address, element)), slices.Delete(names, i, i+1)
	}
	for _, name := range p.order {
		if !slices.Contains(names, name) {
			ops = append(ops, patch.Set(address, list.Index(len(names)), state.ValueOf(map[string]string{"name": name})))
			names = append(names, name)
		}
	}
	for _, name := range p.order {
		changes := p.corrections(name)
		for _, key := range slices.Sorted(maps.Keys(changes)) {
			if changes[key].Exists() {
				ops = append(ops, patch.Set(address, list.Named(name).Key(key), changes[key]))
			} else {
				ops, leaked = append(ops, patch.Unset(address, list.Named(name).Key(key))), append(leaked, name+"."+key)
			}
		}
	}
	if !slices.Equal(names, p.order) {
		ops = append(ops, patch.Reorder(address, list, p.order))
	}
	if slices.Equal(stored, p.order) && len(leaked) == 0 {
		return nil, nil
	}
	return ops, leaked
}

// corrections returns the new value of each key of one pool that must change; an absent value removes the key.
func (p profilePlan) corrections(name string) map[string]state.Value {
	stored, declared, actual := p.cluster.Inputs.InlineNamed(name).Value, p.declared.InlineNamed(name).Value, p.actual(name).Value
	changes := map[string]state.Value{}
	for key, value := range stored.Members() {
		switch {
		case !declared.Get(key).IsNull():
		case aks.ReadOnly(key) && (declared.Exists() || key != "powerState"):
			changes[key] = state.Value{}
		case declared.Exists() && !isDeliberate(key, value, actual.Get(key)):
			changes[key] = state.Value{}
		}
	}
	for key, wanted := range declared.Members() {
		have, truth := stored.Get(key), actual.Get(key)
		switch {
		case key == "name" || wanted.IsNull() || wanted.Equal(have):
		case satisfies(truth, wanted) || key == string(aks.Count) && actual.Get(string(aks.AutoScaling)).Bool():
			changes[key] = wanted
		case have.Exists() && truth.Exists() && !satisfies(truth, have) && !truth.IsObject() && !truth.IsList():
			changes[key] = truth // Refresh put another pool's value here.
		}
		if value, ok := changes[key]; ok && (value.IsOpaque() || redact.MayHoldSecret(key, value)) {
			delete(changes, key)
		}
	}
	return changes
}

// isDeliberate reports whether the pool really has a setting that Azure never
// fills in by itself. The program's dropping it is a change that must stay visible.
func isDeliberate(key string, stored, actual state.Value) bool {
	switch aks.Field(key) {
	case aks.Taints, aks.Labels, aks.Tags:
		return slices.ContainsFunc(namesIn(stored), func(name string) bool { return !aks.Injected(name) }) && satisfies(actual, stored)
	case aks.AutoScaling, "enableEncryptionAtHost", "enableFIPS", "enableNodePublicIP", "enableUltraSSD":
		return stored.Bool() && actual.Bool()
	case "availabilityZones", "kubeletConfig", "linuxOSConfig", "proximityPlacementGroupID":
		return !stored.IsEmpty() && satisfies(actual, stored)
	case aks.MinCount, aks.MaxCount:
		return stored.Equal(actual)
	}
	return false
}

// satisfies reports whether Azure's value is what declaring wanted leads to,
// given that it changes letter case, fills in defaults and injects taints.
func satisfies(actual, wanted state.Value) bool {
	switch {
	case wanted.IsText():
		return strings.EqualFold(actual.Text(), wanted.Text())
	case wanted.IsObject():
		for key, member := range wanted.Members() {
			if !satisfies(actual.Get(key), member) {
				return false
			}
		}
		return true
	case wanted.IsList() && len(wanted.Texts()) == wanted.Len():
		own := func(list state.Value) []string {
			return slices.Sorted(slices.Values(slices.DeleteFunc(list.Texts(), aks.Injected)))
		}
		return slices.Equal(own(actual), own(wanted))
	default:
		return actual.Equal(wanted) || actual.IsNull() && string(wanted.JSON()) == "false"
	}
}
