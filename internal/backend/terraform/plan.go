package terraform

import (
	"context"
	"errors"
	"fmt"

	"github.com/statemend/statemend/internal/backend/process"
	"github.com/statemend/statemend/state"
)

// Preview plans the state as last read. It too runs in a scratch copy,
// so it takes no lock and leaves nothing in the directory.
func (w *Workspace) Preview(ctx context.Context) (*state.Preview, error) {
	if w.last == nil {
		if _, err := w.Read(ctx); err != nil {
			return nil, err
		}
	}
	return w.Rehearse(ctx, w.last, nil)
}

// Rehearse runs a refreshing plan against a scratch copy of doc, with overlay replacing
// files of the program. A plan that ran and failed is a Preview; an error means that none ran.
func (w *Workspace) Rehearse(ctx context.Context, doc *state.Document, overlay map[string][]byte) (*state.Preview, error) {
	ctx, cancel := process.Limit(ctx, w.options.Timeout)
	defer cancel()

	var preview *state.Preview
	err := w.inScratch(ctx, overlay, func(s *scratch) (err error) {
		if w.encrypted {
			if s.cli.Env, err = withEncryptedPlans(s.cli.Env); err != nil {
				return err
			}
		}
		if err = s.stage(ctx, doc); err == nil {
			preview, err = w.plan(ctx, s)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("`%s plan` could not run: %w", w.options.Tool, w.explain(err))
	}
	return preview, nil
}

// stage stores doc, and checks that it is what the engine reads.
func (s *scratch) stage(ctx context.Context, doc *state.Document) error {
	if err := s.store(ctx, doc); err != nil {
		return err
	}
	seen, err := s.load(ctx, "the scratch state")
	if err == nil && seen.Meaning() != doc.Meaning() {
		return errors.New("the engine did not read the scratch state as it was written")
	}
	return err
}

func (w *Workspace) plan(ctx context.Context, s *scratch) (*state.Preview, error) {
	saved := s.Private("plan")
	planErr := s.cli.plan(ctx, saved)
	failure, failed := errors.AsType[*process.Failure](planErr)
	if planErr != nil && (!failed || w.cure(planErr) != "") {
		return nil, planErr
	}

	// A failed plan is saved too, if it got far enough.
	var preview *state.Preview
	data, err := s.cli.show(ctx, saved)
	if err == nil {
		preview, err = state.ParsePreview(string(w.options.Tool)+" plan", data)
	}
	if !failed {
		return preview, err
	}
	if err != nil {
		preview = &state.Preview{Engine: state.Terraform}
	}
	preview.Failed, preview.Errors = true, failure.Headlines()
	return preview, nil
}
