package fixes

import (
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// An outlook is a cluster or pool as the next run will meet it, from whatever
// evidence there is. The fixes that advise on the program work from it.
type outlook struct {
	aks.Object
	// baseline is what the engine compares the program with.
	baseline aks.Props
	// actual is the freshest word on what Azure has, and source says whose it is.
	actual   aks.Props
	source   string
	presence aks.Presence
}

func (p Pass) outlookOf(o aks.Object) outlook {
	v := outlook{Object: o, baseline: o.Outputs, actual: o.Outputs, source: "the state records"}
	switch {
	case o.Provider == aks.Native:
		v.baseline = o.Inputs
	case o.Provider == aks.AzureRM && o.Step != nil && o.Step.Action != state.Create:
		refreshed := aks.Props{Value: o.Step.Outputs, Provider: o.Provider}
		if o.Inline {
			refreshed = refreshed.InlineNamed(o.ID.Pool)
		}
		v.baseline, v.actual, v.source = refreshed, refreshed, "the plan's refresh found"
	}
	live, presence := p.Live.Lookup(o.ID)
	if v.presence = presence; live.Exists() || presence == aks.Absent {
		v.actual, v.source = live.Props, "Azure has"
	}
	return v
}

// poolOutlooks covers a cluster's pools: inline, in the state, and about to be created.
func (p Pass) poolOutlooks(cluster *aks.Cluster) []outlook {
	var pools []outlook
	for _, pool := range cluster.AllPools() {
		pools = append(pools, p.outlookOf(pool))
	}
	for _, pool := range cluster.Planned {
		if _, owned := cluster.Owner(pool.ID.Pool); pool.IsPool && !owned && pool.Wanted.Exists() {
			pools = append(pools, p.outlookOf(pool))
		}
	}
	return pools
}

func (v outlook) plans(actions ...state.Action) bool {
	return v.Step != nil && slices.Contains(actions, v.Step.Action)
}

// leaving reports whether the program has given the resource up.
func (v outlook) leaving() bool { return v.Step != nil && !v.Wanted.Exists() }

// sends reports whether the next run asks Azure for the declared value of a
// field. azure-native sends every input as soon as one differs. The step's
// action alone does not tell, since an earlier fix may have changed the inputs.
func (v outlook) sends(field aks.Field) bool {
	declared := v.Declared()
	switch {
	case v.Provider == aks.Native && v.Inline:
		return v.Step != nil && v.Resource != nil && v.Wanted.Exists() && !v.Step.After.Equal(v.Resource.Inputs()) && !v.plans(state.Same)
	case v.Provider == aks.Native:
		return v.Wanted.Exists() && !v.plans(state.Same) && !v.Wanted.Value.Equal(v.Inputs.Value)
	case v.Provider == aks.AzAPI: // It too sends the whole body.
		return v.plans(state.Update, state.Replace)
	case v.plans(state.Same) || v.IgnoresField(field) || declared.Get(field).IsOpaque():
		return false
	}
	return declared.Exists() && !declared.Get(field).Equal(v.baseline.Get(field))
}

// argument is where the program declares a field, or would.
func (v outlook) argument(field aks.Field) state.Path {
	if v.Wanted.Exists() {
		return v.Wanted.PathTo(field)
	}
	stored := v.Inputs
	if !stored.Exists() {
		stored = v.Outputs
	}
	// A stored path starts with inputs, outputs or attributes, and azapi's wraps the body in a value.
	path := stored.PathTo(field)
	return slices.DeleteFunc(path[min(1, len(path)-1):], func(s state.Segment) bool { return s.Key() == "value" })
}

// expression is what a Terraform configuration has for a field: its constant_value or references.
func (v outlook) expression(field aks.Field) state.Value {
	if v.Step == nil {
		return state.Value{}
	}
	return v.Step.Config.At(v.argument(field))
}

// declare is the edit that gives a field this value or, if it is absent, removes it.
func (v outlook) declare(field aks.Field, value state.Value) ProgramEdit {
	return ProgramEdit{Resource: v.Address.Name, Path: v.argument(field), Value: value}
}

// updateCommand is the engine's command that carries the program out.
func (p Pass) updateCommand() string {
	if p.Doc.Engine() == state.Pulumi {
		return "pulumi up"
	}
	return p.Binary + " apply"
}

// afterEdits is the next command for a finding that only a change of the program cures.
func (p Pass) afterEdits() string {
	if p.Doc.Engine() == state.Pulumi {
		return "pulumi preview"
	}
	return p.Command(append([]string{"plan", "--fix", p.fix}, p.programDiffFlags()...)...)
}

// programDiffFlags ask plan for the diff of a Terraform configuration, which a state file alone does not locate.
func (p Pass) programDiffFlags() []string {
	if slices.Contains(p.Flags, "--state") && !slices.Contains(p.Flags, "--dir") {
		return []string{"--dir", ".", "--program-diff", "program.diff"}
	}
	return []string{"--program-diff", "program.diff"}
}
