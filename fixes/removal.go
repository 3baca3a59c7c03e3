package fixes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func allowProtected() Option {
	return Option{Name: "allow-protected", Usage: "let a fix remove protected resources from the state"}
}

// A Remover is the one way that entries leave a state. It remembers what it
// removed, so that the ops of one removal never touch what another has taken.
type Remover struct {
	doc      *state.Document
	referrer map[string][]*state.Resource // by Referent, in stored order
	named    map[string][]*state.Resource
	pending  map[string]bool
	gone     map[*state.Resource]bool
	estate   *estate
}

// NewRemover prepares removals from a state.
func NewRemover(doc *state.Document) *Remover { return &Remover{doc: doc} }

// index waits until it is needed, since most passes remove nothing.
func (m *Remover) index() {
	if m.named != nil {
		return
	}
	m.referrer, m.named = map[string][]*state.Resource{}, map[string][]*state.Resource{}
	m.pending, m.gone = map[string]bool{}, map[*state.Resource]bool{}
	for _, r := range m.doc.Resources() {
		m.named[r.Referent()] = append(m.named[r.Referent()], r)
		for _, reference := range r.References {
			if known := m.referrer[reference.To]; len(known) == 0 || known[len(known)-1] != r {
				m.referrer[reference.To] = append(known, r)
			}
		}
	}
	for _, pending := range m.doc.Pending() {
		m.pending[pending.Resource.Address.Name] = true
	}
}

func (m *Remover) estateOf(pass Pass) *estate {
	if m.estate == nil {
		m.estate = newEstate(pass)
	}
	return m.estate
}

func (m *Remover) entriesNamed(referent string) []*state.Resource {
	m.index()
	return m.named[referent]
}

func (m *Remover) isGone(r *state.Resource) bool { return m.gone[r] }

// takePending reports whether a URN has pending operations that no op has dropped yet.
func (m *Remover) takePending(urn string) bool {
	m.index()
	defer delete(m.pending, urn)
	return m.pending[urn]
}

// Dependents returns the entries that refer to any of these names, directly
// or through one another, nearest first. A name is a Resource's Referent.
func (m *Remover) Dependents(names ...string) []*state.Resource {
	m.index()
	var found []*state.Resource
	seen := map[*state.Resource]bool{}
	followed := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if followed[queue[0]] {
			continue
		}
		followed[queue[0]] = true
		for _, r := range m.referrer[queue[0]] {
			if !seen[r] && !m.gone[r] {
				seen[r], found, queue = true, append(found, r), append(queue, r.Referent())
			}
		}
	}
	return found
}

// A ProtectedError is a refusal to remove a protected resource.
type ProtectedError struct{ Address state.Address }

func (e ProtectedError) Error() string { return e.Address.String() + " is protected" }

// Remove returns the ops that take entries out, with their pending operations.
// In Pulumi, what stays loses its references to them and an orphan goes to its
// nearest remaining ancestor, keeping its URN as a refresh would. Terraform
// tolerates dangling dependencies, so they stay as the only trace.
func (m *Remover) Remove(entries []*state.Resource, evenProtected bool) ([]patch.Op, error) {
	m.index()
	var leaving []*state.Resource
	for _, r := range entries {
		if !m.gone[r] {
			m.gone[r], leaving = true, append(leaving, r)
		}
	}
	if err := m.refusal(leaving, evenProtected); err != nil {
		for _, r := range leaving {
			delete(m.gone, r)
		}
		return nil, err
	}
	var ops []patch.Op
	var affected []*state.Resource
	lost, seen := map[string]bool{}, map[*state.Resource]bool{}
	for _, r := range leaving {
		ops = append(ops, patch.Remove(r.Address))
		name := r.Address.Name
		if m.doc.Engine() != state.Pulumi || lost[name] {
			continue
		}
		if lost[name] = m.survivor(name) == nil; lost[name] && m.takePending(name) {
			ops = append(ops, patch.DropPending(name))
		}
		for _, referrer := range m.referrer[name] {
			if !m.gone[referrer] && !seen[referrer] {
				seen[referrer], affected = true, append(affected, referrer)
			}
		}
	}
	for _, r := range affected {
		ops = append(ops, m.prune(r, lost)...)
	}
	if m.leavesLateTwin(leaving) {
		ops = append(ops, patch.Sort())
	}
	return ops, nil
}

