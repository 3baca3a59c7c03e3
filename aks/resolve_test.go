package aks_test

import (
	"strings"
	"testing"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

func TestPlannedPoolsFindTheirCluster(t *testing.T) {
	const clusters = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/"
	cluster := func(address, name string) string {
		return `{"address":"` + address + `","type":"azurerm_kubernetes_cluster","change":{"actions":["create"],"after":{"name":"` + name + `","resource_group_name":"rg"}}},`
	}
	two := cluster(`azurerm_kubernetes_cluster.c[0]`, "blue") + cluster(`azurerm_kubernetes_cluster.c[1]`, "green")
	for name, c := range map[string]struct{ others, before, references, want string }{
		"by reference":         {two, "null", `"azurerm_kubernetes_cluster.c[1]","azurerm_kubernetes_cluster.c"`, "green"},
		"the only new cluster": {cluster("module.aks.azurerm_kubernetes_cluster.c", "blue"), "null", `"module.aks.id"`, "blue"},
		"as its predecessor":   {two, `{"id":"` + clusters + `green/agentPools/user"}`, `"azurerm_kubernetes_cluster.c"`, "green"},
		"no guess among two":   {two, "null", `"azurerm_kubernetes_cluster.c"`, ""},
	} {
		actions := `"delete","create"`
		if c.before == "null" {
			actions = `"create"`
		}
		preview, err := state.ParsePreview(name, []byte(`{"format_version":"1.2","complete":true,"resource_changes":[`+c.others+
			`{"address":"azurerm_resource_group.g","change":{"actions":["no-op"],"before":{"id":"/subscriptions/s/resourceGroups/RG"}}},`+
			`{"address":"azurerm_kubernetes_cluster_node_pool.p","type":"azurerm_kubernetes_cluster_node_pool","change":{"actions":[`+actions+
			`],"before":`+c.before+`,"after":{"name":"user"},"after_unknown":{"kubernetes_cluster_id":true}}}],`+
			`"configuration":{"root_module":{"resources":[{"address":"azurerm_kubernetes_cluster_node_pool.p",`+
			`"expressions":{"kubernetes_cluster_id":{"references":[`+c.references+`]}}}]}}}`))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, gathered := range aks.Clusters(nil, preview) {
			for _, o := range gathered.Planned {
				if o.IsPool && o.Known() {
					got = append(got, strings.TrimSuffix(strings.TrimPrefix(o.ID.String(), clusters), "/agentPools/user"))
				}
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: the pool is in %q, want %q", name, got, c.want)
		}
	}
}
