package fixes

import (
	"strings"

	"github.com/statemend/statemend/state"
)

// A ProgramEdit is one change to a resource's declaration.
type ProgramEdit struct {
	Kind     EditKind
	Resource string     // a URN or a Terraform instance address
	Path     state.Path // from the resource's arguments, as in default_node_pool[0].name
	// Value is what to declare there. If it is absent, the argument is to be removed.
	Value state.Value
}

// An EditKind is what a ProgramEdit does.
type EditKind int

// The kinds of edit.
const (
	EditArgument  EditKind = iota // declare Value at Path
	EditIgnore                    // ignore changes to Path
	EditUnignore                  // stop ignoring changes to Path
	EditDependOn                  // wait for the resource whose address is Value
	EditUndeclare                 // remove the whole declaration
)

// String says what to change in the declaration, in words that fit any language.
func (e ProgramEdit) String() string {
	ignored, waits := "lifecycle.ignore_changes", "depends_on"
	if strings.HasPrefix(e.Resource, "urn:") {
		ignored, waits = "the ignoreChanges option", "the dependsOn option"
	}
	switch {
	case e.Kind == EditIgnore:
		return "add " + e.Path.String() + " to " + ignored
	case e.Kind == EditUnignore:
		return "take " + e.Path.String() + " out of " + ignored
	case e.Kind == EditDependOn:
		return "add " + e.Value.Text() + " to " + waits
	case e.Kind == EditUndeclare:
		return "remove the declaration"
	case e.Value.Exists():
		return "set " + e.Path.String() + " to " + string(state.ValueOf(e.Value).JSON())
	}
	return "remove " + e.Path.String()
}

// editsInWords lists edits for a finding's advice, under their resources.
func editsInWords(edits []ProgramEdit) string {
	var lines []string
	var resource string
	for _, edit := range edits {
		if edit.Resource != resource {
			resource, lines = edit.Resource, append(lines, "In the declaration of "+declaredName(edit.Resource)+":")
		}
		lines = append(lines, "    "+edit.String())
	}
	return strings.Join(lines, "\n")
}

// declaredName is how a program knows a resource: a URN's last part, or a whole Terraform address.
func declaredName(resource string) string {
	if strings.HasPrefix(resource, "urn:") {
		return state.Address{Name: resource}.Short()
	}
	return resource
}
