//go:build docgen

package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// markdownOf turns a help text into Markdown. A paragraph with an indented line keeps its layout.
func markdownOf(help string) string {
	paragraphs := strings.Split(strings.TrimSpace(help), "\n\n")
	for i, paragraph := range paragraphs {
		if lines := "\n" + paragraph; strings.Contains(lines, "\n ") || strings.Contains(lines, "\n\t") {
			paragraphs[i] = "```text" + lines + "\n```"
		} else {
			paragraphs[i] = escape(strings.ReplaceAll(paragraph, "\n", " "))
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// escape keeps globs and placeholders from being read as markup, outside code spans.
func escape(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func exampleOf(command *cobra.Command) string {
	return strings.TrimSpace(strings.ReplaceAll(command.Example, "\n  ", "\n"))
}

// A flagHelp is a flag as it is typed, and its meaning in Markdown.
type flagHelp struct{ syntax, meaning string }

func describeFlags(flags *pflag.FlagSet) (described []flagHelp) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		syntax := "--" + flag.Name
		switch {
		case value == "":
		case flag.NoOptDefVal != "":
			syntax += "[=" + value + "]"
		default:
			syntax += " " + value
		}
		if flag.Shorthand != "" {
			syntax = "-" + flag.Shorthand + ", " + syntax
		}
		switch flag.DefValue {
		case "", "false", "0", "0s", "[]":
		default:
			usage += " (default `" + flag.DefValue + "`)"
		}
		described = append(described, flagHelp{syntax, escape(usage)})
	})
	return described
}
