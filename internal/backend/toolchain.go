package backend

import (
	"slices"
	"strings"

	"github.com/statemend/statemend/internal/backend/pulumi"
	"github.com/statemend/statemend/internal/backend/terraform"
	"github.com/statemend/statemend/state"
)

// Toolchain names the command that a state's user runs and, for the Pulumi
// project in dir, its runtime. engine is --engine; it and dir may be empty.
func Toolchain(dir, engine string, doc *state.Document) (binary, runtime string) {
	if doc.Engine() == state.Pulumi {
		if dir != "" {
			runtime = pulumi.Runtime(dir)
		}
		return "pulumi", runtime
	}
	isTofus := func(r *state.Resource) bool { return strings.Contains(r.Provider, ".opentofu.org/") }
	if engine == "tofu" || engine == "" && (dir != "" && terraform.NeedsOpenTofu(dir) || slices.ContainsFunc(doc.Resources(), isTofus)) {
		return "tofu", ""
	}
	return "terraform", ""
}
