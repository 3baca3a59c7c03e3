package fixes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/azcli"
	"github.com/statemend/statemend/state"
)

func alignVersions() Fix {
	return Fix{
		Name:  "align-versions",
		Title: "Put the upgrades of control plane and pools in an order that AKS accepts",
		Phase: Advise,
		Doc: Doc{
			Symptom: "An upgrade fails with `NodePoolMcVersionIncompatible` or \"Orchestrator Version is not available\", or a plan " +
				"wants to take a cluster or pool back to an older version.",
			Cause: "A pool may never be newer than the control plane, nor more than three minor versions older (two before 1.28), and " +
				"nothing can be downgraded. Programs break this by ignoring the control plane's version, by setting it through azapi " +
				"after the pools, by forgetting a pool, or by staying behind an automatic upgrade.",
			Writes: "Nothing in the state, where versions only mirror Azure. It gives the steps in order, and the program's change for the first.",
			Refuses: "It waits while the cluster is in the middle of an operation. It does not know which versions a region offers: " +
				"`az aks get-upgrades` does.",
		},
		Signatures: []Signature{
			{
				Pattern: `NodePoolMcVersionIncompatible|Orchestrator Version .{1,16} is not available for Node Pool`,
				Cause:   "A pool would be newer than the control plane, or too far behind it.",
				Cure:    CureProgram,
			},
			{
				Pattern: `NotAllAgentPoolOrchestratorVersionSpecifiedAndUnchanged`,
				Cause:   "One request changed the versions of the control plane and of only some pools.",
				Cure:    CureProgram,
			},
			{
				Pattern: `downgrad\w+.{0,80}(kubernetes|version).{0,80}not (allowed|supported)|(kubernetes|version).{0,80}downgrad\w+.{0,40}not (allowed|supported)`,
				Cause:   "The program asks for an older version than Azure runs.",
				Cure:    CureProgram,
			},
		},
		Run: func(p Pass) ([]Finding, error) {
			var findings []Finding
			for _, cluster := range p.Clusters {
				for _, finding := range p.misalignedVersions(cluster) {
					findings = append(findings, p.waitIfBusy(finding, cluster.ID))
				}
			}
			return findings, nil
		},
	}
}

func (p Pass) misalignedVersions(cluster *aks.Cluster) []Finding {
	plane := p.controlPlaneOf(cluster)
	if plane.running.Major == 0 || plane.plans(state.Replace, state.Delete) {
		return nil
	}
	findings := p.leftBehind(plane.versioned)
	if plane.azapi != nil {
		findings = append(findings, p.leftBehind(*plane.azapi)...)
	}
	var ahead, lagging []versioned
	target := plane.setter().next()
	for _, pool := range p.versionedPools(cluster) {
		findings = append(findings, p.leftBehind(pool)...)
		// A lagging pool rises only after the control plane has, which is too late.
		switch behind := target.Minor - pool.running.Minor; {
		case pool.next().Compare(plane.upgradedFor(pool)) > 0:
			ahead = append(ahead, pool)
		case pool.running.Major != 0 && behind > target.MaxLag() && (plane.setter().rises() || !pool.rises()):
			lagging = append(lagging, pool)
		}
	}
	if len(ahead) > 0 {
		findings = append(findings, p.poolsAhead(plane, ahead))
	}
	if len(lagging) > 0 {
		findings = append(findings, p.poolsLagging(plane, lagging))
	}
	return findings
}

// versionedPools has the stack's pools, and then Azure's others, which hold an upgrade up just the same.
func (p Pass) versionedPools(cluster *aks.Cluster) []versioned {
	var pools []versioned
	seen := map[string]bool{}
	for _, pool := range p.poolOutlooks(cluster) {
		if seen[pool.ID.Key()] = true; !pool.leaving() && (pool.presence != aks.Absent || pool.plans(state.Create)) {
			pools = append(pools, versionsOf(pool))
		}
	}
	for _, live := range p.Live.Of(cluster.ID).Pools {
		if id := cluster.ID.WithPool(live.Text(aks.Name)); !seen[id.Key()] && aks.ManagedBy(live) == "" {
			pools = append(pools, versionsOf(p.outlookOf(aks.Object{ID: id, IsPool: true})))
		}
	}
	return pools
}

