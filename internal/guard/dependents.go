package guard

import (
	"regexp"
	"strings"

	"github.com/statemend/statemend/state"
)

// A link is a dependency within one instance of the modules that both of its
// ends lie in. Terraform records dependencies without any instance key.
type link struct{ modules, to string }

// A graph finds what depends on a step.
type graph struct {
	dependents map[link][]*state.Step
	instances  map[link]int // of each resource block
}

var moduleCall = regexp.MustCompile(`(module\.[^.\[]+)(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`)

// referent is how other steps' DependsOn name a step.
func referent(address state.Address) string {
	if instance, err := state.ParseInstance(address.Name); err == nil {
		return instance.Config()
	}
	return address.Name
}

// linksFrom returns a link to a name for each module around an address that holds the name too, the outermost first.
func linksFrom(address state.Address, to string) []link {
	links := []link{{"", to}}
	instance, _ := state.ParseInstance(address.Name)
	var keyed, plain string
	for _, call := range moduleCall.FindAllStringSubmatch(instance.Module, -1) {
		if keyed, plain = keyed+call[0]+".", plain+call[1]+"."; strings.HasPrefix(to, plain) {
			links = append(links, link{keyed, to})
		}
	}
	return links
}

func innermost(links []link) link { return links[len(links)-1] }

func newGraph(steps []state.Step) *graph {
	g := &graph{map[link][]*state.Step{}, map[link]int{}}
	for i, step := range steps {
		if step.Address.Variant == "" {
			g.instances[innermost(linksFrom(step.Address, referent(step.Address)))]++
		}
		for _, name := range step.DependsOn {
			at := innermost(linksFrom(step.Address, name))
			g.dependents[at] = append(g.dependents[at], &steps[i])
		}
	}
	return g
}

// dependentsOf returns the steps that depend on one, directly or not. For one of
// several instances of a block it returns none, since they may be another's.
func (g *graph) dependentsOf(origin *state.Step) []*state.Step {
	found, seen := []*state.Step{origin}, map[*state.Step]bool{origin: true}
	for i := 0; i < len(found); i++ {
		links := linksFrom(found[i].Address, referent(found[i].Address))
		if i == 0 && g.instances[innermost(links)] > 1 {
			return nil
		}
		for _, at := range links {
			for _, step := range g.dependents[at] {
				if !seen[step] {
					seen[step], found = true, append(found, step)
				}
			}
		}
	}
	return found[1:]
}
