package runbook

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/statemend/statemend/internal/suggest"
)

// A reader takes typed values from YAML nodes, and collects every mistake with its line.
type reader struct {
	name     string
	mistakes []error
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	r.mistakes = append(r.mistakes, fmt.Errorf("%s, line %d: %s", r.name, at.Line, fmt.Sprintf(format, args...)))
}

// A field reads the value of one key.
type field func(key string, value *yaml.Node)

// fields are the keys that a mapping may have.
type fields map[string]field

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (r *reader) mapping(what string, node *yaml.Node, known fields) {
	keys := slices.Sorted(maps.Keys(known))
	if node.Kind != yaml.MappingNode {
		if !isNull(node) {
			r.fail(node, "%s must be a mapping, with keys among %s", what, strings.Join(keys, ", "))
		}
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		switch read := known[key]; {
		case read == nil:
			r.fail(pair[0], "%s has no key %.60q; did you mean %s?", what, key, suggest.Nearest(key, keys))
		case seen[key] > 0:
			r.fail(pair[0], "%s is given twice, first on line %d; keep one", key, seen[key])
		default:
			seen[key] = pair[0].Line
			read(key, resolved(pair[1]))
		}
	}
}

// items returns a list's elements, or a single value as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	elements := make([]*yaml.Node, len(node.Content))
	for i, element := range node.Content {
		elements[i] = resolved(element)
	}
	return elements
}

func (r *reader) text(into *string) field {
	return func(key string, node *yaml.Node) {
		if node.Kind != yaml.ScalarNode || isNull(node) || node.Value == "" {
			r.fail(node, "%s takes a name or a path", key)
			return
		}
		*into = node.Value
	}
}

func (r *reader) texts(into *[]string) field {
	return func(key string, node *yaml.Node) {
		elements := items(node)
		if len(elements) == 0 {
			r.fail(node, "%s is an empty list; give a value or leave it out", key)
		}
		*into = make([]string, len(elements))
		for i, element := range elements {
			r.text(&(*into)[i])(key, element)
		}
	}
}

func (r *reader) boolean(set func(bool)) field {
	return func(key string, node *yaml.Node) {
		var value bool
		if isNull(node) || node.Decode(&value) != nil {
			r.fail(node, "%s is true or false", key)
		}
		set(value)
	}
}

func (r *reader) count(into **int) field {
	return func(key string, node *yaml.Node) {
		var value int
		if node.ShortTag() != "!!int" || node.Decode(&value) != nil || value < 0 {
			r.fail(node, "%s is a whole number, 0 or more", key)
		}
		*into = &value
	}
}
