package explain

import (
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/state"
)

// Confirm holds the guesses against a state's diagnosis. What that proves takes
// the place of a guess and of its rivals; a guess that it does not prove says so.
func (e *Explanation) Confirm(doc *state.Document, diagnosis []fixes.Finding) []fixes.Finding {
	s := newStack(doc)
	var findings []fixes.Finding
	taken := map[int]bool{}
	settled := map[message]bool{}
	proven := make([]bool, len(e.guesses))
	for i := range e.guesses {
		g := &e.guesses[i]
		g.Resource = s.resolve(g.message)
		for _, j := range s.proofs(*g, diagnosis) {
			proven[i], settled[g.message] = true, true
			if !taken[j] {
				taken[j], findings = true, append(findings, confirmed(diagnosis[j], *g))
			}
		}
	}
	// What else is gravely wrong with a failing resource is the likelier cause if no guess holds.
	for _, g := range e.guesses {
		for j, found := range diagnosis {
			if !taken[j] && !settled[g.message] && found.Severity != fixes.Note && isSameResource(found, g) {
				taken[j], findings = true, append(findings, confirmed(found, g))
			}
		}
	}
	for i, g := range e.guesses {
		switch {
		case proven[i], g.isFix && settled[g.message]:
			continue
		case g.isFix:
			g.Evidence = append(g.Evidence, "not confirmed: the diagnosis shows no such fault; it may be cured already, or need Azure or --preview to show")
		}
		findings = append(findings, g.Finding)
	}
	if findings == nil {
		return e.Findings()
	}
	return findings
}

func confirmed(found fixes.Finding, g guess) fixes.Finding {
	verdict := "confirmed by diagnosis of the state: the error at "
	if found.Fix != g.Fix {
		verdict = "found by diagnosis of the state, for the resource that fails at "
	} else if found.Severity == fixes.Note || g.Severity == fixes.Error {
		found.Severity = g.Severity // the run did fail
	}
	evidence := []string{verdict + g.Evidence[0]}
	if failed := g.Resource.Name; failed != "" && !isSameResource(found, g) {
		evidence = append(evidence, "the run failed on "+failed)
		// Without a preview a diagnosis must ask for the address of a pool to adopt, which Terraform's error gives.
		if _, err := state.ParseInstance(failed); err == nil {
			pool := g.message.subject().Pool
			found.Next = strings.Replace(found.Next, " "+pool+"=ADDRESS", " "+shell.Quote(pool+"="+failed), 1)
		}
	}
	found.Evidence = append(evidence, found.Evidence...)
	return found
}

// A stack finds the entries that a log names.
type stack struct {
	doc    *state.Document
	byName map[string][]*state.Resource // by shortName
	byID   map[string]*state.Resource
}

func newStack(doc *state.Document) stack {
	s := stack{doc, map[string][]*state.Resource{}, map[string]*state.Resource{}}
	for _, r := range doc.Resources() {
		if !r.Doomed {
			name := shortName(r.Address.Name)
			s.byName[name] = append(s.byName[name], r)
		}
		if _, isAKS := aks.ParseID(r.ID); isAKS && r.Managed && s.byID[strings.ToLower(r.ID)] == nil {
			s.byID[strings.ToLower(r.ID)] = r
		}
	}
	return s
}

// resolve completes a short name, or finds the entry for the id that a message names.
func (s stack) resolve(m message) state.Address {
	if named := s.byName[m.resource]; len(named) == 1 {
		return named[0].Address
	}
	if r := s.byID[m.subject().Key()]; r != nil && m.resource == "" {
		return r.Address
	}
	return m.address()
}

func isSameResource(found fixes.Finding, g guess) bool {
	return g.Resource.Name != "" && shortName(found.Resource.Name) == shortName(g.Resource.Name)
}

// proofs indexes the guessed fix's findings for the failing resource or, with
// none, for its cluster, since a cluster's fault shows on its pools and workloads.
func (s stack) proofs(g guess, diagnosis []fixes.Finding) []int {
	failed := g.message.subject()
	if failed.Cluster == "" {
		failed = s.idOf(g.Resource)
	}
	var own, related []int
	for i, found := range diagnosis {
		if found.Fix != g.Fix {
			continue
		}
		switch faulty := s.idOf(found.Resource); {
		case isSameResource(found, g):
			own = append(own, i)
		case faulty.Cluster == "" || failed.Cluster == "" || faulty.Is(failed) || faulty.Is(failed.WithPool("")) || failed.Is(faulty.WithPool("")):
			related = append(related, i)
		}
	}
	if own != nil {
		return own
	}
	return related
}

func (s stack) idOf(address state.Address) aks.ID {
	var id aks.ID
	if r := s.doc.Find(address); r != nil {
		id, _ = aks.ParseID(r.ID)
	}
	return id
}
