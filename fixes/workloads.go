package fixes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// elsewhere is the home of what lives in a cluster that is not AKS, or not known.
const elsewhere = "?"

// A tenancy says which clusters each Kubernetes or Helm entry may live in. A
// cluster is named by the Key of its id.
type tenancy struct {
	pass      Pass
	clusters  map[string][]string // by Referent; count and for_each make several
	homes     map[*state.Resource][]string
	residents map[string][]*state.Resource
	// known maps whatever a kubeconfig or a preview may call a cluster to that cluster.
	known map[string][]string
	// hasServer marks the clusters whose API server's name is known.
	hasServer map[string]bool
	// tiedByProgram marks the clusters that a provider is tied to by nothing in the state.
	tiedByProgram map[string]bool
}

func newTenancy(pass Pass, traces []aks.Trace) *tenancy {
	t := &tenancy{
		pass: pass, clusters: map[string][]string{}, homes: map[*state.Resource][]string{},
		residents: map[string][]*state.Resource{}, tiedByProgram: map[string]bool{},
	}
	for _, trace := range traces {
		t.clusters[trace.Referent] = []string{homeOf(trace.ID, trace.Referent)}
	}
	for _, r := range pass.Doc.Resources() {
		if id, ok := aks.ParseID(r.ID); ok && (id.Pool == "" || pass.Doc.Engine() == state.Pulumi) {
			t.clusters[r.Referent()] = append(t.clusters[r.Referent()], id.WithPool("").Key())
		} else if strings.HasSuffix(r.Type, "luster") && otherCluster.MatchString(r.Type) {
			t.clusters[r.Referent()] = []string{elsewhere}
		}
	}
	if pass.Doc.Engine() == state.Terraform {
		t.tieTerraform()
	} else {
		t.tiePulumi()
	}
	for _, r := range pass.Doc.Resources() {
		slices.Sort(t.homes[r])
		for _, home := range slices.Compact(slices.Clone(t.homes[r])) {
			t.residents[home] = append(t.residents[home], r)
		}
	}
	return t
}

// homeOf names a cluster by its id or, where that is unknown, by its referent.
func homeOf(id aks.ID, referent string) string {
	if id.Cluster == "" {
		return referent
	}
	return id.Key()
}

var otherCluster = regexp.MustCompile(`(?i)(eks|gke|container|kubernetes|k8s|kind|openshift|rancher2)\w*[_:/](\w*[_:/])?cluster$`)

func isWorkload(r *state.Resource) bool {
	return slices.ContainsFunc([]string{"kubernetes_", "helm_", "kubectl_", "kubernetes:", "pulumi:providers:kubernetes"}, func(prefix string) bool {
		return strings.HasPrefix(r.Type, prefix)
	})
}

// livedIn splits a cluster's possible residents into those that can have lived
// only in dead clusters, and those that may belong to another.
func (t *tenancy) livedIn(home string, isDead func(home string) bool) (certain, doubtful []*state.Resource) {
	for _, r := range t.residents[home] {
		if slices.ContainsFunc(t.homes[r], func(other string) bool { return other != home && !isDead(other) }) {
			doubtful = append(doubtful, r)
		} else {
			certain = append(certain, r)
		}
	}
	return certain, doubtful
}

// tieTerraform has only `dependencies` to go by, which is transitive: a state
// holds no provider settings.
func (t *tenancy) tieTerraform() {
	for _, r := range t.pass.Doc.Resources() {
		if isWorkload(r) {
			for _, reference := range r.References {
				t.homes[r] = append(t.homes[r], t.clusters[reference.To]...)
			}
		}
	}
}

// tiePulumi ties each Kubernetes provider to its cluster, and objects to their provider's.
func (t *tenancy) tiePulumi() {
	t.learnNames()
	providers := map[string][]string{}
	children := map[string][]*state.Resource{}
	var untied, components []*state.Resource
	for _, r := range t.pass.Doc.Resources() {
		children[r.Parent()] = append(children[r.Parent()], r)
		if r.IsProvider() && isWorkload(r) {
			if t.homes[r] = t.providerHomes(r); t.homes[r] == nil && r.Inputs().Get("kubeconfig").Exists() {
				untied = append(untied, r)
			}
		}
	}
	t.tieLeftBehind(untied)
	for _, r := range t.pass.Doc.Resources() {
		switch {
		case !isWorkload(r):
		case r.IsProvider():
			providers[r.Address.Name+"::"+r.ID] = t.homes[r]
		case providers[r.Provider] != nil:
			t.homes[r] = slices.Clone(providers[r.Provider])
		case r.ID == "":
			components = append(components, r)
		default:
			t.homes[r] = slices.Clone(t.clusters[r.Entry().Get("deletedWith").Text()])
		}
	}
	// A chart or a group of manifests is where its objects are.
	for _, component := range slices.Backward(components) {
		for _, child := range children[component.Address.Name] {
			t.homes[component] = append(t.homes[component], t.homes[child]...)
			if t.homes[child] == nil {
				t.homes[component] = append(t.homes[component], elsewhere)
			}
		}
	}
}

