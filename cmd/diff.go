package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/backend/file"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/internal/statediff"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

const liveSide = "live"

func (a *app) diffCommand() *cobra.Command {
	var showSecrets bool
	command := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Compare two states by meaning",
		Long: `Compare two states resource by resource. Layout, order of keys and resources, null
against empty, timestamps and re-encryption do not count, and named list
elements are matched by name. Exit with 2 unless the two are known to be alike.

Each side is a file, journal:N for the state before entry N of statemend history,
or live for the stack, or the --state file, as it is now. NEW is live by default.`,
		Example: `  statemend diff backup.json export.json
  statemend diff journal:1 live`,
		Args: takes(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return a.diff(command.Context(), args[0], cmp.Or(optional(args, 1), liveSide), showSecrets)
		},
	}
	addShowSecrets(command, &showSecrets)
	return command
}

func (a *app) diff(ctx context.Context, oldName, newName string, showSecrets bool) error {
	old, err := a.readSide(ctx, oldName)
	if err != nil {
		return err
	}
	now, err := a.readSide(ctx, newName)
	if err != nil {
		return err
	}
	report, err := statediff.Compare(old, now, showSecrets)
	if err == nil {
		err = render.StateDiff(a.printer(), report)
	}
	if err == nil && !report.IsEmpty() {
		return errFound
	}
	return err
}

// readSide reads a state from a file, from the journal, or as it is now.
func (a *app) readSide(ctx context.Context, name string) (*state.Document, error) {
	if number, isEntry := strings.CutPrefix(name, "journal:"); isEntry {
		return a.readJournal(ctx, number)
	}
	if name != liveSide {
		return a.readState(ctx, name)
	}
	s, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	return s.doc, nil
}

func (a *app) readJournal(ctx context.Context, number string) (*state.Document, error) {
	stack, err := a.openStack(ctx)
	if err != nil {
		return nil, err
	}
	journal, err := reconcile.DefaultJournal()
	if err != nil {
		return nil, err
	}
	entries, err := journal.Entries(stack.Backend.Place())
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strconv.Itoa(entry.Number) != number {
			continue
		}
		backup, err := reconcile.Store{Backend: stack.Backend, Journal: journal}.Before(ctx, entry)
		if err != nil {
			return nil, err
		}
		// An engine opens only the secrets that its stack holds now.
		return backup.WithPassphrase(file.Passphrase), nil
	}
	return nil, fmt.Errorf("the journal of %s has no entry %q; `%s` lists them", stack.Backend.Place().Label, number, commandLine(a.targetWords(), "history"))
}
