package fixes

import (
	"fmt"
	"slices"

	"github.com/statemend/statemend/internal/suggest"
)

// CheckNames returns an error, with the nearest valid name, if a name is not in the catalogue.
func CheckNames(catalogue []Fix, names []string) error {
	valid := make([]string, len(catalogue))
	for i, fix := range catalogue {
		valid[i] = fix.Name
	}
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return fmt.Errorf("there is no fix %q; did you mean %s? `statemend fixes` lists them", name, suggest.Nearest(name, valid))
		}
	}
	return nil
}

// Options returns the catalogue's options, each once.
func Options(catalogue []Fix) []Option {
	var options []Option
	for _, fix := range catalogue {
		for _, option := range fix.Options {
			if !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	return options
}
