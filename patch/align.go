package patch

import (
	"slices"
	"strings"

	"github.com/statemend/statemend/state"
)

// aligned prepares two values for a line diff, which would show a reordered
// list as elements that change their names. It puts each list of named elements
// in the new order on both sides, behind a line that tells the real order.
func aligned(before, after state.Value) (state.Value, state.Value) {
	if !before.Exists() || string(before.JSON()) == string(after.JSON()) {
		return before, after
	}
	for key, now := range after.Members() {
		if was, is := aligned(before.Get(key), now); len(is.JSON()) != len(now.JSON()) {
			before, after = before.With(state.Keys(key), was), after.With(state.Keys(key), is)
		}
	}
	was, is := namesOf(before), namesOf(after)
	kept := slices.DeleteFunc(slices.Clone(was), func(name string) bool { return !slices.Contains(is, name) })
	rank := func(name string) int { return placeIn(is, name) }
	if slices.IsSortedFunc(kept, func(a, b string) int { return rank(a) - rank(b) }) {
		return before, after
	}
	elements := before.Elements()
	slices.SortStableFunc(elements, func(a, b state.Value) int { return rank(a.Get("name").Text()) - rank(b.Get("name").Text()) })
	return withOrderLine(elements, was), withOrderLine(after.Elements(), is)
}

// placeIn puts a name that is not in the list after those that are.
func placeIn(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return len(names)
}

// namesOf is nil unless every element of a list has a name.
func namesOf(list state.Value) []string {
	var names []string
	for _, element := range list.Elements() {
		if names = append(names, element.Get("name").Text()); names[len(names)-1] == "" {
			return nil
		}
	}
	return names
}

func withOrderLine(elements []state.Value, names []string) state.Value {
	return state.ValueOf(append([]state.Value{state.ValueOf("(order: " + strings.Join(names, ", ") + ")")}, elements...))
}
