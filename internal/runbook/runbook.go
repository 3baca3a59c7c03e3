// Package runbook repairs many stacks unattended: it reads a runbook, plans a
// patch for each target, and applies those patches now or after a review.
package runbook

// A Runbook names targets, and what may be done to them.
type Runbook struct {
	// Name is the runbook's file, for messages and the journal.
	Name    string
	Targets []Target
	// Fixes are the only fixes that may change a state. Listing one vouches for it.
	Fixes  []string
	Limits Limits
}

// Limits bound a run. A nil one is not set.
type Limits struct {
	MaxRemoved *int // resources, per target
	MaxChanged *int // targets, per run
	// RequireRehearsal is by default true for a target that has a program.
	RequireRehearsal *bool
	// RunProgram lets a diagnosis run a target's program.
	RunProgram bool
}

// A Target is one state. Its paths are relative to the current directory.
type Target struct {
	// Name is the same in every checkout. It decides the shard and the patch's file.
	Name string

	State, Dir, Engine, Stack, Workspace string

	VarFiles []string // relative to Dir
	Preview  string
	Live     []string
	// Args are the fixes' options, by name. A switch that is on has the value "true".
	Args map[string][]string

	problem error  // why there is nothing to read
	skip    string // why a pattern's match is no stack
}
