package cmd

import (
	"context"
	"fmt"

	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/surgery"
)

// planFrom plans the patch that makes the session's state what a file says.
func (a *app) planFrom(ctx context.Context, s *session, from, out string) error {
	wanted, err := a.readSide(ctx, from)
	if err != nil {
		return err
	}
	changes, err := surgery.From(s.doc, wanted)
	if err != nil {
		return fmt.Errorf("cannot plan from %s: %w", input.Label(from), err)
	}
	if surgery.NeedsSource(changes) {
		changes[0].Evidence = []string{"values that may be secret stay in " + input.Label(from) + ", which apply needs as it is now"}
	}
	return a.offerChanges(s, changes, patchSource{from, wanted}, out)
}
