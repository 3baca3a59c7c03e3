//go:build docgen

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
)

// writeManPages writes a page for the command and for each one under it.
func writeManPages(command *cobra.Command, dir string) error {
	err := os.WriteFile(filepath.Join(dir, manName(command)+".1"), md2man.Render([]byte(manPage(command))), 0o644)
	for _, sub := range command.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writeManPages(sub, dir))
		}
	}
	return err
}

func manName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func manPage(command *cobra.Command) string {
	var page, commands, flags strings.Builder
	fmt.Fprintf(&page, "%% %q \"1\" \"\" \"statemend\" \"statemend manual\"\n", strings.ToUpper(manName(command)))
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&page, "# %s\n%s\n\n", title, text)
		}
	}
	const definition = "**%s**%s\n: %s\n\n"
	for _, sub := range inHelpOrder(command) {
		fmt.Fprintf(&commands, definition, manName(sub), "(1)", escape(sub.Short))
	}
	for _, flag := range describeFlags(command.LocalFlags()) {
		fmt.Fprintf(&flags, definition, escape(flag.syntax), "", flag.meaning)
	}
	section("NAME", manName(command)+" - "+escape(command.Short))
	section("SYNOPSIS", "`"+command.UseLine()+"`")
	section("DESCRIPTION", markdownOf(cmp.Or(command.Long, command.Short+".")))
	section("COMMANDS", commands.String())
	section("OPTIONS", flags.String())
	section("EXAMPLES", "```\n"+exampleOf(command)+"\n```")
	if command.HasParent() {
		section("SEE ALSO", "**"+manName(command.Parent())+"**(1), whose options apply here too.")
	}
	return page.String()
}
