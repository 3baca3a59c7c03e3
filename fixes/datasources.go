package fixes

import (
	"slices"
	"strings"

	"github.com/statemend/statemend/state"
)

// waitingEdits make a data source wait for a cluster, by the name that its own
// module has for it. There are none if it has no such name, or if they would close a cycle.
func (p Pass) waitingEdits(data, cluster *state.Resource) []ProgramEdit {
	source := data.Instance()
	module := strings.TrimSuffix(source.Config(), "data."+source.Type+"."+source.Name)
	below, isInReach := strings.CutPrefix(cluster.Referent(), module)
	if !isInReach {
		return nil
	}
	name := strings.Join(strings.SplitN(below, ".", 3)[:2], ".")
	usesData := func(r *state.Resource) bool {
		return strings.HasPrefix(r.Referent()+".", module+name+".") &&
			slices.ContainsFunc(r.References, func(reference state.Reference) bool { return reference.To == data.Referent() })
	}
	if slices.ContainsFunc(p.Doc.Resources(), usesData) {
		return nil
	}
	return []ProgramEdit{{Kind: EditDependOn, Resource: data.Address.Name, Value: state.ValueOf(name)}}
}
