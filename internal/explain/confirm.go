package explain

import (
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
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
		for j, found := range diagnosis {
			if !s.confirms(found, *g) {
				continue
			}
			proven[i], settled[g.message] = g.isFix, true
			if !taken[j] {
				taken[j], findings = true, append(findings, confirmed(found, *g))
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
	} else if found.Severity == fixes.Note {
		found.Severity = g.Severity // the run did fail
	}
	found.Evidence = append([]string{verdict + g.Evidence[0]}, found.Evidence...)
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
	return state.Address{Name: m.resource}
}

// confirms reports whether a diagnosed fault is the guessed one, or another grave one of the same resource.
func (s stack) confirms(found fixes.Finding, g guess) bool {
	isSameResource := g.Resource.Name != "" && shortName(found.Resource.Name) == shortName(g.Resource.Name)
	if found.Fix != g.Fix {
		return isSameResource && found.Severity != fixes.Note
	}
	// A fault of a cluster shows on its pools and workloads, and the other way round.
	faulty, failed := s.clusterOf(found.Resource), s.clusterOf(g.Resource)
	subject := g.message.subject()
	if subject.Cluster != "" {
		failed = subject.WithPool("")
	}
	isElsewhere := faulty.Cluster != "" && failed.Cluster != "" && !faulty.Is(failed)
	namesPool := subject.Pool == "" || slices.Contains(strings.FieldsFunc(found.Summary, isPunctuation), subject.Pool) || !strings.Contains(found.Fix, "pool")
	return isSameResource || !isElsewhere && namesPool
}

func isPunctuation(r rune) bool { return strings.ContainsRune(` ,;:."'()`, r) }

func (s stack) clusterOf(address state.Address) aks.ID {
	if r := s.doc.Find(address); r != nil {
		id, _ := aks.ClusterAbove(r.ID)
		return id
	}
	return aks.ID{}
}
