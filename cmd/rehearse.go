package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
)

const noProgram = "no program is at hand (--dir names one)"

func (a *app) rehearseCommand() *cobra.Command {
	var from, programDiff string
	command := &cobra.Command{
		Use:   "rehearse PATCH",
		Short: "Run the engine's plan before and after a patch, on scratch copies",
		Long: `Run the engine's refreshing plan or preview against scratch copies of the state,
before and after the patch, and show both. That runs your program, and reads Azure.
Your backend and your directory are not written. With --program-diff the second
plan has that change to the program too, and PATCH may be left out.

The exit code is 2 if after the patch the engine would destroy something that it
would not before, or cannot plan, and 1 if the rehearsal could not run.`,
		Example: `  statemend rehearse fix.patch
  statemend rehearse fix.patch --program-diff program.diff
  statemend rehearse fix.patch --state export.json --dir infra --format markdown`,
		Args: func(command *cobra.Command, args []string) error {
			if programDiff != "" {
				return takes(0, 1)(command, args)
			}
			return takes(1, 1)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			return a.rehearsePatch(command.Context(), append(args, "")[0], from, programDiff)
		},
	}
	addFromFlag(command, &from)
	command.Flags().StringVar(&programDiff, "program-diff", "", "also try the change to the program in this `FILE`, a unified diff")
	return command
}

func (a *app) rehearsePatch(ctx context.Context, patchFile, from, programDiff string) (err error) {
	var p *patch.Patch
	if patchFile != "" || programDiff == "" {
		if p, err = a.readPatch(patchFile); err != nil {
			return err
		}
	}
	s, err := a.open(ctx)
	if err != nil {
		return err
	}
	write := &reconcile.Write{Base: s.doc, Next: s.doc}
	var next []string
	overlay, err := readProgramDiff(s, programDiff)
	if err != nil {
		return err
	} else if overlay != nil {
		next = append(next, gitApplyCommand(s.Dir, programDiff))
	}
	if p != nil {
		source, err := a.readSource(ctx, p, from)
		if err != nil {
			return err
		}
		if write.Next, err = p.Apply(s.doc, source); err != nil {
			return fmt.Errorf("%s: %w", s.Backend.Place().Label, err)
		}
		write.Diff, next = patch.Compare(s.doc, write.Next, p.Changes), append(next, commandLine(a.azureWords(), "apply", patchFile))
	}
	result, err := a.rehearse(ctx, s, write, overlay)
	if err != nil {
		return err
	}
	if result.Verdict == reconcile.Passed {
		result.Next = strings.Join(next, " && ")
	}
	switch err := result.Print(a.printer()); {
	case err != nil:
		return err
	case result.Verdict == reconcile.Failed:
		return errFound
	case result.Verdict == reconcile.NotRun:
		return errors.New("the rehearsal did not run, so it says nothing about the patch")
	}
	return nil
}

// rehearseWrite shows the rehearsal of an apply or undo, and refuses one that fails or cannot run.
func (a *app) rehearseWrite(ctx context.Context, s *session, write *reconcile.Write, skip bool) (reconcile.Verdict, error) {
	switch {
	case skip:
		a.say("There was no rehearsal: --skip-rehearsal")
		return reconcile.NotRun, nil
	case s.Program == nil:
		a.say("There was no rehearsal: %s", noProgram)
		return reconcile.NotRun, nil
	}
	result, err := a.rehearse(ctx, s, write, nil)
	if err != nil {
		return reconcile.NotRun, err
	}
	// JSON is one document: the write's if it goes ahead, and otherwise this one.
	p := a.printer()
	if p.Format == render.JSON && result.Verdict == reconcile.Passed {
		p = a.aside()
	}
	if p.Format == render.Text {
		p.Gap()
	}
	if err = result.Print(p); err == nil && result.Verdict != reconcile.Passed {
		err = fmt.Errorf("%w, because the rehearsal did not pass: %s\nTo write all the same, pass --skip-rehearsal", errRefused, result.Reason)
	}
	return result.Verdict, err
}

// rehearse fails only when interrupted. Any other trouble is the reason for a verdict of not run.
func (a *app) rehearse(ctx context.Context, s *session, write *reconcile.Write, overlay map[string][]byte) (render.Rehearsal, error) {
	notRun := func(reason string) render.Rehearsal {
		return render.NewRehearsal(reconcile.Rehearsal{Verdict: reconcile.NotRun, Reason: reason})
	}
	if s.Program == nil {
		return notRun(noProgram), nil
	}
	program, err := s.Program(ctx, s.doc)
	if err != nil {
		return notRun(err.Error()), ctx.Err()
	}
	defer a.working("Rehearsing: running `%s`, and so your program, on scratch copies before and after", a.planWords(s))()
	return render.NewRehearsal(write.Rehearse(ctx, program, overlay)), ctx.Err()
}
