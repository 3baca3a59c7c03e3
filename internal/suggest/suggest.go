// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the valid name that is most like name, or "" if there is none.
func Nearest(name string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	likeness := func(other string) float64 {
		return levenshtein.Match(strings.ToLower(name), strings.ToLower(other), nil)
	}
	return slices.MaxFunc(valid, func(a, b string) int { return cmp.Compare(likeness(a), likeness(b)) })
}
