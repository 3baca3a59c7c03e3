//go:build docgen

package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

// writeReleaseFiles writes what .goreleaser.yaml packs beside the binary.
func writeReleaseFiles(root *cobra.Command) error {
	const man, completions = "build/man", "build/completions"
	for _, dir := range []string{man, completions} {
		if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
			return err
		}
	}
	return errors.Join(
		writeManPages(root, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "statemend.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_statemend")),
		root.GenFishCompletionFile(filepath.Join(completions, "statemend.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "statemend.ps1")))
}
