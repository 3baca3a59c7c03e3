package statediff

import (
	"fmt"

	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/state"
)

// roots leaves out what says when and by which version a state was written.
func (c comparer) roots() []Change {
	var changes []Change
	if old, now := c.old.Identity().Lineage, c.now.Identity().Lineage; old != now {
		changes = append(changes, changeAt(state.Keys("lineage"), Changed, plain(state.ValueOf(old)), plain(state.ValueOf(now))))
	}
	changes = append(changes, c.outputs()...)
	changes = append(changes, sets(state.Keys("pending_operations"), pendingOf(c.old), pendingOf(c.now))...)
	for _, key := range []string{"secrets_providers", "snippets", "extensions"} {
		old, now := c.old.Body().Get(key), c.now.Body().Get(key)
		changes = append(changes, c.values(state.Keys(key), c.opaque(old), c.opaque(now))...)
	}
	return changes
}

// outputs compares each of Terraform's root outputs whole.
func (c comparer) outputs() []Change {
	old, now := plain(c.old.Body().Get("outputs")), plain(c.now.Body().Get("outputs"))
	if !c.showSecrets {
		old.shown, now.shown = redact.Masker{}.OutputsPair(old.stored, now.stored)
	}
	var changes []Change
	for name, output := range pairMembers(old, now) {
		old, now := output.old, output.now
		if kindOf(old, now) != Changed || !old.stored.Get("value").Equal(now.stored.Get("value")) ||
			old.stored.Get("sensitive").Bool() != now.stored.Get("sensitive").Bool() {
			changes = append(changes, changeAt(state.Keys("outputs", name), kindOf(old, now), old, now))
		}
	}
	return changes
}

func (c comparer) opaque(value state.Value) node {
	if c.showSecrets || !value.Exists() {
		return plain(value)
	}
	return node{value, redact.Masker{}.Opaque(value, state.Value{})}
}

func pendingOf(doc *state.Document) node {
	var operations []string
	for _, pending := range doc.Pending() {
		operations = append(operations, fmt.Sprint(pending.Kind, " ", pending.Resource.Address.Name))
	}
	if operations == nil {
		return node{}
	}
	return plain(state.ValueOf(operations))
}