// leftBehind finds a program that names an older version than Azure runs.
func (p Pass) leftBehind(v versioned) []Finding {
	subject, fails := "the program asks for", v.sends(v.field)
	if !v.Declared().Exists() {
		subject = "the state records"
		v.declared, _ = aks.ParseVersion(v.Outputs.Text(v.field))
	}
	// azurerm's plan repeats the refreshed value for an argument that is ignored or left out.
	settled := v.Provider != aks.Native && !fails && (v.IgnoresField(v.field) || v.Provider == aks.AzureRM && v.Step != nil)
	if v.declared.Major == 0 || v.declared.Compare(v.running) >= 0 || settled || v.plans(state.Create, state.Replace) {
		return nil
	}
	finding := Finding{
		Resource: v.Address, Severity: Note, Cure: CureProgram, Next: p.afterEdits(),
		Summary:  fmt.Sprintf("%s was upgraded to %s outside the program; a run that asks for %s will fail", v.ID.Describe(), v.running, v.declared),
		Evidence: []string{fmt.Sprintf("%s %s", subject, v.declared), fmt.Sprintf("%s %s", v.source, v.running)},
		Edits:    []ProgramEdit{v.pin(v.running)},
	}
	if fails {
		finding.Severity = Error
		finding.Summary = fmt.Sprintf("the next run takes %s back from %s to %s, which AKS refuses", v.ID.Describe(), v.running, v.declared)
	}
	finding.Advice = editsInWords(finding.Edits) + "\nIf an upgrade channel owns the version, remove it from the program instead."
	if v.Provider == aks.Native && v.IgnoresField(v.field) {
		finding.Edits, finding.Next = nil, "pulumi refresh"
		finding.Advice = "The program ignores the version, so Pulumi sends the stored one. A refresh brings that up to date."
	}
	return []Finding{finding}
}

func (p Pass) poolsAhead(plane controlPlane, pools []versioned) Finding {
	first, goal := pools[0], pools[0].next()
	finding := Finding{
		Resource: first.Address, Severity: Warning, Cure: CureProgram, Next: p.afterEdits(),
		Evidence: []string{fmt.Sprintf("%s the control plane at %s", plane.source, plane.running)},
	}
	for _, pool := range pools {
		if pool.next().Compare(goal) > 0 {
			goal = pool.next()
		}
		if pool.rises() {
			finding.Severity = Error
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("the program asks for %s at %s", pool.ID.Describe(), pool.declared))
		} else {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s %s at %s", pool.source, pool.ID.Describe(), pool.running))
		}
	}
	if first.Address.Name == "" {
		finding.Resource = plane.Address
	}
	finding.Summary = fmt.Sprintf("%s would be at %s, ahead of the control plane at %s", poolsInWords(pools), goal, plane.upgradedFor(first))
	if plane.Address.Name == "" && plane.azapi == nil {
		finding.Cure, finding.Next = CureAzure, controlPlaneUpgrade(plane.ID, minorAfter(plane.running, goal))
		finding.Advice = "This stack does not own the cluster. Upgrade the control plane first, one minor version at a time, where it is declared or with the command below."
		return finding
	}
	steps := upgradeSteps{run: p.updateCommand()}
	for at := plane.running; at.Compare(goal) < 0; {
		to := minorAfter(at, goal)
		raise := plane.raise(to)
		if len(steps.texts) > 0 {
			raise = []ProgramEdit{plane.setter().declare(plane.field, state.ValueOf(to.String()))}
		}
		if plane.azapi != nil {
			steps.add(fmt.Sprintf("Upgrade the control plane alone to %s: azapi sets its version only after the cluster's own resource has run.", to),
				slices.Concat(raise, holdPools(pools, at)))
			steps.add(fmt.Sprintf("Upgrade the pools to %s.", to), raisePools(pools, to, true))
		} else {
			steps.add(fmt.Sprintf("Upgrade the control plane to %s; the pools follow in the same run.", to),
				slices.Concat(raise, raisePools(pools, to, len(steps.texts) > 0)))
		}
		at = to
	}
	finding.Edits, finding.Advice = steps.first, steps.String()
	return finding
}

// minorAfter is the next stop on the way to goal, since AKS skips no minor version.
func minorAfter(at, goal aks.Version) aks.Version {
	if goal.Major == at.Major && goal.Minor > at.Minor+1 {
		return aks.Version{Major: at.Major, Minor: at.Minor + 1, Patch: -1}
	}
	return goal
}

