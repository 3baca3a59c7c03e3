package cmd

import (
	"context"

	"github.com/statemend/statemend/state"
)

// preview is what the program wants: the --preview file, or else the engine's
// own plan if a program is at hand. It is nil if neither can be had.
func (a *app) preview(ctx context.Context, s *session, skipProgram bool) (*state.Preview, error) {
	if a.previewFile != "" || a.offline || skipProgram || s.Program == nil {
		return a.readPreview()
	}
	a.say("Running the program in %s to learn what it wants (--no-program skips this)", s.Dir)
	program, err := s.Program(ctx, s.doc)
	if err != nil {
		return nil, err
	}
	preview, err := program.Preview(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		a.warn("the engine could not plan, so going on without the program's wishes: %v", err)
	case preview.Failed:
		a.warn("the engine's plan failed; going on with the part of it that was made")
	}
	return preview, nil
}
