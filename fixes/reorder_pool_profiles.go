package fixes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

func reorderPoolProfiles() Fix {
	return Fix{
		Name:  "reorder-pool-profiles",
		Title: "Restore the program's order of agentPoolProfiles, without what refresh leaked",
		Phase: Reorder,
		Doc: Doc{
			Symptom: "After a refresh, the preview shows `~agentPoolProfiles` with one pool's values in another's place, or replaces the whole cluster.",
			Cause: "azure-native compares inline pools by position. Refresh rewrites the stored inputs in Azure's order, " +
				"and copies in the pools that are resources of their own and the defaults that Azure filled in.",
			Writes: "It puts `inputs.agentPoolProfiles` and `outputs.__inputs` in the program's order, removes the leaked pools and defaults, and restores the values that refresh mixed up. " +
				"A change that the program really asks for stays visible, and outputs stay as Azure has them. " +
				"The order comes from the preview, `--older-state` or `--pool-order`; the last says nothing of defaults.",
			Refuses: "Without one of those three, since refresh erased the program's order. " +
				"When the program lists a pool that Azure does not have, which no state can cure.",
		},
		Options: []Option{poolOrder(), olderState()},
		Signatures: []Signature{
			{`~agentPoolProfiles|agentPoolProfiles\[\d+\]\.\w+.{0,40}replace`, "The stored agentPoolProfiles differ from the program's, and are compared by position.", CureState},
		},
		Run: findDisorderedProfiles,
	}
}

func poolOrder() Option {
	return Option{Name: "pool-order", Value: "[CLUSTER=]POOL,POOL", Usage: "the program's inline pools, in its order"}
}

func olderState() Option {
	return Option{Name: "older-state", Value: "FILE", IsState: true, Usage: "a state from before the refresh, which has the program's inline pools"}
}

