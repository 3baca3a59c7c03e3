package cmd

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandsHelpHasAnExampleOfIt(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		if !strings.Contains(command.Example, command.CommandPath()+" ") && !strings.Contains(command.Example+"\n", command.CommandPath()+"\n") {
			t.Errorf("the help of `%s` has no example of it", command.CommandPath())
		}
		for _, sub := range command.Commands() {
			check(sub)
		}
	}
	root := new(app).rootCommand()
	root.InitDefaultHelpCmd() // as Execute does
	root.InitDefaultCompletionCmd()
	check(root)
}
