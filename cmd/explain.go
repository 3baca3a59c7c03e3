package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/explain"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/render"
)

func (a *app) explainCommand() *cobra.Command {
	var flags diagnosisFlags
	command := &cobra.Command{
		Use:   "explain [LOG]",
		Short: "Turn a failed run's output into a cause and the next command",
		Long: `Read the output of a failed Pulumi, Terraform or OpenTofu run, from a file or
standard input, and say for each error: the resource, the cause, what must change
and the next command. Colours, CI timestamps and the engines' JSON logs are fine.

With --state or --dir, a diagnosis confirms the guess. No line of the log is
repeated, and nothing is written. The exit code is 0 whatever the log holds.`,
		Example: `  statemend explain apply.log
  pulumi up --yes 2>&1 | statemend explain
  statemend explain apply.log --state terraform.tfstate --format json`,
		Args: takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && a.terminal.in {
				return usageError(command, errors.New("name a LOG, pipe one in, or pass - and paste it"))
			}
			name := cmp.Or(append(args, input.Stdin)...)
			if name == input.Stdin && a.target.State == input.Stdin {
				return errors.New("only one input can come from standard input; save the others to files")
			}
			data, err := a.read(name)
			if err != nil {
				return err
			}
			explanation, err := explain.Read(data, fixes.Catalogue(), a.evidenceWords())
			if err != nil {
				return fmt.Errorf("cannot explain %s: %w", input.Label(name), err)
			}
			findings, err := a.confirmed(command.Context(), explanation, &flags)
			return errors.Join(render.Findings(a.printer(), findings, ""), err)
		},
	}
	command.Flags().BoolVar(&flags.noProgram, "no-program", false, "confirm without running the engine's plan or preview")
	return command
}

// confirmed returns the guesses even with an error, since the failure may be that the state cannot be read.
func (a *app) confirmed(ctx context.Context, explanation *explain.Explanation, flags *diagnosisFlags) ([]fixes.Finding, error) {
	if !a.namesState() {
		return explanation.Findings(), nil
	}
	s, err := a.open(ctx)
	if err != nil {
		return explanation.Findings(), fmt.Errorf("nothing was confirmed: %w", err)
	}
	diagnosis, err := a.diagnose(ctx, s, flags)
	if err != nil {
		return explanation.Findings(), fmt.Errorf("nothing was confirmed: %w", err)
	}
	return explanation.Confirm(s.doc, diagnosis.Findings), a.unreadThoughAsked(diagnosis.Unread)
}
