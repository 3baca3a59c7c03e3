package state_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/state"
)

func rulesOf(doc *state.Document) []state.Rule {
	var rules []state.Rule
	for _, violation := range doc.Violations() {
		rules = append(rules, violation.Rule)
	}
	return rules
}

// owners is a state with one resource for each type and id.
func owners(t *testing.T, typesAndIDs ...string) *state.Document {
	var entries []string
	format := `{"mode":"managed","type":%[1]q,"name":"r%[3]d","provider":"p","instances":[{"attributes":{"id":%[2]q}}]}`
	envelope := `{"version":4,"serial":1,"resources":[%s]}`
	if strings.Contains(typesAndIDs[0], ":") {
		format = `{"urn":"urn:pulumi:dev::aks::%[1]s::r%[3]d","custom":true,"type":%[1]q,"id":%[2]q}`
		envelope = `{"version":3,"deployment":{"resources":[%s]}}`
	}
	for pair := range slices.Chunk(typesAndIDs, 2) {
		entries = append(entries, fmt.Sprintf(format, pair[0], pair[1], len(entries)))
	}
	return stacks.Parse(t, fmt.Appendf(nil, envelope, strings.Join(entries, ",")))
}

func TestAnIDIsSharedOnlyBetweenOwners(t *testing.T) {
	const (
		group   = "/subscriptions/0/resourceGroups/rg"
		cluster = group + "/providers/Microsoft.ContainerService/managedClusters/aks"
		pool    = cluster + "/agentPools/user"
		subnet  = group + "/providers/Microsoft.Network/virtualNetworks/v/subnets/s"
		account = group + "/providers/Microsoft.Storage/storageAccounts/a"
		site    = group + "/providers/Microsoft.Web/sites/s"
		blobs   = account + "/blobServices/default/containers/c/blobs/"
	)
	for _, shared := range [][]string{
		{"azurerm_kubernetes_cluster", cluster, "azurerm_kubernetes_cluster", strings.ToUpper(cluster)},
		{"azurerm_kubernetes_cluster", cluster, "azapi_resource", cluster + "/"},
		{"azurerm_kubernetes_cluster_node_pool", pool, "azapi_resource", pool},
		{"azure-native:containerservice/v20240102preview:ManagedCluster", cluster, "azure:containerservice/kubernetesCluster:KubernetesCluster", cluster},
		{"azure-native:containerservice:AgentPool", pool, "azure:containerservice/kubernetesClusterNodePool:KubernetesClusterNodePool", pool},
		{"azure-native:containerservice:AgentPool", pool, "azure-native:resources:Resource", pool},
		{"azure-native:containerservice:AgentPool", pool, "azapi:index/resource:Resource", pool},
		{"azurerm_resource_group", group, "azurerm_resource_group", group},
		{"azurerm_subnet", subnet, "azapi_resource", subnet},
		{"azurerm_linux_web_app", site, "azurerm_linux_web_app", site},
	} {
		if !slices.Contains(rulesOf(owners(t, shared...)), state.SharedID) {
			t.Errorf("no shared id in %q", shared)
		}
	}
	for _, healthy := range [][]string{
		{"azurerm_subnet", subnet, "azurerm_subnet_route_table_association", subnet, "azurerm_subnet_nat_gateway_association", subnet},
		{"azurerm_storage_account", account, "azurerm_storage_account_network_rules", account, "azurerm_storage_account_static_website", account},
		{"azurerm_storage_account", account, "azurerm_security_center_storage_defender", account, "azurerm_some_future_setting", account},
		{"azurerm_linux_web_app", site, "azurerm_web_app_active_slot", site, "azurerm_app_service_source_control", site},
		{"azurerm_kubernetes_cluster", cluster, "azapi_update_resource", cluster, "azapi_update_resource", cluster},
		{"azurerm_kubernetes_cluster", cluster, "azapi_resource_action", cluster, "azapi_resource_action", cluster, "shell_script", cluster},
		{"azure:network/subnet:Subnet", subnet, "azure:network/subnetRouteTableAssociation:SubnetRouteTableAssociation", subnet},
		{"azure-native:containerservice:ManagedCluster", cluster, "azapi:index/updateResource:UpdateResource", cluster, "pulumi-nodejs:dynamic:Resource", cluster},
		{"azure-native:storage:Blob", blobs + "README", "azure-native:storage:Blob", blobs + "readme"},
		{"kubernetes_namespace", "apps", "kubernetes_namespace", "apps"},
	} {
		if slices.Contains(rulesOf(owners(t, healthy...)), state.SharedID) {
			t.Errorf("a shared id in %q", healthy)
		}
	}
}

func TestViolations(t *testing.T) {
	const u = "urn:pulumi:dev::aks::"
	pulumi := func(entries string) string {
		return `{"version":3,"deployment":{"resources":[` + strings.ReplaceAll(entries, "@", u) + `]}}`
	}
	terraform := func(instances string) string {
		return `{"version":4,"serial":1,"resources":[{"mode":"managed","type":"a","name":"b","provider":"p","instances":[` + instances + `]}]}`
	}
	for name, c := range map[string]struct {
		state string
		want  []state.Rule
	}{
		"every fault": {pulumi(`{"urn":"@a:b:C::x","type":"a:b:C","dependencies":["@a:b:C::y","@a:b:C::z"],"viewOf":"@a:b:C::z"},{"urn":"@a:b:C::y","type":"a:b:C"}`),
			[]state.Rule{state.DanglingView, state.LateReference, state.MissingReference}},
		"a parent that the URN does not spell": {pulumi(`{"urn":"@a:b:P::p","type":"a:b:P"},{"urn":"@a:b:C::c","type":"a:b:C","parent":"@a:b:P::p"}`),
			[]state.Rule{state.MismatchedURN}},
		"an orphan with its grandparent": {pulumi(`{"urn":"@a:b:G::g","type":"a:b:G"},{"urn":"@a:b:G$a:b:P$a:b:C::c","type":"a:b:C","parent":"@a:b:G::g"}`), nil},
		"a stray before the root": {pulumi(`{"urn":"urn:pulumi:dev::other::a:b:C::c","type":"a:b:C"},{"urn":"@pulumi:pulumi:Stack::s","type":"pulumi:pulumi:Stack"},{"urn":"@a:b:C::c","type":"a:b:C"}`),
			[]state.Rule{state.ForeignURN}},
		"a reference in a property": {pulumi(`{"urn":"@a:b:C::c","type":"a:b:C","outputs":{"x":[{"4dabf18193072939515e22adb298388d":"5cf8f73096256a8f31e491e813e4eb8e","urn":"@a:b:C::z"}]}}`),
			[]state.Rule{state.DanglingValue}},
		"a dangling Terraform dependency":  {terraform(`{"dependencies":["module.m.data.c.d"]},{"deposed":"00c0ffee"}`), nil},
		"a duplicate instance":             {terraform(`{"index_key":0},{"index_key":0}`), []state.Rule{state.DuplicateAddress}},
		"a malformed Terraform dependency": {terraform(`{"dependencies":["nonsense"]}`), []state.Rule{state.Malformed}},
	} {
		if got := rulesOf(stacks.Parse(t, []byte(c.state))); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
