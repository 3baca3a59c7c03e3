package statediff

import (
	"bytes"
	"iter"
	"slices"

	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/internal/splice"
	"github.com/statemend/statemend/state"
)

// A node is a value as it is stored, and as it may be shown.
type node struct{ stored, shown state.Value }

type pair struct{ old, now node }

func plain(value state.Value) node { return node{value, value} }

func revealed(doc *state.Document, value state.Value) node {
	shown, _ := redact.Reveal(doc, value) // What stays shut reads "(sealed)".
	return node{value, shown}
}

// opens reports whether the node is empty, or of the kind that is tested and not masked whole.
func (n node) opens(is func(state.Value) bool) bool {
	return n.stored.IsNull() || is(n.stored) && is(n.shown) && !n.stored.IsSecret()
}

func (n node) elements() []node {
	stored, shown := n.stored.Elements(), n.shown.Elements()
	nodes := make([]node, len(stored))
	for i := range min(len(stored), len(shown)) {
		nodes[i] = node{stored[i], shown[i]}
	}
	return nodes
}

// pairMembers yields the members of two objects: old's in order, then the new ones.
func pairMembers(old, now node) iter.Seq2[string, pair] {
	return func(yield func(string, pair) bool) {
		var keys []string
		values := map[string][4]state.Value{}
		for side, object := range []state.Value{old.stored, old.shown, now.stored, now.shown} {
			for key, value := range object.Members() {
				known, seen := values[key]
				if !seen {
					keys = append(keys, key)
				}
				known[side] = value
				values[key] = known
			}
		}
		for _, key := range keys {
			if v := values[key]; !yield(key, pair{node{v[0], v[1]}, node{v[2], v[3]}}) {
				return
			}
		}
	}
}

func (c comparer) values(path state.Path, old, now node) []Change {
	both := func(is func(state.Value) bool) bool { return old.opens(is) && now.opens(is) }
	switch {
	case bytes.Equal(old.stored.JSON(), now.stored.JSON()):
		return nil
	case both(state.Value.IsObject):
		var changes []Change
		for key, member := range pairMembers(old, now) {
			changes = append(changes, c.values(path.Key(key), member.old, member.now)...)
		}
		return changes
	case both(state.Value.IsList):
		return c.lists(path, old, now)
	case old.stored.Equal(now.stored):
		return nil
	case old.stored.IsSecret() && now.stored.IsSecret():
		return c.secrets(path, old, now)
	default:
		return []Change{changeAt(path, kindOf(old, now), old, now)}
	}
}

func (c comparer) secrets(path state.Path, old, now node) []Change {
	before, oldErr := open(old.stored, c.old, c.now)
	after, nowErr := open(now.stored, c.now, c.old)
	switch {
	case oldErr != nil || nowErr != nil:
		return []Change{{Path: path, At: path.String(), Kind: Sealed}}
	case before.Equal(after):
		return nil
	default:
		return []Change{changeAt(path, Changed, old, now)}
	}
}

// open also tries the other state's key, since a live stack brings its own.
func open(secret state.Value, own, other *state.Document) (state.Value, error) {
	content, err := redact.Reveal(own, secret)
	if err != nil {
		return redact.Reveal(other, secret)
	}
	return content, nil
}

func (c comparer) lists(path state.Path, old, now node) []Change {
	before, after := old.elements(), now.elements()
	if oldNames, nowNames := indexByName(before), indexByName(after); oldNames != nil && nowNames != nil {
		return c.namedLists(path, before, after, oldNames, nowNames)
	}
	if len(before) != len(after) {
		return []Change{changeAt(path, kindOf(old, now), old, now)}
	}
	var changes []Change
	for i := range before {
		changes = append(changes, c.values(path.Index(i), before[i], after[i])...)
	}
	return changes
}

func nameOf(element node) string { return element.stored.Get("name").Text() }

// indexByName returns nil unless each element has a name of its own.
func indexByName(elements []node) map[string]int {
	index := make(map[string]int, len(elements))
	for i, element := range elements {
		name := nameOf(element)
		if _, taken := index[name]; taken || name == "" {
			return nil
		}
		index[name] = i
	}
	return index
}

func (c comparer) namedLists(path state.Path, before, after []node, oldNames, nowNames map[string]int) []Change {
	// A path must not tell a name that masking hides.
	pathOf := func(index int, element node) state.Path {
		if name := nameOf(element); element.shown.Get("name").Text() == name {
			return path.Named(name)
		}
		return path.Index(index)
	}
	var changes []Change
	var places []int
	for i, element := range before {
		if place, stays := nowNames[nameOf(element)]; stays {
			places = append(places, place)
			changes = append(changes, c.values(pathOf(i, element), element, after[place])...)
		} else {
			changes = append(changes, changeAt(pathOf(i, element), Removed, element, node{}))
		}
	}
	for i, element := range after {
		if _, known := oldNames[nameOf(element)]; !known {
			changes = append(changes, changeAt(pathOf(i, element), Added, node{}, element))
		}
	}
	if !slices.IsSorted(places) {
		changes = append(changes, changeAt(path, Reordered, namesOf(before), namesOf(after)))
	}
	return changes
}

func namesOf(elements []node) node {
	var stored, shown []state.Value
	for _, element := range elements {
		stored, shown = append(stored, element.stored.Get("name")), append(shown, element.shown.Get("name"))
	}
	return node{state.ValueOf(stored), state.ValueOf(shown)}
}

func kindOf(old, now node) Kind {
	switch {
	case !old.stored.Exists():
		return Added
	case !now.stored.Exists():
		return Removed
	default:
		return Changed
	}
}

func changeAt(path state.Path, kind Kind, old, now node) Change {
	compact := func(value state.Value) state.Value {
		value, _ = state.ParseValue(splice.Style{}.Format(value.JSON()))
		return value
	}
	return Change{
		Path: path, At: path.String(), Kind: kind, Old: compact(old.shown), New: compact(now.shown),
		Readable: !now.stored.IsOpaque() && sameText(now.stored, now.shown),
	}
}
