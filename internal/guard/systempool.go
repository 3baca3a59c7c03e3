package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

func unfitSystemPool() Rule {
	return Rule{
		Name: "unfit-system-pool", Title: "a system pool is spot, Windows or too small", check: eachPool(checkSystemPool),
		Signatures: []fixes.Signature{
			{Pattern: `SystemPoolSkuTooLow|SystemPoolHasRestrictedSKU|System node pool must use VM sku`, Cure: fixes.CureProgram,
				Cause: "The system pool's VM size is too small: it needs 2 cores and 4 GB. If this was a replacement, the old cluster is already gone."},
			{Pattern: `spot .{0,60}(cannot|can't|not) be .{0,20}system|system .{0,40}(cannot|can't|not) .{0,20}spot`, Cure: fixes.CureProgram,
				Cause: "A system pool cannot be a spot pool."},
			{Pattern: `agentPoolProfile\.(min)?count was 0`, Cure: fixes.CureProgram, Cause: "A system pool needs at least one node."},
		},
	}
}

func noSystemPool() Rule {
	return Rule{
		Name: "no-system-pool", Title: "a cluster is left without a system pool", check: eachCluster(checkSystemPoolLeft),
		Signatures: []fixes.Signature{{
			Pattern: `MustDefineAtLeastOneSystemPool|Must define at least one system pool`, Cure: fixes.CureProgram,
			Cause: "The cluster would have no pool whose mode is System.",
		}},
	}
}

// tooSmall has the sizes known to lack 2 cores or 4 GB. Any other passes, since Azure adds sizes all the time.
var tooSmall = regexp.MustCompile(`(?i)^(standard|basic)_(a[012]|a1_v2|b1(ls|m?s)|b2[ap]?ts_v2|ds?1(_v2)?|f1s?|f1a[lmd]*s_v7|dc1d?s_v[23])$`)

func checkSystemPool(_ *plan, _ *cluster, pool pool) (findings []fixes.Finding) {
	if !pool.willBeSystem() {
		return nil
	}
	refuse := func(field aks.Field, holds bool, fault, advice string) {
		if !sets(pool.Object, field) && (pool.isDefault() || !sets(pool.Object, aks.Mode)) {
			return
		}
		findings = append(findings, unknown(pool.Object, field, "whether it suits a system pool")...)
		if holds {
			findings = append(findings, fixes.Finding{
				Resource: pool.Address, Severity: fixes.Error, Summary: title(pool.Object) + " would be a system pool " + fault, Advice: advice,
			})
		}
	}
	size := pool.after(aks.VMSize).Text()
	refuse(aks.VMSize, tooSmall.MatchString(size), "of size "+size+", below the 2 cores and 4 GB that AKS demands",
		"Choose a larger size, such as Standard_D4s_v5.")
	floor := aks.Count
	if pool.after(aks.AutoScaling).Bool() {
		floor = aks.MinCount
	}
	if nodes, isKnown := pool.Wanted.Get(floor).Int(); isKnown {
		refuse(floor, nodes == 0, "with a "+pool.Wanted.Key(floor)+" of 0, but AKS demands at least one node",
			"Give it at least one node, or set its mode to User.")
	}
	refuse(aks.Priority, is(pool.after(aks.Priority), "Spot"), "on spot VMs, which AKS does not allow",
		"Make it a regular pool, or set its mode to User.")
	refuse(aks.OSType, is(pool.after(aks.OSType), "Windows"), "on Windows, which AKS does not allow",
		"Make it a Linux pool, or set its mode to User.")
	return findings
}

func checkSystemPoolLeft(p *plan, c *cluster) []fixes.Finding {
	const advice = "Create another system pool in one run, and change this one in the next."
	if creates(c.Object) {
		return c.checkFirstSystemPool()
	}
	leaving := slices.DeleteFunc(slices.Clone(c.pools), func(pool pool) bool { return !c.losesSystemRole(pool) })
	if len(leaving) == 0 || p.clusterLoss[c.ID.Key()] != nil || c.keepsSystemPool(leaving) {
		return nil
	}
	last := leaving[len(leaving)-1]
	finding := fixes.Finding{
		Resource: last.Address, Severity: fixes.Error, Advice: advice,
		Summary: fmt.Sprintf("%s would be left without a system pool: %s is its last", title(c.Object), title(last.Object)),
	}
	if !c.live.AllPools {
		finding.Evidence = []string{c.unseen()}
		if !c.Outputs.Exists() || p.Doc == nil && !p.Preview.ListsUnchanged && !last.Inline {
			finding.Severity, finding.Advice = fixes.Note, ""
			finding.Summary = fmt.Sprintf("not checked: whether %s has a system pool besides %s", title(c.Object), title(last.Object))
		}
	}
	return []fixes.Finding{finding}
}

// checkFirstSystemPool looks at a new cluster's inline pools, since it is created with those alone.
func (c *cluster) checkFirstSystemPool() []fixes.Finding {
	isAutomatic := is(c.Step.After.Get("sku", "name"), "Automatic") || is(c.Step.After.Get("body", "sku", "name"), "Automatic")
	if notes := unknownList(c.Object); notes != nil {
		return notes
	}
	maySystem := func(pool pool) bool {
		return pool.Inline && pool.isNew && (pool.willBeSystem() || pool.Wanted.Get(aks.Mode).IsOpaque())
	}
	if c.Provider.WrapsAzureRM() || isAutomatic || slices.ContainsFunc(c.pools, maySystem) {
		return nil
	}
	return []fixes.Finding{{
		Resource: c.Address, Severity: fixes.Error, Summary: title(c.Object) + " would be created without a system pool",
		Advice: "Give it an inline pool whose mode is System.",
	}}
}

// losesSystemRole reports whether a system pool stops being one, if only while it is replaced.
func (c *cluster) losesSystemRole(p pool) bool {
	switch {
	case p.Step == nil || p.isDefault() || !is(p.before(aks.Mode), "System"):
		return false
	case p.Inline && !p.staysInline():
		isOwned := slices.ContainsFunc(c.pools, func(other pool) bool { return !other.Inline && other.ID.Is(p.ID) })
		return updates(c.Object) && len(c.Wanted.Inline()) > 0 && !isOwned
	case updates(p.Object):
		return is(p.Wanted.Get(aks.Mode), "User")
	case p.Step.Action == state.Replace && p.willBeSystem():
		old, _ := aks.ParseID(p.Step.ID)
		return old.Is(p.ID) // under another name, its successor can come first
	}
	return p.Step.Action.Destroys() && !ownsNothing(p.Object)
}

func (c *cluster) keepsSystemPool(leaving []pool) bool {
	isLeaving := func(name string) bool {
		return slices.ContainsFunc(leaving, func(pool pool) bool { return strings.EqualFold(pool.ID.Pool, name) })
	}
	for _, pool := range c.pools {
		_, presence := c.live.Pool(pool.ID.Pool)
		if !isLeaving(pool.ID.Pool) && (pool.willBeSystem() || pool.Wanted.Get(aks.Mode).IsOpaque()) && (presence != aks.Absent || pool.isNew) {
			return true
		}
	}
	undeclared := c.Outputs.Inline()
	if c.live.AllPools {
		undeclared = nil
	}
	for _, live := range c.live.Pools {
		undeclared = append(undeclared, live.Props)
	}
	return slices.ContainsFunc(undeclared, func(props aks.Props) bool {
		return (props.Is(aks.Mode, "System") || props.Is(aks.Mode, "ManagedSystem")) && !isLeaving(props.Text(aks.Name))
	})
}
