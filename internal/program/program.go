// Package program turns the program's half of a repair into a diff of a
// Terraform or OpenTofu configuration. It changes only literals that belong to
// one resource, leaves the rest to a person, and never writes to the program.
package program

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

// Changes are a program's edits, as far as they can be made without guessing.
type Changes struct {
	// Diff is a unified diff that `git apply` takes in the program's directory. It may be empty.
	Diff []byte
	// Overlay has the new content of each file in Diff, by its slash-separated path from that directory.
	Overlay map[string][]byte
	Manual  []ManualStep
}

// A ManualStep is an edit that is left to a person.
type ManualStep struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitzero"` // before Diff is applied
	Resource string `json:"resource"`
	Change   string `json:"change"`
	Why      string `json:"why"`
}

func (s ManualStep) String() string {
	text := fmt.Sprintf("%s: %s (%s)", s.Resource, s.Change, s.Why)
	if s.File != "" {
		return fmt.Sprintf("%s:%d: %s", s.File, s.Line, text)
	}
	return text
}

// A byHand is the reason why an edit cannot be made, and the place to make it.
type byHand struct {
	at  hcl.Range
	why string
}

func (h byHand) Error() string { return h.why }

// Plan works out the changes that edits make to the configuration in dir.
func Plan(dir string, edits []fixes.ProgramEdit) (Changes, error) {
	config, err := load(dir)
	if err != nil {
		return Changes{}, err
	}
	changes := Changes{Overlay: map[string][]byte{}}
	for _, edit := range edits {
		err := config.apply(edit, changes.Overlay)
		if manual, ok := errors.AsType[byHand](err); ok {
			step := ManualStep{manual.at.Filename, manual.at.Start.Line, edit.Resource, edit.String(), manual.why}
			if !slices.Contains(changes.Manual, step) {
				changes.Manual = append(changes.Manual, step)
			}
		} else if err != nil {
			return Changes{}, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes.Overlay)) {
		diff, _ := unified(name, config.sources[name], changes.Overlay[name])
		if changes.Diff = append(changes.Diff, diff...); len(diff) == 0 {
			delete(changes.Overlay, name)
		}
	}
	return changes, nil
}

// apply makes one edit in overlay.
func (c *configuration) apply(edit fixes.ProgramEdit, overlay map[string][]byte) error {
	instance, err := state.ParseInstance(edit.Resource)
	if err != nil {
		return byHand{why: "it is not a Terraform resource"}
	}
	found, err := c.locate(instance)
	if err != nil {
		return err
	}
	name := found.DefRange.Filename
	original := c.sources[name]
	// A trial on the untouched file gives a refusal the line numbers that the reader sees.
	trial, err := found.edited(original, edit)
	if err != nil || bytes.Equal(trial[0], original) {
		return err
	}
	if why := found.obstacle(edit); why != "" {
		return byHand{found.place(edit), why}
	}
	if current, touched := overlay[name]; touched {
		if trial, err = found.edited(current, edit); err != nil {
			return byHand{found.place(edit), "another change touches the same lines"}
		}
	}
	for _, candidate := range trial {
		if _, discreet := unified(name, original, candidate); discreet {
			overlay[name] = candidate
			return nil
		}
	}
	return byHand{found.place(edit), "a diff would show a line that may hold a secret"}
}
