package runbook

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/statemend/statemend/reconcile"
)

// read reads the states of those jobs that have not been tried yet.
func (r *Run) read(ctx context.Context, jobs []*job) {
	jobs = those(jobs, func(j *job) bool { return j.doc == nil && j.unread == nil && j.skip == "" })
	for _, j := range jobs {
		j.unread = errors.New("it was not reached")
	}
	r.each(ctx, "Read", jobs, func(ctx context.Context, j *job) error {
		j.unread = r.open(ctx, j)
		return j.unread
	})
	for _, j := range jobs {
		if j.doc != nil {
			r.addOwner(j)
		}
	}
}

func (r *Run) open(ctx context.Context, j *job) (err error) {
	if j.problem != nil {
		return j.problem
	}
	if j.stack, err = reconcile.Open(ctx, j.Over(r.options.Defaults)); err != nil {
		return err
	}
	doc, err := j.stack.Backend.Read(ctx)
	if err == nil {
		j.doc, j.holdings = doc, holdingsOf(doc)
	}
	return err
}

// Over is the target in reconcile's terms, with what it leaves open taken from defaults.
func (t Target) Over(defaults reconcile.Target) reconcile.Target {
	target := defaults
	target.State, target.Dir, target.Stack, target.Workspace = t.State, t.Dir, t.Stack, t.Workspace
	target.Engine, target.VarFiles = cmp.Or(t.Engine, defaults.Engine), slices.Concat(defaults.VarFiles, t.VarFiles)
	return target
}

// place is the same for two targets that are one stored state. The job must have been read.
func (j *job) place() string { return j.stack.Backend.Place().Key }

// skipRepeats leaves one target of those that turn out to be the same state.
func skipRepeats(jobs []*job) {
	first := map[string]*job{}
	for _, j := range those(jobs, (*job).isOpen) {
		if earlier := first[j.place()]; earlier != nil {
			j.end(Skipped, "it is the same state as "+earlier.Name)
		} else {
			first[j.place()] = j
		}
	}
}
