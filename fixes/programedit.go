package fixes

import "github.com/statemend/statemend/state"

// A ProgramEdit is one change to a resource's declaration.
type ProgramEdit struct {
	Resource string     // a URN or a Terraform instance address
	Path     state.Path // from the resource's arguments, as in default_node_pool[0].name
	// Value is what to declare there. If it is absent, the argument is to be removed.
	Value state.Value
}
