package guard

import (
	"fmt"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
)

func autoscaledCount() Rule {
	return Rule{Name: "autoscaled-count", Title: "an update sets a node count that the autoscaler owns", check: eachPool(checkAutoscaledCount)}
}

func checkAutoscaledCount(p *plan, _ *cluster, pool pool) []fixes.Finding {
	wanted, isSet := pool.Wanted.Get(aks.Count).Int()
	now, isKnown := pool.actual(aks.Count).Int()
	if pool.isNew || !pool.Provider.WrapsAzureRM() || !pool.Wanted.Get(aks.AutoScaling).Bool() || !isSet || !isKnown || wanted == now {
		return nil
	}
	key := pool.Wanted.Key(aks.Count)
	finding := fixes.Finding{
		Resource: pool.Address, Advice: "Remove " + key + " from the program, or ignore changes to it.",
		Next: p.command("plan", "--fix", "release-node-count"),
	}
	switch {
	case pool.Ignores(key) || pool.Inline && pool.Ignores(pool.Provider.Spell("default_node_pool")):
		return nil
	case pool.Inline:
		finding.Severity = fixes.Error
		finding.Summary = fmt.Sprintf("the provider refuses to change %s of the autoscaled default %s, from %d to %d", key, title(pool.Object), now, wanted)
	case wanted < now:
		finding.Severity = fixes.Warning
		finding.Summary = fmt.Sprintf("the plan scales the autoscaled %s down from %d to %d nodes", title(pool.Object), now, wanted)
	default:
		return nil
	}
	return []fixes.Finding{finding}
}
