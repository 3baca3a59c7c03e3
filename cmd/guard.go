package cmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/azure"
	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/internal/guard"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/state"
)

func (a *app) guardCommand() *cobra.Command {
	var allow []string
	var strict bool
	command := &cobra.Command{
		Use:   "guard [PLAN]",
		Short: "Refuse a plan that would destroy a cluster or fail halfway",
		Long: `Judge a plan before it is applied, and exit 2 if applying it would hurt. PLAN is
the output of terraform show -json or pulumi preview --json, a plan saved with
-out, or - for standard input. With no PLAN and nothing piped in, the engine makes
one in the directory.

A PLAN alone needs no project and no Azure. With --state or --dir, guard also reads
the state, which shows the deletes that a Pulumi preview leaves out, and Azure.
A check that could not be made is a note. If Azure is signed in to and cannot be
read, a plan that is not refused exits 1. Nothing is written.`,
		Example: `  terraform plan -out=plan.bin && statemend guard plan.bin && terraform apply plan.bin
  pulumi preview --json | statemend guard - --dir .
  statemend guard plan.json --strict --allow azurerm_kubernetes_cluster_node_pool.old`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 && a.previewFile != "" {
				return usageError(command, errors.New("the plan is given twice, as PLAN and with --preview"))
			}
			evidence, err := a.gatherForGuard(command.Context(), cmp.Or(append(args, a.previewFile)...))
			if err != nil {
				return err
			}
			evidence.Allow = allow
			findings := guard.Judge(evidence)
			if err := render.Findings(a.printer(), findings, "Nothing found: the plan destroys no cluster or pool, and breaks no rule that guard knows."); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f fixes.Finding) bool { return f.Severity == fixes.Error || strict && f.Severity == fixes.Warning }) {
				return errFound
			}
			return a.unreadThoughAsked(unreadIn(evidence.Live))
		},
	}
	command.Flags().StringArrayVar(&allow, "allow", nil, "accept the deletion or replacement of the resource at this `ADDRESS` (repeatable)")
	command.Flags().BoolVar(&strict, "strict", false, "exit 2 on a warning too")
	return command
}

// namesState reports whether a flag asks for a state, for the commands that can do without one.
func (a *app) namesState() bool {
	return cmp.Or(a.target.State, a.target.Dir, a.target.Stack, a.target.Workspace) != ""
}

func (a *app) gatherForGuard(ctx context.Context, plan string) (evidence guard.Evidence, err error) {
	if evidence.Preview, err = a.givenPlan(ctx, plan); err != nil {
		return evidence, err
	}
	evidence.Flags = a.evidenceWords()
	if evidence.Preview == nil || a.namesState() {
		s, err := a.open(ctx)
		if err == nil && evidence.Preview == nil {
			evidence.Preview, err = a.makePlan(ctx, s)
		}
		if errors.Is(err, backend.ErrNoProgram) && evidence.Preview == nil {
			err = fmt.Errorf("no plan was given, and none can be made: %w", err)
		}
		if err != nil {
			return evidence, err
		}
		if err := evidence.Preview.BelongsTo(s.doc); err != nil {
			return evidence, fmt.Errorf("%w; give the plan's own state", err)
		}
		evidence.Doc = s.doc
	}
	if evidence.Doc != nil || len(a.liveFiles) > 0 {
		evidence.Live, err = a.observeChanged(ctx, guard.Requests(evidence.Doc, evidence.Preview))
	}
	return evidence, err
}

// givenPlan reads the plan in a file or on standard input, and is nil if there is none.
// A JSON file becomes the --preview of the commands that findings print.
func (a *app) givenPlan(ctx context.Context, name string) (*state.Preview, error) {
	isStdinSpokenFor := a.target.State == input.Stdin || slices.Contains(a.liveFiles, input.Stdin)
	switch {
	case name == "" && (a.terminal.in || isStdinSpokenFor):
		return nil, nil
	case name == input.Stdin && isStdinSpokenFor:
		return nil, errors.New("only one input can come from standard input; save the others to files")
	}
	source := cmp.Or(name, input.Stdin)
	data, err := a.read(source)
	a.previewFile = ""
	switch {
	case err != nil || name == "" && len(data) == 0:
		return nil, err
	case isSavedPlan(data):
		return a.showSavedPlan(ctx, source, data)
	case source != input.Stdin:
		a.previewFile = source
	}
	return state.ParsePreview(input.Label(source), data)
}

// isSavedPlan knows the zip archive that -out writes, and OpenTofu's envelope around an encrypted one.
func isSavedPlan(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte(`{"meta":`)) && bytes.Contains(data, []byte(`"encrypted_data"`))
}

// showSavedPlan has the engine read a plan, in --dir, the current directory or the plan's own.
func (a *app) showSavedPlan(ctx context.Context, path string, data []byte) (*state.Preview, error) {
	t := a.target
	options := backend.StackOptions{Dir: t.Dir, Engine: t.Engine, Workspace: t.Workspace, VarFiles: t.VarFiles, FetchTerraform: t.FetchTerraform}
	if info, err := os.Stat(path); path == input.Stdin || err != nil || !info.Mode().IsRegular() {
		dir, err := os.MkdirTemp("", "statemend-plan-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // Only its owner can read it.
		path = filepath.Join(dir, "plan.bin")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return nil, err
		}
	}
	preview, err := backend.ShowPlan(ctx, options, path)
	if errors.Is(err, backend.ErrNoProgram) && options.Dir == "" {
		options.Dir = filepath.Dir(path)
		if preview, err = backend.ShowPlan(ctx, options, path); errors.Is(err, backend.ErrNoProgram) {
			err = errors.New("a plan saved with -out is read by the engine, in the directory that it was made in; pass that as --dir, or give guard `terraform show -json PLAN`")
		}
	}
	return preview, err
}

func (a *app) makePlan(ctx context.Context, s *session) (*state.Preview, error) {
	if s.Program == nil {
		return nil, errors.New("no plan was given, and there is no program to make one with; name a PLAN, or pass --dir")
	}
	program, err := s.Program(ctx, s.doc)
	if err != nil {
		return nil, err
	}
	defer a.working("Running `%s` in %s", a.planWords(s), s.Dir)()
	return program.Preview(ctx)
}

// observeChanged reads what Azure says, as far as it can be read: the rules say what they had to leave unchecked.
func (a *app) observeChanged(ctx context.Context, requests []aks.Request) (aks.Observations, error) {
	observer, err := a.observer()
	if observer == nil || err != nil {
		return nil, err
	}
	isUnplaced := func(r aks.Request) bool { return r.ID.Subscription == "" }
	live := aks.Observations{}
	if placed := slices.DeleteFunc(slices.Clone(requests), isUnplaced); len(placed) > 0 {
		if live, err = observer.Observe(ctx, placed); err != nil {
			return nil, err
		}
	}
	recording, isRecorded := observer.(*azure.Recording)
	for _, request := range requests {
		if isUnplaced(request) && isRecorded {
			live[request.ID.Key()], _ = recording.ObserveByName(request.ID)
		}
	}
	return live, nil
}

func unreadIn(live aks.Observations) []aks.Observation {
	var unread []aks.Observation
	for _, key := range slices.Sorted(maps.Keys(live)) {
		if o := live[key]; o.Presence == aks.Unknown && o.Reason != "" {
			unread = append(unread, o)
		}
	}
	return unread
}
