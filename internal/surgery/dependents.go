package surgery

import (
	"strings"

	"github.com/statemend/statemend/state"
)

// A graph finds what depends on the entries that leave a state. An edge leads
// to a group of entries, and breaks when the last of them leaves: a URN's
// living entry, or the instances of a Terraform resource. Terraform's edges
// have no instance keys, so they are taken to stay within the nearest module
// instance, or else to lead to the instances whose ids an entry holds.
type graph struct {
	doc     *state.Document
	all     []*state.Resource
	groups  map[groupName]*group
	member  map[*state.Resource][]*group
	leaving map[*state.Resource]bool
	queue   []*state.Resource
}

type groupName struct{ scope, name string }

type group struct {
	size, left int
	users      []*state.Resource
	byText     map[string][]*state.Resource // the users, by the strings that they hold
}

func newGraph(doc *state.Document, selected []*state.Resource) *graph {
	g := &graph{doc: doc, all: entries(doc), groups: map[groupName]*group{}, member: map[*state.Resource][]*group{}, leaving: map[*state.Resource]bool{}}
	chosen := map[state.Address]bool{}
	for _, r := range selected {
		chosen[r.Address] = true
	}
	for _, r := range g.all {
		if chosen[r.Address] {
			g.leave(r)
		}
		if !isPending(r) {
			g.join(r)
		}
	}
	for _, r := range g.all {
		g.use(r)
	}
	return g
}

func (g *graph) leave(resources ...*state.Resource) {
	for _, r := range resources {
		if !g.leaving[r] {
			g.leaving[r], g.queue = true, append(g.queue, r)
		}
	}
}

func (g *graph) join(r *state.Resource) {
	var names []groupName
	if r.IsProvider() {
		names = append(names, groupName{name: r.Address.Name + "::" + r.ID})
	}
	if !r.Doomed || g.doc.Find(state.Address{Name: r.Address.Name}) == nil {
		for _, scope := range scopesOf(r) {
			names = append(names, groupName{scope, r.Referent()})
		}
	}
	for _, name := range names {
		if g.groups[name] == nil {
			g.groups[name] = &group{}
		}
		g.groups[name].size++
		g.member[r] = append(g.member[r], g.groups[name])
	}
}

func (g *graph) use(r *state.Resource) {
	scopes := scopesOf(r)
	for _, reference := range r.References {
		name := reference.To
		if reference.Field == "provider" {
			name = r.Provider
		}
		for _, scope := range scopes {
			if used := g.groups[groupName{scope, name}]; used != nil {
				used.users = append(used.users, r)
				break
			}
		}
	}
	// A view has no edge to its owner, and few entries are views.
	if g.doc.Engine() == state.Pulumi && !r.Managed {
		if owner := g.groups[groupName{name: r.Entry().Get("viewOf").Text()}]; owner != nil {
			owner.users = append(owner.users, r)
		}
	}
}

// scopesOf lists the keyed module instances around an entry, from the innermost to the root.
func scopesOf(r *state.Resource) []string {
	var scopes []string
	for module := r.Instance().Module; ; {
		end := strings.LastIndexByte(module, ']')
		if end < 0 {
			return append(scopes, "")
		}
		scopes, module = append(scopes, module[:end+1]), module[:end]
	}
}

// dependents returns the further entries that must leave, nearest first.
func (g *graph) dependents() []*state.Resource {
	selected := len(g.queue)
	for i := 0; i < len(g.queue); i++ {
		r := g.queue[i]
		for _, from := range g.member[r] {
			if from.left++; from.left == from.size {
				g.leave(from.users...)
			} else if g.doc.Engine() == state.Terraform && r.ID != "" {
				g.leave(from.holders(r.ID)...)
			}
		}
	}
	if len(g.queue) == selected {
		return nil
	}
	return g.queue[selected:]
}

func (p *group) holders(id string) []*state.Resource {
	if p.byText == nil {
		p.byText = map[string][]*state.Resource{}
		for _, user := range p.users {
			p.note(user, user.Entry().Get("attributes"))
		}
	}
	return p.byText[strings.ToLower(id)]
}

func (p *group) note(user *state.Resource, value state.Value) {
	for _, member := range value.Members() {
		p.note(user, member)
	}
	for _, element := range value.Elements() {
		p.note(user, element)
	}
	// A short id, such as a name or a number, could be there by chance.
	if text := strings.ToLower(value.Text()); strings.Contains(text, "/") {
		p.byText[text] = append(p.byText[text], user)
	}
}

// possibleDependents returns the entries that stay although a group that they
// use has lost some members, unless they hold the id of one that stays.
func (g *graph) possibleDependents() []*state.Resource {
	unsure := map[*state.Resource]int{}
	for _, used := range g.groups {
		if used.left > 0 && g.doc.Engine() == state.Terraform {
			for _, user := range used.users {
				unsure[user]++
			}
		}
	}
	type edge struct {
		user *state.Resource
		to   *group
	}
	settled := map[edge]bool{}
	for _, r := range g.all {
		for _, used := range g.member[r] {
			if used.byText == nil || g.leaving[r] {
				continue
			}
			for _, user := range used.holders(r.ID) {
				if !settled[edge{user, used}] {
					settled[edge{user, used}] = true
					unsure[user]--
				}
			}
		}
	}
	return keep(g.all, func(r *state.Resource) bool { return unsure[r] > 0 && !g.leaving[r] })
}
