// Command statemend repairs stuck Pulumi and Terraform stacks.
package main

import (
	"os"

	"github.com/statemend/statemend/cmd"
)

func main() { os.Exit(cmd.Main()) }
