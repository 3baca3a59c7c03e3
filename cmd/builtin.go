package cmd

import "github.com/spf13/cobra"

// addBuiltins adds cobra's help and completion commands early, to give them examples too.
func addBuiltins(root *cobra.Command) {
	examples := map[string]string{
		"help":       "  statemend help apply\n  statemend help edit rm",
		"completion": "  source <(statemend completion bash)",
		"bash":       "  statemend completion bash > ~/.local/share/bash-completion/completions/statemend",
		"zsh":        `  statemend completion zsh > "${fpath[1]}/_statemend"`,
		"fish":       "  statemend completion fish > ~/.config/fish/completions/statemend.fish",
		"powershell": "  statemend completion powershell | Out-String | Invoke-Expression",
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		if command.GroupID != "" {
			continue
		}
		for _, builtin := range append(command.Commands(), command) {
			if example, found := examples[builtin.Name()]; found {
				builtin.Example = example
			}
		}
	}
}
