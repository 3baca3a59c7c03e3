package cmd

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) undoCommand() *cobra.Command {
	var options writeOptions
	command := &cobra.Command{
		Use:   "undo",
		Short: "Take back the last apply",
		Long: `Restore the state from the backup of the last apply; a file returns byte for byte.
Run it again to take back the apply before that. It refuses if anything else has
changed the state since.`,
		Example: `  statemend undo
  statemend undo --state export.json --yes`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return nothingWritten(a.undo(command.Context(), options))
		},
	}
	options.add(command)
	return command
}

func (a *app) undo(ctx context.Context, options writeOptions) error {
	s, err := a.open(ctx)
	if err != nil {
		return err
	}
	store, err := s.store()
	if err != nil {
		return err
	}
	write, err := store.PrepareUndo(ctx, s.doc)
	if err != nil {
		return err
	}
	return a.commit(ctx, s, write, options)
}
