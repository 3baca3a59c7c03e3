package surgery

import (
	"errors"
	"fmt"
	"slices"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// RemoveOptions lift the refusals of Remove.
type RemoveOptions struct{ WithDependents, KeepDependents, AllowProtected bool }

// Remove makes the state forget entries and pending operations.
func Remove(doc *state.Document, patterns []string, options RemoveOptions) ([]patch.Change, error) {
	selected, err := Select(doc, patterns...)
	if err != nil {
		return nil, err
	}
	graph := newGraph(doc, selected)
	dependents := graph.dependents()
	advice := graph.advice()
	switch {
	case dependents == nil, options.WithDependents:
	case options.KeepDependents:
		advice = append(newGraph(doc, selected).advice(), "These depend on it, and stay:"+listed(dependents))
		dependents = nil
	default:
		return nil, fmt.Errorf("cannot remove %s while others depend on it; add --with-dependents to remove these too, or --keep-dependents:%s",
			quoted(selected[0]), listed(dependents))
	}
	leaving := slices.Concat(selected, dependents)
	ops, err := fixes.NewRemover(doc).Remove(keep(leaving, func(r *state.Resource) bool { return !isPending(r) }), options.AllowProtected)
	if _, isProtected := errors.AsType[fixes.ProtectedError](err); isProtected {
		protected := keep(leaving, func(r *state.Resource) bool { return r.Protected })
		return nil, fmt.Errorf("cannot remove what is protected; add --allow-protected, or run `statemend edit unprotect` first on:%s", listed(protected))
	}
	if err != nil {
		return nil, err
	}
	reason := "forget " + count(len(selected))
	if dependents != nil {
		reason += ", and " + count(len(dependents)) + " depending on that"
	}
	return change("rm", selected[0], reason, advice, append(ops, dropPending(leaving, ops)...)...), nil
}

// dropPending returns the ops for the pending operations that ops do not drop already.
func dropPending(leaving []*state.Resource, ops []patch.Op) []patch.Op {
	dropped := map[string]bool{}
	for _, op := range ops {
		if op.Kind == patch.KindDropPending {
			dropped[op.Resource] = true
		}
	}
	var more []patch.Op
	for _, r := range keep(leaving, isPending) {
		if !dropped[r.Address.Name] {
			dropped[r.Address.Name], more = true, append(more, patch.DropPending(r.Address.Name))
		}
	}
	return more
}

func (g *graph) advice() []string {
	advice := []string{"Nothing is deleted in the cloud. The next run tries to create whatever the program still declares."}
	gone := map[string]bool{}
	for r := range g.leaving {
		gone[r.Address.Name] = gone[r.Address.Name] || !r.Doomed && !isPending(r)
	}
	if twins := keep(g.all, func(r *state.Resource) bool { return r.Doomed && !g.leaving[r] && gone[r.Address.Name] }); twins != nil {
		advice = append(advice, "These older copies stay, and the next run deletes them:"+listed(twins))
	}
	if unsure := g.possibleDependents(); unsure != nil {
		advice = append(advice, "These stay, and depend on one instance or another of the same resource; the state does not say which:"+listed(unsure))
	}
	return advice
}
