package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/azure"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/internal/runbook"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

type runOptions struct {
	runbook.Options
	file, out, patches, shard string
	yes                       bool
	markdownLimit             int
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	command := &cobra.Command{
		Use:   "run RUNBOOK",
		Short: "Plan or apply repairs across many stacks",
		Long: `Diagnose every target of a runbook, and write one patch per target and a report to
--out. No state changes. After a review, --apply --patches applies exactly those
patches, and refuses each one that has gone stale. --apply alone does both steps.

    version: 1
    targets:                  # paths are relative to the runbook
      - dir: clusters/*
      - {dir: platform, stack: prod}
      - state: exports/legacy.json
    fixes: [normalize-ids, reconcile-deleted-cluster]   # only these may change state
    limits:
      max_removed: 50         # per target

One target's failure stops no other. The exit code is 1 if any failed, else 2 if
findings remain, else 0.`,
		Example: `  statemend run runbook.yaml --out patches
  statemend run runbook.yaml --apply --yes --patches patches --reason "PR 4711"
  statemend run runbook.yaml --shard 2/4 --out patches --format markdown`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			options.file = args[0]
			return a.runRunbook(command.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.out, "out", "", "write the patches and the report to this `DIR`")
	flags.BoolVar(&options.WillApply, "apply", false, "apply the patches")
	flags.StringVar(&options.patches, "patches", "", "with --apply: apply the reviewed patches in this `DIR`, and plan nothing")
	flags.BoolVarP(&options.yes, "yes", "y", false, "do not ask; needed where there is no terminal")
	flags.StringVar(&options.Reason, "reason", "", "the `TEXT` that the journal records as why (default: the runbook's name)")
	flags.StringVar(&options.shard, "shard", "", "work on part `I/N` of the targets, counted from 1")
	flags.IntVar(&options.Jobs, "jobs", runbook.DefaultJobs, "work on this `NUMBER` of targets at once")
	flags.BoolVar(&options.AllowMassDeletion, "allow-mass-deletion", false, "go on although all of a subscription's clusters look deleted")
	flags.IntVar(&options.markdownLimit, "markdown-limit", runbook.DefaultMarkdownLimit, "cap a Markdown report at this many `BYTES`")
	return command
}

func (a *app) runRunbook(ctx context.Context, options runOptions) error {
	run, err := a.newRun(options)
	if err != nil {
		return err
	}
	if options.patches != "" {
		err = run.Load(ctx, options.patches)
	} else {
		err = a.planRun(ctx, run, options)
	}
	if err == nil && options.WillApply {
		err = a.confirmRun(ctx, run.Report(), options.yes)
	}
	if err != nil {
		return nothingWritten(err)
	}
	if options.WillApply {
		run.Apply(ctx)
	}
	report := a.reportOf(run, options)
	a.wrote = slices.ContainsFunc(report.Targets, func(r runbook.Result) bool { return r.Entry > 0 })
	var unsaved error
	if options.WillApply && options.out != "" {
		unsaved = saveReport(report, options)
	}
	if err := errors.Join(report.Print(a.printer(), options.markdownLimit), unsaved, failuresOf(report)); err != nil || !report.FindingsRemain() {
		return err
	}
	return errFound
}

func (a *app) checkRunFlags(options runOptions) error {
	t := a.target
	switch perTarget := flagWords("--state", t.State, "--dir", t.Dir, "--stack", t.Stack, "--workspace", t.Workspace, "--preview", a.previewFile); {
	case len(perTarget) > 0:
		return fmt.Errorf("%s is for one stack; in a runbook, give the target a `%s:`", perTarget[0], perTarget[0][2:])
	case options.patches != "" && !options.WillApply:
		return errors.New("--patches names the patches to apply, and needs --apply; a dry run writes them to --out")
	case options.WillApply && !options.yes && !a.terminal.in:
		return nothingWritten(errors.New("there is no terminal to ask on; review a dry run's report, then pass --yes"))
	case options.Jobs < 1:
		return errors.New("--jobs is 1 or more")
	case options.markdownLimit < runbook.LeastMarkdownLimit:
		return fmt.Errorf("--markdown-limit is %d or more", runbook.LeastMarkdownLimit)
	}
	return nil
}

func (a *app) newRun(options runOptions) (*runbook.Run, error) {
	if err := a.checkRunFlags(options); err != nil {
		return nil, err
	}
	o := options.Options
	data, err := a.read(options.file)
	if err != nil {
		return nil, err
	}
	book, err := runbook.Parse(options.file, data)
	if err != nil {
		return nil, err
	}
	if o.Shard, err = runbook.ParseShard(options.shard); err != nil {
		return nil, err
	}
	if o.Journal, err = reconcile.DefaultJournal(); err != nil && o.WillApply {
		return nil, err
	}
	for _, name := range a.liveFiles {
		data, err := a.read(name)
		if err != nil {
			return nil, err
		}
		o.Live = append(o.Live, azure.File{Name: input.Label(name), Data: data})
	}
	o.Azure = a.azureClient()
	o.Defaults, o.Offline, o.Adviser, o.Progress = a.target, a.offline, runAdviser{a.sharedFlags}, a.runProgress
	return runbook.New(book, o), nil
}

// planRun plans, and saves the patches and their report if there is a folder for them.
func (a *app) planRun(ctx context.Context, run *runbook.Run, options runOptions) error {
	if options.out == "" {
		run.Plan(ctx)
		return ctx.Err()
	}
	if err := run.Clear(options.out); err != nil {
		return fmt.Errorf("cannot use --out: %w", err)
	}
	if run.Plan(ctx); ctx.Err() != nil {
		return ctx.Err()
	}
	run.SavePatches(options.out)
	return saveReport(a.reportOf(run, options), options)
}

func saveReport(report runbook.Report, options runOptions) error {
	if err := report.Save(options.out, options.markdownLimit); err != nil {
		return fmt.Errorf("cannot save the report in %s: %w", options.out, err)
	}
	return nil
}

// reportOf adds the command that takes planned patches a step further.
func (a *app) reportOf(run *runbook.Run, options runOptions) runbook.Report {
	report := run.Report()
	if options.WillApply || len(report.With(runbook.Planned)) == 0 {
		return report
	}
	flags := append(a.azureWords(), flagWords("--shard", options.shard)...)
	if options.AllowMassDeletion {
		flags = append(flags, "--allow-mass-deletion")
	}
	if report.Next = commandLine(flags, "run", options.file, "--out", "patches"); options.out != "" {
		report.Next = commandLine(flags, "run", options.file, "--apply", "--patches", options.out)
	}
	return report
}

func (a *app) confirmRun(ctx context.Context, report runbook.Report, yes bool) error {
	planned := len(report.With(runbook.Planned))
	if yes || planned == 0 {
		return ctx.Err()
	}
	if err := report.Print(a.aside(), 0); err != nil {
		return err
	}
	return a.confirm(ctx, false, "Apply the planned patches to "+render.Count(planned, "target")+"?")
}

// runProgress keeps one line up to date on a terminal, and logs a line per target elsewhere.
func (a *app) runProgress(step, target string, done, total int) {
	if !a.terminal.err || os.Getenv("TERM") == "dumb" {
		a.say("[%d/%d] %s %s", done, total, step, target)
		return
	}
	fmt.Fprint(a.stderr, "\r\x1b[K")
	if done < total {
		fmt.Fprintf(a.stderr, "[%d/%d] %s %.40s", done, total, step, render.Safe(target))
	}
}

// failuresOf names the first few targets that failed, and is nil if none did.
func failuresOf(report runbook.Report) error {
	const most = 5
	failed := report.With(runbook.Failed)
	if len(failed) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%d of %s failed; the report has each", len(failed), render.Count(len(report.Targets), "target"))}
	for _, result := range failed[:min(len(failed), most)] {
		lines = append(lines, "target "+render.Safe(result.Target)+": "+result.Reason)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// A runAdviser words for each target what the other commands would print, given it as flags.
type runAdviser struct{ shared sharedFlags }

func (r runAdviser) on(target runbook.Target) *app {
	a := &app{sharedFlags: r.shared}
	a.target, a.previewFile = target.Over(a.target), target.Preview
	if !a.offline {
		a.liveFiles = slices.Concat(a.liveFiles, target.Live)
	}
	return a
}

func (r runAdviser) Flags(target runbook.Target) []string { return r.on(target).evidenceWords() }

func (runAdviser) SideEffects(stack *reconcile.Stack, doc *state.Document, p *patch.Patch) []string {
	return sideEffects(&session{Stack: stack, doc: doc}, p)
}

func (r runAdviser) AfterWrite(target runbook.Target, stack *reconcile.Stack, doc *state.Document) (notice, next, undo string) {
	a := r.on(target)
	notice, next = a.afterWrite(&session{Stack: stack, doc: doc})
	return notice, next, commandLine(a.targetWords(), "undo")
}
