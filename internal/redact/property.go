package redact

import (
	"github.com/statemend/statemend/internal/splice"
	"github.com/statemend/statemend/state"
)

// Property is the masked JSON, on one line, of a cluster's or pool's property.
// path starts at the resource's arguments.
func Property(path state.Path, value state.Value) string {
	if !value.Exists() {
		return "null"
	}
	w, at := walk{isAKS: true}, listed
	for _, segment := range path {
		if key := segment.Key(); key != "" {
			at = w.levelOf(key, at)
		}
	}
	return string(splice.AppendCompact(nil, orSame(w.mask(value, value, state.Value{}, at), value).JSON()))
}
