package runbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// prepare checks a job's patch against its state, and against Azure as it is now.
func (r *Run) prepare(ctx context.Context, j *job) error {
	store := reconcile.Store{Backend: j.stack.Backend, Journal: r.options.Journal}
	interrupted, err := store.Journal.Settle(store.Backend.Place(), j.doc)
	if err != nil {
		return err
	}
	if interrupted != nil {
		j.warn(fmt.Sprintf("%s %d was interrupted, and is now recorded as %s; the state before it is in %s",
			interrupted.Action, interrupted.Number, interrupted.Status, interrupted.Backup()))
	}
	j.write, err = store.Prepare(ctx, j.doc, j.patch, r.observer(j, r.recent), nil)
	switch {
	case errors.Is(err, reconcile.ErrApplied):
		j.end(AlreadyApplied, err.Error())
	case err != nil:
		return explainStale(err)
	default:
		j.next, j.result.Diff = j.write.Next, j.write.Diff
	}
	return nil
}

func explainStale(err error) error {
	if errors.Is(err, state.ErrMoved) || errors.Is(err, reconcile.ErrAzureMoved) {
		return fmt.Errorf("the patch is stale, so it was not applied: %w, or repeat the dry run", err)
	}
	return err
}

// Apply writes the patches that Load, or Plan with WillApply, has left planned.
func (r *Run) Apply(ctx context.Context) {
	r.applied = true
	r.each(ctx, "Tried the patch of", those(r.own, (*job).isPlanned), func(ctx context.Context, j *job) error {
		entry, err := j.write.Commit(ctx, cmp.Or(r.options.Reason, "runbook "+r.book.Name))
		if entry != nil && entry.Status != reconcile.NotWritten {
			j.result.Entry, j.result.Backup = entry.Number, entry.Backup()
		}
		if err != nil {
			return explainStale(err)
		}
		var notice string
		if notice, j.result.Next, j.result.Undo = r.options.Adviser.AfterWrite(j.Target, j.stack, j.doc); notice != "" {
			j.warn(notice)
		}
		j.end(Applied, "")
		return nil
	})
}
