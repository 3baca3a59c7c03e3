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
	// Outputs are compared whole, since the keys within one may be secret too.
	for name, output := range pairMembers(plain(c.old.Body().Get("outputs")), plain(c.now.Body().Get("outputs"))) {
		old, now := output.old.stored, output.now.stored
		sensitive := old.Get("sensitive").Bool() || now.Get("sensitive").Bool()
		if old.Exists() != now.Exists() || !old.Get("value").Equal(now.Get("value")) || old.Get("sensitive").Bool() != now.Get("sensitive").Bool() {
			old, now := c.output(name, old, sensitive), c.output(name, now, sensitive)
			changes = append(changes, changeAt(state.Keys("outputs", name), kindOf(old, now), old, now))
		}
	}
	changes = append(changes, sets(state.Keys("pending_operations"), pendingOf(c.old), pendingOf(c.now))...)
	for _, key := range []string{"secrets_providers", "snippets", "extensions"} {
		old, now := c.old.Body().Get(key), c.now.Body().Get(key)
		changes = append(changes, c.values(state.Keys(key), c.opaque(old), c.opaque(now))...)
	}
	return changes
}

func (c comparer) output(name string, output state.Value, sensitive bool) node {
	if output.Exists() && !c.showSecrets && (sensitive || redact.SecretName(name)) {
		return node{output, state.ValueOf("(secret)")}
	}
	return node{output, c.opaque(output.Get("value")).shown}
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
