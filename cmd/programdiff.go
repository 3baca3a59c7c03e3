package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/program"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/state"
)

const needsDir = "--program-diff needs the program: name its directory with --dir"

// checkProgramDiff refuses a --program-diff that cannot be honoured, before any slow work.
func (options *planOptions) checkProgramDiff(s *session) error {
	switch {
	case options.programDiff == "" || s.doc.Engine() == state.Pulumi:
		return nil
	case s.Dir == "":
		return errors.New(needsDir)
	case program.IsSource(options.programDiff):
		return fmt.Errorf("%s would be part of the configuration, which statemend never edits; name a file such as program.diff", options.programDiff)
	case filepath.Clean(options.programDiff) == filepath.Clean(options.out):
		return errors.New("--program-diff and --out name the same file")
	}
	return nil
}

// programChanges works out the program's half of the selected findings. It is nil if there is none.
func (options *planOptions) programChanges(s *session, findings []fixes.Finding) (*program.Changes, error) {
	var edits []fixes.ProgramEdit
	for _, f := range findings {
		// A note is no reason to change a program, unless it was asked for or goes with a patch.
		pressing := len(options.fixes) == 0 && (f.Severity != fixes.Note || len(f.Ops) > 0)
		if f.Blocked == "" && (pressing || slices.Contains(options.fixes, f.Fix)) {
			edits = append(edits, f.Edits...)
		}
	}
	if options.programDiff == "" || len(edits) == 0 || s.doc.Engine() == state.Pulumi {
		return nil, nil
	}
	changes, err := program.Plan(s.Dir, edits)
	return &changes, err
}

// addProgramDiff saves the program's diff, if it is not empty, and puts it in the plan.
func (a *app) addProgramDiff(plan *render.Plan, s *session, file string, changes *program.Changes) error {
	if file == "" {
		return nil
	}
	if s.doc.Engine() == state.Pulumi {
		plan.Warnings = append(plan.Warnings, "--program-diff writes nothing for Pulumi: each finding says in words what to change.")
	}
	if changes != nil && len(changes.Diff)+len(changes.Manual) > 0 {
		plan.Program = &render.ProgramChanges{Diff: string(changes.Diff), Manual: changes.Manual}
	}
	if changes == nil || len(changes.Diff) == 0 {
		if _, err := os.Stat(file); err == nil {
			plan.Warnings = append(plan.Warnings, file+" is from an earlier run, and was left as it is.")
		}
		return nil
	}
	if err := a.save(file, changes.Diff); err != nil {
		return err
	}
	plan.Program.File, plan.Program.Next = file, gitApplyCommand(s.Dir, file)
	return nil
}

func gitApplyCommand(dir, file string) string {
	if filepath.Clean(dir) == "." {
		return shell.Join("git", "apply", file)
	}
	return shell.Join("git", "-C", dir, "apply") + " < " + shell.Quote(file)
}

// readProgramDiff returns the program's files as a diff would leave them, and nil without one.
func readProgramDiff(s *session, file string) (map[string][]byte, error) {
	if file == "" {
		return nil, nil
	}
	if s.Dir == "" {
		return nil, errors.New(needsDir)
	}
	diff, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("--program-diff: %w", err)
	}
	overlay, err := program.Overlay(s.Dir, diff)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return overlay, nil
}
