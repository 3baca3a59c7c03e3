package runbook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/internal/backend/file"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// Plan diagnoses the shard's targets and makes their patches. It writes nothing.
func (r *Run) Plan(ctx context.Context) {
	r.read(ctx, r.own)
	skipRepeats(r.own)
	r.diagnoseAll(ctx, those(r.own, (*job).isOpen))
	r.settleOwnership(ctx)
	r.stopMassDeletion(ctx)
	for _, j := range r.own {
		r.describe(j)
	}
	if r.options.WillApply {
		r.each(ctx, "Checked", those(r.own, (*job).isPlanned), r.prepare)
	}
	r.enforceLimits(ctx)
}

func (r *Run) diagnoseAll(ctx context.Context, jobs []*job) {
	r.loadRecordings(ctx, jobs)
	r.each(ctx, "Diagnosed", jobs, func(ctx context.Context, j *job) error { return r.diagnose(ctx, j, nil) })
}

// diagnose can be repeated as more becomes known of who owns what: the evidence
// is gathered once. disputed adds to the pools that other targets own.
func (r *Run) diagnose(ctx context.Context, j *job, disputed map[string]string) (err error) {
	j.patch, j.next, j.result.Status = nil, nil, ""
	if j.request == nil {
		if j.request, err = r.gather(ctx, j); err != nil {
			return err
		}
	}
	j.request.OwnedElsewhere = r.ownedElsewhere(j, disputed)
	if j.diagnosis, err = reconcile.Diagnose(ctx, j.doc, *j.request); err != nil {
		return err
	}
	unread := j.diagnosis.Unread
	j.findings = append(render.Unread(unread), j.diagnosis.Findings...)
	if len(unread) > 0 {
		return fmt.Errorf("cannot read %s in Azure: %s", unread[0].ID.Describe(), unread[0].Reason)
	}
	// Without names Diagnose takes every proven fix, and a runbook takes none.
	if len(r.book.Fixes) == 0 || len(j.diagnosis.Changes) == 0 {
		return nil
	}
	if j.patch, j.next, err = patch.New(j.doc, j.diagnosis.Changes, nil); err == nil {
		j.result.Status = Planned
	}
	return err
}

func (r *Run) gather(ctx context.Context, j *job) (*reconcile.Request, error) {
	request := &reconcile.Request{
		Fixes: r.book.Fixes, Azure: r.observer(j, r.cache), Locked: reconcile.LockOf(ctx, j.stack.Backend, j.doc),
		Args: fixes.Args{Values: j.Args, States: map[string]*state.Document{}}, Flags: r.options.Adviser.Flags(j.Target),
	}
	request.Binary, request.Runtime = backend.Toolchain(j.stack.Dir, j.Over(r.options.Defaults).Engine, j.doc)
	var err error
	for _, option := range fixes.Options(fixes.Catalogue()) {
		for _, value := range j.Args[option.Name] {
			if request.Flags = append(request.Flags, option.Flag()); option.Value != "" {
				request.Flags = append(request.Flags, value)
			}
			if option.IsState {
				if request.Args.States[option.Name], err = file.New(value, nil).Read(ctx); err != nil {
					return nil, fmt.Errorf("%s: %w", option.Name, err)
				}
			}
		}
	}
	request.Preview, err = r.preview(ctx, j)
	return request, err
}

// mayRunPrograms reports whether a diagnosis may.
func (r *Run) mayRunPrograms() bool { return r.book.Limits.RunProgram && !r.options.Offline }

// preview is the target's file, or else its engine's plan if that may run. It is nil without either.
func (r *Run) preview(ctx context.Context, j *job) (*state.Preview, error) {
	if j.Preview != "" {
		data, err := input.Read(j.Preview, nil)
		if err != nil {
			return nil, err
		}
		return state.ParsePreview(j.Preview, data)
	}
	if !r.mayRunPrograms() || j.stack.Program == nil {
		return nil, nil
	}
	program, err := j.stack.Program(ctx, j.doc)
	if err != nil {
		return nil, err
	}
	preview, err := program.Preview(ctx)
	if err != nil {
		// Going on would let a listed fix vouch for what the program was meant to prove.
		return nil, fmt.Errorf("cannot run the program: %w", err)
	}
	if preview.Failed {
		j.warn("the engine's plan failed, so only the part of it that was made was used: " + strings.Join(preview.Errors, "; "))
	}
	return preview, nil
}

func (j *job) warn(warning string) { j.result.Warnings = append(j.result.Warnings, warning) }

// describe puts a job's diagnosis into its result.
func (r *Run) describe(j *job) {
	j.result.Findings = render.Ranked(j.findings)
	if j.patch != nil && j.result.Status != Failed {
		j.result.Changes, j.result.Diff = j.patch.Changes, j.patch.Diff
		j.result.Warnings = append(j.result.Warnings, r.options.Adviser.SideEffects(j.stack, j.doc, j.patch)...)
		for _, id := range j.claims() {
			j.result.Adopts = append(j.result.Adopts, id.Key())
		}
	}
	if j.result.Status == "" {
		if j.result.Status = Clean; slices.ContainsFunc(j.result.Findings, isAboveNote) {
			j.result.Status = Found
		}
	}
}