func findDisorderedProfiles(pass Pass) ([]Finding, error) {
	var findings []Finding
	var older []*aks.Cluster
	if doc := pass.Args.State(olderState()); doc != nil {
		older = aks.Clusters(doc, nil)
	}
	for _, cluster := range pass.Clusters {
		if cluster.Provider != aks.Native || cluster.Resource == nil || profileNames(cluster.Inputs) == nil || pass.Live.Of(cluster.ID).Presence == aks.Absent {
			continue
		}
		plan := profilePlan{cluster: cluster, live: pass.Live.Of(cluster.ID)}
		source := plan.learnOrder(pass, older)
		if source == "" {
			findings = append(findings, orderUnknown(pass, cluster)...)
		} else if finding, found := restoreProfiles(pass, plan, source); found {
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// profileNames is nil unless every inline pool's name can be read.
func profileNames(cluster aks.Props) []string {
	var names []string
	for _, pool := range cluster.Inline() {
		if names = append(names, pool.Text(aks.Name)); pool.Text(aks.Name) == "" {
			return nil
		}
	}
	return names
}

// learnOrder takes the program's list from the best evidence, and names that evidence.
func (p *profilePlan) learnOrder(pass Pass, older []*aks.Cluster) string {
	source := ""
	if i := slices.IndexFunc(older, func(c *aks.Cluster) bool { return c.ID.Is(p.cluster.ID) }); i >= 0 {
		p.declared, source = older[i].Inputs, "the older state"
	}
	// Where the list is ignored, a preview only echoes the stored one.
	if source == "" && !p.cluster.IgnoresWhole("agentPoolProfiles") {
		p.declared, source = p.cluster.Wanted, "the program"
	}
	if p.order = profileNames(p.declared); p.order == nil {
		p.declared, source = aks.Props{}, ""
	}
	for _, text := range pass.Args.All(poolOrder()) {
		name, list, isScoped := strings.Cut(text, "=")
		if !isScoped {
			name, list = p.cluster.ID.Cluster, text
		}
		order := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if strings.EqualFold(name, p.cluster.ID.Cluster) && len(order) > 0 && (isScoped || len(pass.Clusters) == 1) {
			p.order, source = order, poolOrder().Flag()
		}
	}
	return source
}

func restoreProfiles(pass Pass, plan profilePlan, source string) (Finding, bool) {
	cluster, stored := plan.cluster, profileNames(plan.cluster.Inputs)
	ops, leaked := plan.ops()
	finding := Finding{
		Resource: cluster.Address, Severity: Warning, Cure: CureState, Ops: ops,
		Summary: "the stored agentPoolProfiles of " + cluster.ID.Describe() + " are not the program's",
		Evidence: []string{
			"the state lists " + strings.Join(stored, ", "),
			source + " lists " + strings.Join(plan.order, ", "),
		},
		Advice: "This holds until a refresh next finds a pool changed. The lasting cure is to ignore changes to agentPoolProfiles, and to keep all other pools as resources of their own.",
	}
	if len(leaked) > 0 {
		finding.Evidence = append(finding.Evidence, "refresh leaked "+strings.Join(leaked, ", "))
	}
	if !plan.declared.Exists() {
		finding.Advice += "\nAn order alone does not tell leaked defaults from declared values, so check the next preview before you update."
	}
	if step := cluster.Step; step != nil && step.Action == state.Replace {
		finding.Severity, finding.Evidence = Error, append(finding.Evidence, "the next update would replace the cluster")
	} else if step != nil && step.Action == state.Same {
		finding.Severity = Note
	}
	if strangers := plan.strangers(); len(strangers) > 0 {
		finding.Cure = CureProgram
		finding.Blocked = fmt.Sprintf("%s lists %s, which the cluster does not have inline; the cluster API cannot add a pool, so declare it as a resource of its own",
			source, strings.Join(strangers, ", "))
		return finding, source != "the program" || len(signsOfRefresh(cluster)) > 0
	}
	return pass.RelyIfSeen(finding, cluster.ID), len(ops) > 0
}

// signsOfRefresh returns what no program would have put into the inline list.
func signsOfRefresh(cluster *aks.Cluster) []string {
	var signs []string
	names := profileNames(cluster.Inputs)
	for i, pool := range cluster.Inputs.Inline() {
		if slices.Index(names, names[i]) < i {
			signs = append(signs, "pool "+names[i]+" is listed twice")
		} else if owner, isOwned := cluster.Owner(names[i]); isOwned {
			signs = append(signs, "pool "+names[i]+" is listed, but is a resource of its own: "+owner.Address.Short())
		} else if j := slices.IndexFunc(namesIn(pool.Value), func(key string) bool { return aks.ReadOnly(key) && key != "powerState" }); j >= 0 {
			signs = append(signs, "pool "+names[i]+" has the read-only "+namesIn(pool.Value)[j])
		}
	}
	return signs
}

func orderUnknown(pass Pass, cluster *aks.Cluster) []Finding {
	finding := Finding{
		Resource: cluster.Address, Severity: Warning, Cure: CureState, Evidence: signsOfRefresh(cluster),
		Summary: "refresh has rewritten the stored agentPoolProfiles of " + cluster.ID.Describe(),
		Blocked: "only the program knows its own list; pass a --preview made with --show-sames, " + olderState().Flag() + " or " + poolOrder().Flag(),
		Next:    pass.PreviewCommand(),
	}
	if cluster.IgnoresWhole("agentPoolProfiles") {
		finding.Blocked, finding.Next = "the program ignores its list, so no preview shows it; pass "+olderState().Flag()+" or "+poolOrder().Flag(), ""
	}
	if len(pass.Clusters) > 1 {
		finding.Blocked += " " + cluster.ID.Cluster + "=POOL,POOL"
	}
	switch {
	case len(finding.Evidence) == 0 && !pass.Named:
		return nil
	case len(finding.Evidence) == 0:
		finding.Severity, finding.Summary = Note, "the program's order of the agentPoolProfiles of "+cluster.ID.Describe()+" is not known"
	case cluster.IgnoresWhole("agentPoolProfiles"):
		finding.Severity = Note
	}
	return []Finding{finding}
}
