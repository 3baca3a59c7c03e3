package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// writeOptions are the flags of apply and undo.
type writeOptions struct {
	yes         bool
	reason      string
	unrehearsed bool
}

func (o *writeOptions) add(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask; needed where there is no terminal")
	flags.StringVar(&o.reason, "reason", "", "the `TEXT` that the journal records as why")
	flags.BoolVar(&o.unrehearsed, "skip-rehearsal", false, "write without a rehearsal, as after one that failed or could not run")
}

// A writeResult is what apply and undo print as JSON.
type writeResult struct {
	FormatVersion int              `json:"format_version"`
	Action        string           `json:"action"`
	Status        reconcile.Status `json:"status"`
	Entry         int              `json:"entry"`
	Backup        string           `json:"backup"`
	Diff          []patch.Delta    `json:"diff"`
	// Rehearsal is passed, or not-run.
	Rehearsal reconcile.Verdict `json:"rehearsal"`
	Warnings  []string          `json:"warnings,omitempty"`
	Next      string            `json:"next"`
}

// commit takes a prepared apply or undo through review, rehearsal, consent and the write.
func (a *app) commit(ctx context.Context, s *session, write *reconcile.Write, options writeOptions) error {
	result := writeResult{FormatVersion: render.FormatVersion, Diff: write.Diff, Warnings: writeWarnings(s, write)}
	question := a.review(s, write, result.Warnings, options.yes)
	var err error
	if result.Rehearsal, err = a.rehearseWrite(ctx, s, write, options.unrehearsed); err != nil {
		return err
	}
	if err := a.confirm(ctx, options.yes, question); err != nil {
		return err
	}
	entry, err := write.Commit(ctx, options.reason)
	if err != nil {
		return err
	}
	a.wrote = true
	result.Action, result.Status, result.Entry, result.Backup = entry.Action, entry.Status, entry.Number, entry.Backup()
	notice, next := a.afterWrite(s)
	if write.Undoes != nil {
		notice, next = a.afterUndo(s, write.Next)
	}
	result.Next = next

	p := a.printer()
	if p.Format == render.JSON {
		if notice != "" {
			result.Warnings = append(result.Warnings, notice)
		}
		return render.WriteJSON(p, result)
	}
	done, undo := "Applied the patch to ", commandLine(a.targetWords(), "undo")
	if write.Undoes != nil {
		done, undo = fmt.Sprintf("Undid apply %d on ", write.Undoes.Number), ""
	}
	p.Line(render.Green, done+s.Backend.Place().Label+", and read it back.")
	if notice != "" {
		p.Line(render.Yellow, notice)
	}
	p.Details(render.Detail{Label: "backup", Text: result.Backup, IsCode: true},
		render.Detail{Label: "undo", Text: undo, IsCode: true}, render.Detail{Label: "next", Text: next, IsCode: true})
	return nil
}

// review shows what is about to be written, and returns the question to ask.
func (a *app) review(s *session, write *reconcile.Write, warnings []string, yes bool) string {
	p := a.printer()
	if p.Format == render.JSON {
		p = a.aside()
	}
	changes, verb := write.Patch.Changes, "Apply this patch to "
	if write.Undoes != nil {
		changes, verb = nil, fmt.Sprintf("Undo apply %d on ", write.Undoes.Number)
	}
	switch {
	case !yes || write.Undoes != nil && a.printer().Format != render.JSON:
		p.Changes(changes, write.Diff)
	case a.printer().Format != render.JSON:
		p.Outline(changes, write.Diff) // The patch has been reviewed.
	}
	for _, warning := range warnings {
		p.Line(render.Yellow, "Warning: "+warning)
	}
	return verb + s.Backend.Place().Label + " (" + render.Effects(write.Diff) + ")?"
}

func writeWarnings(s *session, write *reconcile.Write) []string {
	if write.Undoes == nil {
		return sideEffects(s, write.Patch)
	}
	if s.doc.Engine() == state.Terraform && !s.Backend.Place().Live {
		return []string{"the file gets its old serial back. If the patched file was pushed, the backend refuses that: " +
			"run `statemend plan --from " + s.Backend.Place().Label + "` in the directory instead."}
	}
	if pending := len(write.Next.Pending()); pending > 0 && !s.doc.IsCheckpoint() {
		return []string{"`pulumi stack import` drops pending operations, so the backup's " + render.Count(pending, "pending operation") + " will not return to the stack."}
	}
	return nil
}
