//go:build docgen

package cmd

import "github.com/spf13/cobra"

// Tree returns the commands, for internal/docgen to describe. The build tag
// keeps it, and so cobra, out of this package's API.
func Tree() *cobra.Command { return new(app).rootCommand() }