func (m *Remover) refusal(leaving []*state.Resource, evenProtected bool) error {
	for _, r := range leaving {
		if r.Protected && !evenProtected {
			return ProtectedError{r.Address}
		}
		for _, user := range m.referrer[r.Address.Name] {
			if r.IsProvider() && !m.gone[user] && user.Provider == r.Address.Name+"::"+r.ID {
				return fmt.Errorf("%s is the provider of %s, which would stay", r.Address, user.Address)
			}
		}
	}
	return nil
}

func (m *Remover) survivor(name string) *state.Resource {
	if i := slices.IndexFunc(m.named[name], func(r *state.Resource) bool { return !m.gone[r] }); i >= 0 {
		return m.named[name][i]
	}
	return nil
}

// leavesLateTwin reports whether a URN's first entry goes while a later one
// stays, which may now come after the resources that refer to it.
func (m *Remover) leavesLateTwin(leaving []*state.Resource) bool {
	return m.doc.Engine() == state.Pulumi && slices.ContainsFunc(leaving, func(r *state.Resource) bool {
		return m.named[r.Address.Name][0] == r && m.survivor(r.Address.Name) != nil && len(m.referrer[r.Address.Name]) > 0
	})
}

// prune drops r's references to the URNs that this removal lost.
func (m *Remover) prune(r *state.Resource, lost map[string]bool) []patch.Op {
	isGone := func(name string) bool { return m.named[name] != nil && m.survivor(name) == nil }
	var ops []patch.Op
	done := map[state.Reference]bool{}
	for _, reference := range r.References {
		list := state.Reference{Field: reference.Field, Property: reference.Property}
		if reference.Field == "parent" && isGone(reference.To) {
			ops = append(ops, m.reparent(r, lost)...)
		} else if lost[reference.To] && reference.Field != "provider" && !done[list] {
			done[list] = true
			ops = append(ops, withoutReferences(r, reference, isGone))
		}
	}
	return ops
}

func (m *Remover) reparent(r *state.Resource, lost map[string]bool) []patch.Op {
	parent, changes := r.Parent(), false
	for steps := 0; m.named[parent] != nil && m.survivor(parent) == nil && steps < len(m.named); steps++ {
		parent, changes = m.named[parent][0].Parent(), changes || lost[parent]
	}
	switch {
	case !changes:
		return nil
	case m.survivor(parent) == nil:
		return []patch.Op{patch.Unset(r.Address, state.Keys("parent"))}
	default:
		return []patch.Op{patch.Set(r.Address, state.Keys("parent"), state.ValueOf(parent))}
	}
}

// withoutReferences is the op that takes the URNs for which isGone holds out of
// the field that holds reference.
func withoutReferences(r *state.Resource, reference state.Reference, isGone func(urn string) bool) patch.Op {
	path := state.Keys(reference.Field)
	if reference.Field == "propertyDependencies" {
		path = path.Key(reference.Property)
	}
	kept := slices.DeleteFunc(r.Entry().At(path).Texts(), isGone)
	if len(kept) == 0 && len(path) == 1 {
		return patch.Unset(r.Address, path)
	}
	return patch.Set(r.Address, path, state.ValueOf(kept))
}

// removing gives a finding the ops that remove entries, or blocks it. Call it
// last, on a finding that may be blocked already: the Remover counts them as gone.
func (p Pass) removing(finding Finding, remover *Remover, entries ...*state.Resource) Finding {
	if finding.Blocked != "" {
		return finding
	}
	ops, err := remover.Remove(entries, p.Args.Has(allowProtected()))
	if err != nil {
		finding.Blocked = err.Error()
		if _, isProtected := errors.AsType[ProtectedError](err); isProtected {
			finding.Next = p.PlanCommand(allowProtected().Flag())
		}
	}
	finding.Ops = append(finding.Ops, ops...)
	return finding
}