// raise is the edits that make a run take the control plane to a version.
func (c controlPlane) raise(to aks.Version) []ProgramEdit {
	setter := c.setter()
	expression := setter.expression(setter.field)
	written, isConstant := aks.ParseVersion(expression.Get("constant_value").Text())
	var edits []ProgramEdit
	if !isConstant {
		written = setter.declared
	}
	if written.Major == 0 || written.Compare(to) != 0 {
		edits = append(edits, setter.declare(setter.field, state.ValueOf(to.String())))
	}
	// A plan does not export ignore_changes. Its trace is a constant that the plan does not follow; an expression hides even that.
	mayIgnore := isConstant && written != setter.declared || expression.Get("references").Exists() && !setter.rises()
	if setter.IgnoresField(setter.field) || c.azapi == nil && mayIgnore {
		edits = append(edits, ProgramEdit{Kind: EditUnignore, Resource: setter.Address.Name, Path: setter.argument(setter.field)})
	}
	return edits
}

func holdPools(pools []versioned, at aks.Version) []ProgramEdit {
	var edits []ProgramEdit
	for _, pool := range pools {
		if pool.rises() {
			edits = append(edits, pool.pin(at))
		}
	}
	return edits
}

// raisePools takes each pool to a version, or to its own if that is lower. Unless
// an earlier step held them back, those that ask for just that need no edit.
func raisePools(pools []versioned, to aks.Version, heldBack bool) []ProgramEdit {
	var edits []ProgramEdit
	for _, pool := range pools {
		if pool.rises() && pool.declared.Compare(to) > 0 {
			edits = append(edits, pool.pin(to))
		} else if pool.rises() && heldBack {
			edits = append(edits, pool.pin(pool.declared))
		}
	}
	return edits
}

func (p Pass) poolsLagging(plane controlPlane, pools []versioned) Finding {
	setter := plane.setter()
	target := setter.next()
	finding := Finding{
		Resource: plane.Address, Severity: Note, Cure: CureProgram, Next: p.afterEdits(),
		Summary:  fmt.Sprintf("%s would trail the control plane at %s by more than %d minor versions", poolsInWords(pools), target, target.MaxLag()),
		Evidence: []string{fmt.Sprintf("%s the control plane at %s", plane.source, plane.running)},
	}
	var edits []ProgramEdit
	var commands []string
	if setter.rises() {
		finding.Severity, edits = Error, []ProgramEdit{setter.pin(plane.running)}
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("the program takes it to %s", target))
	}
	for _, pool := range pools {
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s %s at %s", pool.source, pool.ID.Describe(), pool.running))
		if pool.Address.Name == "" {
			commands = append(commands, azcli.Pool("upgrade", pool.ID, "--kubernetes-version", plane.running.String()))
			continue
		}
		if edits = append(edits, pool.pin(plane.running)); finding.Resource.Name == "" {
			finding.Resource = pool.Address
		}
	}
	steps := upgradeSteps{run: p.updateCommand()}
	if len(commands) > 0 {
		steps.texts = []string{"Upgrade the pools that this stack does not own:\n    " + strings.Join(commands, "\n    ")}
	}
	if len(commands) == len(pools) {
		finding.Cure, finding.Next = CureAzure, commands[0]
	} else {
		steps.add(fmt.Sprintf("Upgrade the pools to %s, and leave the control plane there.", plane.running), edits)
		finding.Edits = edits
	}
	if setter.rises() {
		steps.add(fmt.Sprintf("Upgrade the control plane to %s.", target), []ProgramEdit{setter.pin(target)})
	}
	finding.Advice = steps.String()
	return finding
}

// upgradeSteps are runs of the engine, each after its own edits.
type upgradeSteps struct {
	run   string
	texts []string
	first []ProgramEdit
}

func (s *upgradeSteps) add(what string, edits []ProgramEdit) {
	if len(s.texts) == 0 {
		s.first = edits
	}
	if len(edits) > 0 {
		what += "\n" + editsInWords(edits)
	}
	s.texts = append(s.texts, what+"\nThen run "+s.run+".")
}

func (s *upgradeSteps) String() string {
	if len(s.texts) == 1 {
		return s.texts[0]
	}
	numbered := make([]string, len(s.texts))
	for i, text := range s.texts {
		numbered[i] = fmt.Sprintf("Step %d. %s", i+1, text)
	}
	return strings.Join(numbered, "\n")
}

func poolsInWords(pools []versioned) string {
	if len(pools) == 1 {
		return pools[0].ID.Describe()
	}
	names := make([]string, len(pools))
	for i, pool := range pools {
		names[i] = pool.ID.Pool
	}
	return "pools " + inWords(names)
}

func controlPlaneUpgrade(id aks.ID, to aks.Version) string {
	return azcli.Cluster("upgrade", id, "--control-plane-only", "--kubernetes-version", to.String())
}
