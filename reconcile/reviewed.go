package reconcile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/statemend/statemend/internal/splice"
	"github.com/statemend/statemend/patch"
)

// checkReviewed refuses ops that do what the patch's own diff, the one that
// was reviewed, does not show. A patch without a diff has claimed nothing.
func checkReviewed(reviewed, actual []patch.Delta) error {
	if len(reviewed) == 0 {
		return nil
	}
	shown := map[claim]bool{}
	for _, delta := range reviewed {
		for _, c := range claimsOf(delta) {
			shown[c] = true
		}
	}
	for _, delta := range actual {
		for _, c := range claimsOf(delta) {
			if !shown[c] {
				return fmt.Errorf("the patch would %s %s in a way that its diff does not show, so it was edited by hand or is damaged; make it again", delta.Effect, delta.Resource)
			}
		}
	}
	return nil
}

// A claim is an effect on an entry or, with line, one changed line of it.
type claim struct {
	effect                  patch.Effect
	resource, variant, line string
}

var escapes = regexp.MustCompile(`(?:\\u[[:xdigit:]]{4}|\\["\\/bfnrt])+`)

func claimsOf(delta patch.Delta) []claim {
	claims := []claim{{delta.Effect, delta.Resource, delta.Variant, ""}}
	for _, line := range delta.Lines {
		// Whether a copy of the inputs that its provider ignores follows depends on having the key.
		isCopy := strings.Contains(line, `"__inputs": "(secret`)
		if !isCopy && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")) {
			// The patch may have been made from a copy of the state with other escapes.
			line = escapes.ReplaceAllStringFunc(line, func(run string) string { return string(splice.Unquote([]byte(`"` + run + `"`))) })
			claims = append(claims, claim{delta.Effect, delta.Resource, delta.Variant, line})
		}
	}
	return claims
}
