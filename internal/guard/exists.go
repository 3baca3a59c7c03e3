package guard

import (
	"fmt"
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

func alreadyExists() Rule {
	return Rule{Name: "already-exists", Title: "the plan creates a cluster or pool that exists", check: eachCluster(checkExisting)}
}

func checkExisting(p *plan, c *cluster) (findings []fixes.Finding) {
	findings = checkOwnName(c.Object)
	if takesNewID(c.Object) {
		findings = p.checkFree(c, c.Object, c.live.Presence, "adopt-cluster")
	}
	claimed := map[string]pool{}
	for _, pool := range c.pools {
		if pool.ID.Pool != "" && pool.remains() && !pool.isNew {
			claimed[pool.ID.Key()] = pool
		}
	}
	for _, pool := range c.pools {
		if pool.ID.Pool == "" || !pool.isNew {
			continue
		}
		owner, isTaken := claimed[pool.ID.Key()]
		_, presence := c.live.Pool(pool.ID.Pool)
		switch {
		case isTaken && (owner.isNew || presence != aks.Absent):
			findings = append(findings, fixes.Finding{
				Resource: pool.Address, Severity: fixes.Error,
				Summary: fmt.Sprintf("the plan creates %s, which already belongs to %s", title(pool.Object), owner.Address),
				Advice:  "Give one of them another name, or declare the pool only once.",
			})
		case pool.Inline || p.clusterLoss[c.ID.Key()] != nil:
		case !takesNewID(pool.Object):
			findings = append(findings, checkOwnName(pool.Object)...)
		case presence != aks.Unknown || !creates(c.Object):
			findings = append(findings, p.checkFree(c, pool.Object, presence, "adopt-pool")...)
		}
		claimed[pool.ID.Key()] = pool
	}
	return findings
}

// checkOwnName refuses a replacement that is created while its predecessor still holds the name.
func checkOwnName(o aks.Object) []fixes.Finding {
	if !creates(o) || !o.Step.CreatesFirst {
		return nil
	}
	isUnknown := func(key string) bool { return o.Step.After.Get(key).IsOpaque() }
	mayMove := slices.ContainsFunc([]string{"name", "resource_group_name", "kubernetes_cluster_id", "parent_id"}, isUnknown)
	if old, _ := aks.ParseID(o.Step.ID); mayMove || !old.Is(o.ID) {
		return nil
	}
	return []fixes.Finding{{
		Resource: o.Address, Severity: fixes.Error,
		Summary: fmt.Sprintf("the plan creates %s before it deletes the one that has that name", title(o)),
		Advice:  "With create_before_destroy, its own or a dependant's, the replacement needs another name.",
	}}
}

// remains reports whether a declaration or entry stands for a pool that the plan leaves in Azure.
func (p pool) remains() bool {
	if p.Inline {
		return !action(p.Object).Destroys() && p.staysInline() && (p.Outputs.Exists() || p.Step == nil)
	}
	return !ownsNothing(p.Object) && action(p.Object) != state.Delete
}

// takesNewID reports whether a step creates something under an id that it does not free first.
func takesNewID(o aks.Object) bool {
	if !creates(o) {
		return false
	}
	old, existed := aks.ParseID(o.Step.ID)
	return o.Step.Action == state.Create || existed && o.Known() && !old.Is(o.ID)
}

func (p *plan) checkFree(c *cluster, o aks.Object, presence aks.Presence, adopt string) []fixes.Finding {
	finding := fixes.Finding{
		Resource: o.Address, Severity: fixes.Error, Cure: fixes.CureState, Next: p.fixCommand(adopt),
		Summary: fmt.Sprintf("the plan creates %s, which already exists in Azure", title(o)),
		Advice:  "Adopt it into the state, or give the new one another name.",
	}
	holder := p.deleted[o.ID.Key()]
	isInterrupted := slices.ContainsFunc(c.pending, func(op aks.Operation) bool { return op.Kind == "creating" && op.Address.Name == o.Address.Name })
	switch {
	case presence == aks.Absent, holder != nil && p.Preview.Engine == state.Terraform:
		return nil
	case holder != nil:
		finding.Evidence = []string{fmt.Sprintf("%s holds it, and Pulumi deletes that only after its creations", holder.step.Address)}
		finding.Advice, finding.Next = "Move the entry to its new name instead.", p.fixCommand("follow-rename")
	case presence == aks.Present:
		if live, _ := p.Live.Lookup(o.ID); live.Failed() {
			finding.Evidence = []string{"its last operation failed, so check it before adopting it"}
		}
	case o.IsPool && c.Outputs.InlineNamed(o.ID.Pool).Exists():
		finding.Summary = fmt.Sprintf("the plan creates %s, which the cluster had when it was last read", title(o))
		finding.Evidence = []string{c.unseen()}
		if !c.Inputs.InlineNamed(o.ID.Pool).Exists() { // outputs alone outlive a pool that Pulumi deleted
			finding.Severity = fixes.Warning
		}
	case isInterrupted:
		finding.Severity, finding.Evidence, finding.Advice = fixes.Warning, []string{c.unseen()}, ""
		finding.Summary = fmt.Sprintf("the plan creates %s, whose earlier creation was interrupted and may have succeeded", title(o))
		finding.Next = p.fixCommand("resolve-pending-operations")
	default:
		finding = fixes.Finding{
			Resource: o.Address, Severity: fixes.Note, Cure: fixes.CureState, Evidence: []string{c.unseen()},
			Summary: fmt.Sprintf("not checked: whether %s already exists", title(o)),
		}
	}
	return []fixes.Finding{finding}
}
