package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/state"
)

// preview is what the program wants: the --preview file, or else the engine's
// own plan if a program is at hand. It is nil if neither can be had.
func (a *app) preview(ctx context.Context, s *session, skipProgram bool) (*state.Preview, error) {
	if a.previewFile != "" || a.offline || skipProgram || s.Program == nil {
		return a.readPreview()
	}
	preview, err := a.runProgram(ctx, s)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, backend.ErrNoProgram):
		return nil, err // --dir is wrong, and going on would hide that.
	case err != nil:
		a.warn("going on without the program's wishes: %v", err)
	case preview.Failed:
		a.warn("`%s` failed, so going on with the part of it that was made: %s", a.planWords(s), strings.Join(preview.Errors, "; "))
	}
	return preview, nil
}

func (a *app) runProgram(ctx context.Context, s *session) (*state.Preview, error) {
	program, err := s.Program(ctx, s.doc)
	if err != nil {
		return nil, err
	}
	defer a.working("Running `%s`, and so your program, to learn what it wants (--no-program skips this)", a.planWords(s))()
	return program.Preview(ctx)
}

// planWords are the engine's own command for a plan.
func (a *app) planWords(s *session) string {
	binary, _ := backend.Toolchain(s.Dir, a.target.Engine, s.doc)
	if s.doc.Engine() == state.Pulumi {
		return binary + " preview"
	}
	return binary + " plan"
}