// providerHomes believes a readable kubeconfig over the dependencies. A
// provider without one uses the machine's own, which proves nothing.
func (t *tenancy) providerHomes(provider *state.Resource) []string {
	kubeconfig := provider.Inputs().Get("kubeconfig")
	if !kubeconfig.Exists() {
		return nil
	}
	var text string
	if revealed, err := t.pass.Doc.Reveal(kubeconfig); err == nil {
		text = strings.ToLower(revealed.Text())
	}
	if homes := t.namedIn(text); homes != nil {
		return homes
	}
	sources := provider.Entry().Get("propertyDependencies", "kubeconfig").Texts()
	if homes := t.reachedFrom(sources); homes != nil {
		return homes
	}
	if homes := t.reachedFrom(provider.Entry().Get("dependencies").Texts()); homes != nil {
		// A provider can wait for one cluster and talk to another.
		hasOtherServer := strings.Contains(text, "https://") && slices.ContainsFunc(homes, func(home string) bool { return t.hasServer[home] })
		if hasOtherServer || slices.ContainsFunc(sources, isStackReference) {
			homes = append(homes, elsewhere)
		}
		return homes
	}
	// A refresh erases the edges to a deleted cluster, but the program still has them.
	var homes []string
	if step := t.pass.Preview.Step(provider.Address); step != nil {
		for _, urn := range step.Entry.Get("dependencies").Texts() {
			for _, home := range t.known[urn] {
				homes, t.tiedByProgram[home] = append(homes, home), true
			}
		}
	}
	return homes
}

func isStackReference(urn string) bool {
	return strings.Contains(urn, "pulumi:pulumi:StackReference::")
}

func (t *tenancy) learnNames() {
	t.known, t.hasServer = map[string][]string{}, map[string]bool{}
	for _, cluster := range t.pass.Clusters {
		// AKS makes a kubeconfig's user name of the group and the cluster.
		names := []string{cluster.Outputs.Text(aks.FQDN), cluster.Outputs.Text(aks.PrivateFQDN), cluster.ID.Group + "_" + cluster.ID.Cluster}
		t.hasServer[cluster.ID.Key()] = names[0]+names[1] != ""
		for _, name := range names {
			t.known[strings.ToLower(name)] = append(t.known[strings.ToLower(name)], cluster.ID.Key())
		}
		t.known[cluster.Address.Name] = []string{cluster.ID.Key()}
	}
	delete(t.known, "")
}

var kubeconfigName = regexp.MustCompile(`https://([\w.-]+)|\bcluster(?:user|admin)_([^\s"',]+)`)

// namedIn finds clusters by a kubeconfig's servers and users. It believes a
// server first, since two subscriptions can have the same user names.
func (t *tenancy) namedIn(kubeconfig string) []string {
	var byServer, byUser []string
	for _, match := range kubeconfigName.FindAllStringSubmatch(kubeconfig, -1) {
		byServer, byUser = append(byServer, t.known[match[1]]...), append(byUser, t.known[match[2]]...)
		if match[2] != "" && t.known[match[2]] == nil {
			byUser = append(byUser, elsewhere)
		}
	}
	if byServer == nil || slices.Contains(byUser, elsewhere) {
		return append(byServer, byUser...)
	}
	return byServer
}

// reachedFrom returns the nearest clusters among these resources and what they depend on.
func (t *tenancy) reachedFrom(urns []string) []string {
	var homes []string
	seen := map[string]bool{}
	for ; len(urns) > 0; urns = urns[1:] {
		if seen[urns[0]] {
			continue
		}
		seen[urns[0]] = true
		if clusters := t.clusters[urns[0]]; clusters != nil {
			homes = append(homes, clusters...)
		} else if r := t.pass.Doc.Find(state.Address{Name: urns[0]}); r != nil {
			urns = append(urns, r.Entry().Get("dependencies").Texts()...)
		}
	}
	return homes
}

// tieLeftBehind handles the providers whose edges a refresh erased along with
// their cluster. One that shares a component with that cluster's pools, and
// with no other cluster, is its own. So is the only one, on the operator's word.
func (t *tenancy) tieLeftBehind(untied []*state.Resource) {
	if len(untied) == 0 {
		return
	}
	byParent := map[string][]*aks.Cluster{}
	for _, cluster := range t.pass.Clusters {
		for _, o := range append([]aks.Object{cluster.Object}, cluster.Pools...) {
			if o.Resource != nil && !slices.Contains(byParent[o.Resource.Parent()], cluster) {
				byParent[o.Resource.Parent()] = append(byParent[o.Resource.Parent()], cluster)
			}
		}
	}
	siblings := map[string]int{}
	for _, provider := range untied {
		siblings[provider.Parent()]++
	}
	for _, provider := range untied {
		near := byParent[provider.Parent()]
		isComponent := !strings.Contains(provider.Parent(), "::pulumi:pulumi:Stack::") && provider.Parent() != ""
		if t.pass.Named && len(untied) == 1 && len(t.pass.Clusters) == 1 {
			near, isComponent = t.pass.Clusters, true
		}
		if len(near) == 1 && near[0].Resource == nil && len(near[0].Pools) > 0 {
			t.homes[provider] = []string{near[0].ID.Key()}
			if !isComponent || siblings[provider.Parent()] > 1 {
				t.homes[provider] = append(t.homes[provider], elsewhere)
			}
		}
	}
}
