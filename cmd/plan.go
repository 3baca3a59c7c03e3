package cmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/atomicfile"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

type planOptions struct {
	diagnosisFlags
	out         string
	from        string
	programDiff string
	allowUnread bool
}

func (a *app) planCommand() *cobra.Command {
	var options planOptions
	command := &cobra.Command{
		Use:   "plan",
		Short: "Show the diff that the fixes would make, and save it as a patch",
		Long: `Run the fixes and show, per resource, what they would change and why. Without
--fix, every fix that the evidence proves is taken. The state is not written.`,
		Example: `  statemend plan --out fix.patch
  statemend plan --state export.json --fix adopt-pool --out fix.patch
  statemend plan --from errored.tfstate --out fix.patch`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return nothingWritten(a.plan(command.Context(), &options))
		},
	}
	options.add(command)
	command.Flags().StringVar(&options.out, "out", "", "save the patch to this `FILE`, if it is not empty")
	command.Flags().StringVar(&options.programDiff, "program-diff", "", "save the change to a Terraform configuration to this `FILE`, for git apply, if it is not empty")
	command.Flags().BoolVar(&options.allowUnread, "allow-unread", false, "plan for the clusters that could be read, although others could not")
	command.Flags().StringVar(&options.from, "from", "", "instead of running fixes, make the state what this `FILE` says: an edited copy, a backup, an errored.tfstate or journal:N")
	command.MarkFlagsMutuallyExclusive("from", "fix")
	command.MarkFlagsMutuallyExclusive("from", "program-diff")
	return command
}

func (a *app) plan(ctx context.Context, options *planOptions) error {
	s, err := a.open(ctx)
	if err != nil {
		return err
	}
	if err := options.checkProgramDiff(s); err != nil {
		return err
	}
	go s.doc.Fingerprint() // The patch needs it, and a large state takes a while.
	if options.from != "" {
		return a.planFrom(ctx, s, options.from, options.out)
	}
	diagnosis, err := a.diagnose(ctx, s, &options.diagnosisFlags)
	if err != nil {
		return err
	}
	if len(diagnosis.Unread) > 0 && !options.allowUnread {
		return fmt.Errorf("%w\nTo plan for the other clusters only, pass --allow-unread", unreadError(diagnosis.Unread))
	}
	p, err := diagnosis.Patch()
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(diagnosis.Findings), func(f fixes.Finding) bool {
		return len(f.Ops) > 0 && (len(options.fixes) == 0 || slices.Contains(options.fixes, f.Fix))
	})
	changes, err := options.programChanges(s, diagnosis.Findings)
	if err != nil {
		return err
	}
	plan, err := a.savePatch(s, p, append(render.Unread(diagnosis.Unread), left...), options.out)
	if err != nil {
		return err
	}
	if err := a.addProgramDiff(&plan, s, options.programDiff, changes); err != nil {
		return err
	}
	return plan.Print(a.printer())
}

// offer prints a patch, which may be nil, with the findings that it leaves, and saves it if out names a file.
func (a *app) offer(s *session, p *patch.Patch, left []fixes.Finding, out string) error {
	plan, err := a.savePatch(s, p, left, out)
	if err != nil {
		return err
	}
	return plan.Print(a.printer())
}

func (a *app) savePatch(s *session, p *patch.Patch, left []fixes.Finding, out string) (render.Plan, error) {
	plan := render.NewPlan(s.doc.Identity(), p, left)
	switch _, err := os.Stat(out); {
	case p == nil && err == nil:
		plan.Warnings = []string{out + " is from an earlier run, and was left as it is."}
	case p != nil:
		plan.Warnings = sideEffects(s, p)
		plan.Next = "run this again with --out fix.patch"
	}
	if p != nil && out != "" {
		data, err := p.Marshal()
		if err == nil {
			err = a.save(out, data)
		}
		if err != nil {
			return plan, err
		}
		plan.File, plan.Next = out, commandLine(a.azureWords(), "apply", out)
	}
	return plan, nil
}

// save writes an output file, but never over a state or another input.
func (a *app) save(path string, data []byte) error {
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		isInput := slices.ContainsFunc(append([]string{a.target.State, a.previewFile}, a.liveFiles...), func(input string) bool {
			info, err := os.Stat(input)
			return err == nil && os.SameFile(existing, info)
		})
		content, _ := os.ReadFile(path)
		// A state that is encrypted, older or damaged is no less precious.
		isTerraforms := slices.Contains([]string{".tfstate", ".backup", ".tf"}, filepath.Ext(path))
		if _, err := state.Parse(path, content); isInput || isTerraforms || err == nil {
			return fmt.Errorf("%s is a state or an input of this command; name another file to save to", path)
		}
	}
	if err := atomicfile.WriteBytes(path, 0o644, data); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}

// sideEffects says what the engine will do besides the patch.
func sideEffects(s *session, p *patch.Patch) []string {
	dropped := map[string]bool{}
	for _, change := range p.Changes {
		for _, op := range change.Ops {
			dropped[op.Resource] = dropped[op.Resource] || op.Kind == patch.KindDropPending
		}
	}
	var warnings []string
	for _, pending := range s.doc.Pending() {
		if !dropped[pending.Resource.Address.Name] && !s.doc.IsCheckpoint() {
			warnings = append(warnings, fmt.Sprintf("`pulumi stack import` drops pending operations, so the record of %s %s will survive only in the backup.",
				pending.Kind, pending.Resource.Address.Name))
		}
	}
	return warnings
}
