package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/reconcile"
)

// sharedFlags are accepted by every command, so that a script can pass one set throughout.
type sharedFlags struct {
	target          reconcile.Target
	previewFile     string
	liveFiles       []string
	offline         bool
	cloud           string
	managedIdentity bool
	format, colour  string
}

func (a *app) addSharedFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&a.target.State, "state", "", "the state is this `FILE`; apply and undo rewrite it in place")
	flags.StringVar(&a.target.Dir, "dir", "", "the Pulumi project or Terraform `DIR`; beside --state it supplies only the program")
	flags.StringVar(&a.target.Stack, "stack", "", "the Pulumi stack's `NAME`")
	flags.StringVar(&a.target.Workspace, "workspace", "", "the Terraform or OpenTofu workspace's `NAME`")
	flags.StringVar(&a.target.Engine, "engine", "", "the `ENGINE`: pulumi, terraform or tofu")
	flags.StringVar(&a.previewFile, "preview", "", "what the program wants: a `FILE` from pulumi preview --json, or terraform show -json of a plan")
	flags.StringArrayVar(&a.liveFiles, "live", nil, "instead of Azure, a `FILE` with a snapshot, ARM bodies or az output (repeatable)")
	flags.BoolVar(&a.offline, "offline", false, "read no Azure and run no program; only the findings that need neither")
	flags.StringVar(&a.cloud, "cloud", "", "the Azure `CLOUD`: public, usgovernment or china")
	flags.BoolVar(&a.managedIdentity, "managed-identity", false, "sign in to Azure with this machine's managed identity")
	flags.StringVar(&a.format, "format", "text", "the `FORMAT` of results: text, json or markdown")
	flags.StringVar(&a.colour, "color", "auto", "`WHEN` to use colour: auto, always or never")
	a.addEngineFlags(flags)
	for name, values := range flagChoices() {
		_ = root.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	}
}

func flagChoices() map[string][]string {
	return map[string][]string{
		"format": {"text", "json", "markdown"},
		"color":  {"auto", "always", "never"},
		"engine": {"pulumi", "terraform", "tofu"},
	}
}

func (a *app) checkFlags() error {
	for _, given := range [][2]string{{"format", a.format}, {"color", a.colour}, {"engine", a.target.Engine}} {
		name, value := given[0], given[1]
		if choices := flagChoices()[name]; !slices.Contains(choices, value) && (value != "" || name != "engine") {
			return fmt.Errorf("--%s is one of %s, not %q", name, strings.Join(choices, ", "), value)
		}
	}
	if a.offline && len(a.liveFiles) > 0 {
		return errors.New("--offline and --live contradict each other; --live alone reads no Azure")
	}
	return nil
}

// targetWords select the same state again, in a printed command.
func (a *app) targetWords() []string {
	t := a.target
	return append(flagWords("--state", t.State, "--dir", t.Dir, "--engine", t.Engine, "--stack", t.Stack, "--workspace", t.Workspace), a.engineWords()...)
}

// azureWords are targetWords with the flags that stand for Azure.
func (a *app) azureWords() []string {
	words := append(a.targetWords(), flagWords("--cloud", a.cloud)...)
	for _, file := range a.liveFiles {
		words = append(words, "--live", file)
	}
	if a.offline {
		words = append(words, "--offline")
	}
	if a.managedIdentity {
		words = append(words, "--managed-identity")
	}
	return words
}

// evidenceWords are azureWords with the preview.
func (a *app) evidenceWords() []string {
	return append(a.azureWords(), flagWords("--preview", a.previewFile)...)
}

// flagWords takes pairs of a flag and its value, and leaves out those without a value.
func flagWords(pairs ...string) []string {
	var words []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			words = append(words, pair...)
		}
	}
	return words
}

// commandLine is a statemend command with flags after its own words.
func commandLine(flags []string, words ...string) string {
	return shell.Join(slices.Concat([]string{"statemend"}, words, flags)...)
}
