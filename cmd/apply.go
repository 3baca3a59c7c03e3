package cmd

import (
	"context"

	"github.com/spf13/cobra"
)

func (a *app) applyCommand() *cobra.Command {
	var options writeOptions
	var from string
	command := &cobra.Command{
		Use:   "apply PATCH",
		Short: "Back the state up, apply a patch, and read it back",
		Long: `Check that the state and Azure are as they were when the patch was made, show the
diff and ask. On a live stack, rehearse the patch first. Then save a backup in the
journal, write the state, and read it back. statemend undo takes it back.`,
		Example: `  statemend apply fix.patch
  statemend apply fix.patch --state export.json --yes --reason "INC-4711"`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return nothingWritten(a.apply(command.Context(), args[0], from, options))
		},
	}
	options.add(command)
	addFromFlag(command, &from)
	return command
}

func (a *app) apply(ctx context.Context, patchFile, from string, options writeOptions) error {
	p, err := a.readPatch(patchFile)
	if err != nil {
		return err
	}
	s, err := a.open(ctx)
	if err != nil {
		return err
	}
	store, err := s.store()
	if err != nil {
		return err
	}
	azure, err := a.observer()
	if err != nil {
		return err
	}
	source, err := a.readSource(ctx, p, from)
	if err != nil {
		return err
	}
	write, err := store.Prepare(ctx, s.doc, p, azure, source)
	if err != nil {
		return err
	}
	return a.commit(ctx, s, write, options)
}
