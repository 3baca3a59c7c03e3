package cmd

import (
	"github.com/spf13/pflag"

	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/internal/backend/terraform"
)

// addEngineFlags adds the shared flags that say how to run an engine.
func (a *app) addEngineFlags(flags *pflag.FlagSet) {
	t := &a.target
	flags.StringArrayVar(&t.VarFiles, "var-file", nil, "a Terraform variable `FILE`, relative to the directory (repeatable)")
	flags.DurationVar(&t.Timeout, "program-timeout", backend.DefaultTimeout, "stop the engine's plan or preview after this `DURATION`")
	flags.BoolVar(&t.ClearBackup, "clear-backup", false, "keep the backup of an encrypted OpenTofu state unencrypted")
	flags.StringVar(&t.FetchTerraform, "fetch-terraform", "", "download, verify and use the Terraform that wrote the state, or this `VERSION`")
	flags.Lookup("fetch-terraform").NoOptDefVal = terraform.WriterVersion
}

// engineWords run the engine in the same way again, in a printed command.
func (a *app) engineWords() []string {
	var words []string
	for _, file := range a.target.VarFiles {
		words = append(words, "--var-file", file)
	}
	if version := a.target.FetchTerraform; version != "" {
		words = append(words, "--fetch-terraform="+version)
	}
	return words
}
