package cmd

import (
	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/render"
)

func (a *app) diagnoseCommand() *cobra.Command {
	var flags diagnosisFlags
	command := &cobra.Command{
		Use:   "diagnose",
		Short: "List what is wrong with a stack",
		Long: `Compare the state's AKS resources with Azure and with what the program wants, and
list the findings. Nothing is written. The exit code is 2 if a finding ranks above
a note, and 1 if Azure could not be read.`,
		Example: `  statemend diagnose
  statemend diagnose --state export.json --preview preview.json
  statemend diagnose --state terraform.tfstate --live cluster.json --format json`,
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := a.open(command.Context())
			if err != nil {
				return err
			}
			diagnosis, err := a.diagnose(command.Context(), s, &flags)
			if err != nil {
				return err
			}
			clean := "Nothing found: the state agrees with Azure."
			if len(diagnosis.Live) == 0 {
				clean = "Nothing found. Nothing was compared with Azure."
			}
			err = render.Findings(a.printer(), append(render.Unread(diagnosis.Unread), diagnosis.Findings...), clean)
			switch {
			case err != nil:
				return err
			case len(diagnosis.Unread) > 0:
				return unreadError(diagnosis.Unread)
			case diagnosis.Found():
				return errFound
			}
			return nil
		},
	}
	flags.add(command)
	return command
}
