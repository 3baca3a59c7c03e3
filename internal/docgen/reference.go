//go:build docgen

package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/statemend/statemend/internal/render"
)

// referencePage is one page, where cobra's own generator would repeat the shared flags in a file for each command.
func referencePage(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Command reference\n\n")
	writeProse(&page, root.Long)
	page.WriteString("| Command | What it does |\n|---|---|\n")
	commands := inHelpOrder(root)
	for _, command := range commands {
		fmt.Fprintf(&page, "| [`%s`](#statemend-%[1]s) | %s |\n", command.Name(), render.Escape(command.Short))
	}
	page.WriteString("\n## Shared flags\n\nEvery command accepts these.\n\n")
	writeFlags(&page, root.PersistentFlags())
	for _, command := range commands {
		writeCommand(&page, command, "##")
	}
	return page.String()
}

func inHelpOrder(root *cobra.Command) (commands []*cobra.Command) {
	for _, group := range append(root.Groups(), &cobra.Group{}) {
		for _, command := range root.Commands() {
			if command.GroupID == group.ID && command.IsAvailableCommand() {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

func writeCommand(w io.Writer, command *cobra.Command, heading string) {
	fmt.Fprintf(w, "%s %s\n\n%s.\n\n```text\n%s\n```\n\n", heading, command.CommandPath(), render.Escape(command.Short), command.UseLine())
	writeProse(w, command.Long)
	writeFlags(w, command.LocalFlags())
	fmt.Fprintf(w, "```sh\n%s\n```\n\n", exampleOf(command))
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			writeCommand(w, sub, heading+"#")
		}
	}
}

func writeProse(w io.Writer, help string) {
	if help != "" {
		fmt.Fprintf(w, "%s\n\n", markdownOf(help))
	}
}

func writeFlags(w io.Writer, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprint(w, "| Flag | Meaning |\n|---|---|\n")
	for _, flag := range describeFlags(flags) {
		fmt.Fprintf(w, "| `%s` | %s |\n", cell(flag.syntax), cell(flag.meaning))
	}
	fmt.Fprintln(w)
}
