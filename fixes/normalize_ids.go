package fixes

import (
	"fmt"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func normalizeIDs() Fix {
	return Fix{
		Name:  "normalize-ids",
		Title: "Respell an id whose letter case breaks the provider or forces a replacement",
		Phase: Repair,
		Doc: Doc{
			Symptom: "The plan fails with `parsing segment \"staticResourceGroups\"`, or replaces a pool because its `kubernetes_cluster_id` differs only in letter case.",
			Cause: "Azure ignores the case of ids, and AKS returns `resourcegroups`. azurerm and the classic Pulumi provider do not ignore it, " +
				"so an id that was imported from Azure's spelling breaks them.",
			Writes: "It respells the cluster's or pool's `id`, and every stored reference to that spelling. " +
				"The fixed segments get azurerm's spelling, and the names get the program's or, without a preview, the cluster's.",
			Refuses: "It changes nothing but letter case. azure-native and azapi accept any spelling, and are left alone.",
		},
		Signatures: []Signature{
			{`static(ResourceGroups|ManagedClusters|AgentPools|MicrosoftContainerService)|segment at position \d+|ID was missing the .(resourceGroups|managedClusters|agentPools). element`,
				"The provider cannot parse an id that has Azure's own letter case.", CureState},
			{`kubernetes_cluster_id += "[^"]+" -> "[^"]+" # forces replacement`, "A pool's cluster id is spelled differently in the state and the configuration.", CureState},
		},
		Run: findMisspelledIDs,
	}
}

func findMisspelledIDs(pass Pass) ([]Finding, error) {
	var findings []Finding
	var mentions map[string][]mention
	for _, cluster := range pass.Clusters {
		finding := Finding{Severity: Error, Cure: CureState}
		spellings := map[string]string{}
		own := rightSpelling(cluster, cluster.Object, "")
		for _, o := range append(append([]aks.Object{cluster.Object}, cluster.Pools...), cluster.Doomed...) {
			right := rightSpelling(cluster, o, own)
			if right == "" || spellings[o.Resource.ID] != "" {
				continue
			}
			parent := o.Outputs.Text("kubernetesClusterId")
			rightParent, _, _ := strings.Cut(right, "/agentPools/")
			hasWrongParent := o.IsPool && parent != rightParent && strings.EqualFold(parent, rightParent)
			// Terraform's refresh would respell the parent from a right id. Pulumi does not refresh.
			isReplaced := o.Provider == aks.Classic || o.Step != nil && o.Step.Action == state.Replace
			switch {
			case right != o.Resource.ID:
				spellings[o.Resource.ID] = right
				finding = misspelled(finding, o, "id", o.Resource.ID, right)
			case hasWrongParent && isReplaced:
				finding = misspelled(finding, o, "cluster id", parent, rightParent)
			default:
				continue
			}
			if hasWrongParent {
				spellings[parent] = rightParent
			}
		}
		if len(spellings) == 0 {
			continue
		}
		if mentions == nil {
			mentions = mentionsOfClusters(pass.Doc)
		}
		for _, m := range mentions[cluster.ID.Key()] {
			finding.Ops = append(finding.Ops, m.respelled(spellings)...)
		}
		findings = append(findings, finding)
	}
	return findings, nil
}

func misspelled(finding Finding, o aks.Object, what, wrong, right string) Finding {
	if finding.Summary == "" {
		finding.Resource, finding.Summary = o.Address, "the "+what+" of "+o.ID.Describe()+" has a letter case that the provider does not accept"
	}
	finding.Evidence = append(finding.Evidence, fmt.Sprintf("%s should be %s", wrong, right))
	return finding
}

// rightSpelling is the id that the provider needs for an entry, or "" if any will do.
// own is that of its cluster.
func rightSpelling(cluster *aks.Cluster, o aks.Object, own string) string {
	if o.Resource == nil || !o.Provider.WrapsAzureRM() || isUpgradedByProvider(o) {
		return ""
	}
	id := o.ID
	respell := func(part *string, candidates ...string) {
		for _, candidate := range candidates {
			if strings.EqualFold(*part, candidate) {
				*part = candidate
				return
			}
		}
	}
	var parent aks.ID
	if o.IsPool {
		parent, _ = aks.ParseID(o.Wanted.Text("kubernetesClusterId"))
		// A preview that was made from a misspelled cluster only repeats its spelling.
		if own != "" && (parent.Cluster == "" || parent == cluster.ID) {
			parent, _ = aks.ParseID(own)
		}
	}
	respell(&id.Subscription, parent.Subscription)
	respell(&id.Group, parent.Group)
	respell(&id.Cluster, parent.Cluster)
	if o.IsPool {
		respell(&id.Pool, o.Wanted.Text(aks.Name), o.Outputs.Text(aks.Name))
	} else {
		respell(&id.Group, o.Wanted.Text("resourceGroupName"), o.Outputs.Text("resourceGroupName"))
		respell(&id.Cluster, o.Wanted.Text(aks.Name), o.Outputs.Text(aks.Name))
	}
	return id.String()
}

// isUpgradedByProvider holds for schema version 0, whose upgrader respells the id itself.
func isUpgradedByProvider(o aks.Object) bool {
	if o.Provider == aks.Classic {
		meta, err := state.ParseValue([]byte(o.Outputs.Value.Get("__meta").Text()))
		return err == nil && meta.Get("schema_version").Text() <= "0"
	}
	version, _ := o.Resource.Entry().Get("schema_version").Int()
	return version == 0
}

// A mention is a stored string that names a cluster or something under it.
type mention struct {
	resource *state.Resource // nil for one of the stack's outputs
	path     state.Path
	text     string
}

func mentionsOfClusters(doc *state.Document) map[string][]mention {
	mentions := map[string][]mention{}
	var collect func(r *state.Resource, path state.Path, value state.Value)
	collect = func(r *state.Resource, path state.Path, value state.Value) {
		if id, ok := aks.ClusterAbove(value.Text()); ok {
			mentions[id.Key()] = append(mentions[id.Key()], mention{r, path, value.Text()})
		}
		for key, member := range value.Members() {
			collect(r, path.Key(key), member)
		}
		for i, element := range value.Elements() {
			collect(r, path.Index(i), element)
		}
	}
	for _, r := range doc.Resources() {
		if doc.Engine() == state.Terraform && !strings.HasPrefix(r.Type, "azapi_") {
			collect(r, state.Keys("attributes"), r.Entry().Get("attributes"))
		} else if doc.Engine() == state.Pulumi && !strings.HasPrefix(r.Type, "azure-n") {
			for _, key := range []string{"id", "inputs", "outputs"} {
				collect(r, state.Keys(key), r.Entry().Get(key))
			}
		}
	}
	collect(nil, state.Keys("outputs"), doc.Body().Get("outputs"))
	return mentions
}

func (m mention) respelled(spellings map[string]string) []patch.Op {
	for prefix := m.text; prefix != ""; prefix = prefix[:strings.LastIndexByte(prefix, '/')] {
		right, isWrong := spellings[prefix]
		if !isWrong {
			continue
		}
		value := state.ValueOf(right + m.text[len(prefix):])
		if m.resource == nil {
			return []patch.Op{patch.SetRoot(m.path, value)}
		}
		return []patch.Op{patch.Set(m.resource.Address, m.path, value)}
	}
	return nil
}
