package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/statemend/statemend/internal/azure"
	"github.com/statemend/statemend/internal/backend/file"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// A session is an opened target with its state read.
type session struct {
	*reconcile.Stack
	doc *state.Document
}

// openStack finds the state that the flags name, without reading it.
func (a *app) openStack(ctx context.Context) (*reconcile.Stack, error) {
	target := a.target
	if target.State == input.Stdin {
		target.Stdin, a.stdinTaken = a.stdin, true
	}
	return reconcile.Open(ctx, target)
}

// open says which state it reads, reads it, and says how an interrupted write to it ended.
func (a *app) open(ctx context.Context) (*session, error) {
	stack, err := a.openStack(ctx)
	if err != nil {
		return nil, err
	}
	a.say("Reading %s", stack.Backend.Place().Label)
	if len(a.liveFiles) > 0 && !slices.Contains(a.liveFiles, input.Stdin) {
		a.recording = sync.OnceValues(a.readLiveFiles)
		go a.recording() //nolint:errcheck // Read beside the state; observer gets the result.
	}
	doc, err := stack.Backend.Read(ctx)
	if err != nil {
		return nil, errors.Join(err, unsettledWrite(stack.Backend.Place()))
	}
	s := &session{stack, doc}
	if journal, err := reconcile.DefaultJournal(); err == nil {
		a.settle(journal, s)
	}
	return s, nil
}

// unsettledWrite names the backup of a write whose end is unknown, which may be why a state cannot be read.
func unsettledWrite(place state.Place) error {
	journal, _ := reconcile.DefaultJournal()
	entries, _ := journal.Entries(place)
	if len(entries) == 0 || entries[len(entries)-1].Status != reconcile.Prepared {
		return nil
	}
	last := entries[len(entries)-1]
	return fmt.Errorf("%s %d has not been seen to end; the state before it is in %s", last.Action, last.Number, last.Backup())
}

func (a *app) settle(journal reconcile.Journal, s *session) {
	entry, err := journal.Settle(s.Backend.Place(), s.doc)
	if err != nil {
		a.warn("%v", err)
	}
	if entry == nil {
		return
	}
	outcome := "the state is neither the old one nor the new one. The old one is in " + entry.Backup()
	switch entry.Status {
	case reconcile.Verified:
		outcome = "it had been written: this is the new state"
	case reconcile.NotWritten:
		outcome = "nothing had been written: this is the old state"
	}
	a.warn("%s %d was interrupted, and %s.", entry.Action, entry.Number, outcome)
}

// store is the session's backend with the journal.
func (s *session) store() (reconcile.Store, error) {
	journal, err := reconcile.DefaultJournal()
	return reconcile.Store{Backend: s.Backend, Journal: journal}, err
}

// observer is Azure, or the --live files, or nil when offline.
func (a *app) observer() (reconcile.Observer, error) {
	if a.offline {
		return nil, nil
	}
	if len(a.liveFiles) == 0 {
		return a.azureClient(), nil
	}
	if a.recording != nil {
		return a.recording()
	}
	return a.readLiveFiles()
}

func (a *app) readLiveFiles() (reconcile.Observer, error) {
	files := make([]azure.File, len(a.liveFiles))
	for i, name := range a.liveFiles {
		data, err := a.read(name)
		if err != nil {
			return nil, err
		}
		files[i] = azure.File{Name: input.Label(name), Data: data}
	}
	return azure.FromFiles(files...)
}

func (a *app) azureClient() *azure.Client {
	return azure.NewClient(azure.Options{Getenv: os.Getenv, Cloud: a.cloud, ManagedIdentity: a.managedIdentity})
}

// readState reads a state file other than the target's.
func (a *app) readState(ctx context.Context, name string) (*state.Document, error) {
	data, err := a.read(name)
	if err != nil {
		return nil, err
	}
	return file.New(name, nil).OpenBackup(ctx, data)
}

// readPreview reads the --preview file, and is nil without one.
func (a *app) readPreview() (*state.Preview, error) {
	if a.previewFile == "" {
		return nil, nil
	}
	data, err := a.read(a.previewFile)
	if err != nil {
		return nil, err
	}
	preview, err := state.ParsePreview(input.Label(a.previewFile), data)
	if err != nil {
		return nil, fmt.Errorf("--preview: %w", err)
	}
	return preview, nil
}
