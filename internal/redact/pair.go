package redact

import (
	"strings"

	"github.com/statemend/statemend/internal/splice"
	"github.com/statemend/statemend/state"
)

// Pair masks an entry before and after a change. What either side marks as
// secret shows on neither, so that adding or dropping a mark discloses nothing.
func (m Masker) Pair(old, now *state.Resource) (before, after state.Value) {
	before, after = m.Entry(old, nil), m.Entry(now, old)
	return orSame(hideLike(before, after), before), orSame(hideLike(after, before), after)
}

// hideLike hides what stands in masked where other has a secret, or returns nil.
func hideLike(masked, other state.Value) []byte {
	switch {
	case masked.IsEmpty() || isPlaceholder(masked, "secret") || isPlaceholder(masked, "hidden"):
		return nil
	case isPlaceholder(other, "secret"):
		return splice.Quote("(hidden)")
	case !strings.Contains(string(other.JSON()), `"(secret`):
		return nil
	}
	members := map[string]state.Value{}
	for key, member := range other.Members() {
		members[key] = member
	}
	elements, i := other.Elements(), -1
	return splice.Map(masked.JSON(), func(key string, raw []byte) []byte {
		value, _ := state.ParseValue(raw)
		if i++; masked.IsList() {
			return hideLike(value, counterpart(value, i, elements))
		}
		return hideLike(value, members[key])
	})
}

func isPlaceholder(value state.Value, word string) bool {
	return value.Text() == "("+word+")" || value.Text() == "("+word+", changed)"
}
