package entry

import (
	"maps"
	"slices"
	"strings"

	"github.com/statemend/statemend/state"
)

// clusterAttributes are those whose absence would replace the cluster, and the
// ones that other resources commonly use. A refresh supplies the rest.
func clusterAttributes() []attribute {
	const access = "apiServerAccessProfile."
	return []attribute{
		{name: "location", from: "location", traits: immutable},
		{name: "edge_zone", from: "extendedLocation.name", unset: noText, traits: immutable, since: 3_022},
		{name: "dns_prefix", from: "dnsPrefix", unset: noText, traits: immutable},
		{name: "dns_prefix_private_cluster", from: "fqdnSubdomain", unset: noText, traits: immutable, since: 2_057},
		{name: "node_resource_group", from: "nodeResourceGroup", traits: immutable | computed},
		{name: "disk_encryption_set_id", from: "diskEncryptionSetID", unset: noText, traits: immutable, since: 2_014},
		{name: "private_cluster_enabled", from: access + "enablePrivateCluster", unset: no, traits: immutable, since: 2_007},
		{name: "private_cluster_public_fqdn_enabled", from: access + "enablePrivateClusterPublicFQDN", unset: no, since: 2_073},
		{name: "private_dns_zone_id", from: access + "privateDNSZone", convert: spelled("System", "None"), unset: noText, traits: immutable | computed, since: 2_047},
		{name: "run_command_enabled", from: access + "disableRunCommand", convert: negated, unset: `true`, since: 3_004},
		{name: "role_based_access_control_enabled", from: "enableRBAC", unset: `true`, traits: immutable | defaulted, since: 2_099},
		{name: "local_account_disabled", from: "disableLocalAccounts", unset: no, since: 2_071},
		{name: "kubernetes_version", from: "kubernetesVersion", traits: computed},
		{name: "current_kubernetes_version", from: "currentKubernetesVersion", traits: computed, since: 3_094},
		{name: "automatic_channel_upgrade", from: "autoUpgradeProfile.upgradeChannel", convert: unless("none"), unset: noText, since: 2_048, until: 4_000},
		{name: "automatic_upgrade_channel", from: "autoUpgradeProfile.upgradeChannel", convert: unless("none"), unset: noText, since: 4_000},
		{name: "node_os_upgrade_channel", from: "autoUpgradeProfile.nodeOSUpgradeChannel", unset: `"NodeImage"`, since: 4_000},
		{name: "sku_tier", from: "sku.tier", unset: `"Free"`, since: 2_014},
		{name: "support_plan", from: "supportPlan", unset: `"KubernetesOfficial"`, since: 3_084},
		{name: "fqdn", from: "fqdn", unset: noText, traits: computed},
		{name: "private_fqdn", from: "privateFQDN", unset: noText, traits: computed},
		{name: "portal_fqdn", from: "azurePortalFQDN", unset: noText, traits: computed, since: 2_083},
		{name: "oidc_issuer_enabled", from: "oidcIssuerProfile.enabled", unset: no, since: 3_001},
		{name: "oidc_issuer_url", from: "oidcIssuerProfile.issuerURL", unset: noText, traits: computed, since: 3_001},
		{name: "workload_identity_enabled", from: "securityProfile.workloadIdentity.enabled", unset: no, since: 3_027},
		{name: "tags", from: "tags", unset: noMap},
		{name: "default_node_pool", from: defaultPoolKey, block: defaultPoolAttributes()},
		{name: "identity", from: "identity", block: []attribute{
			{name: "type", from: "type"},
			{name: "principal_id", from: "principalId", unset: noText},
			{name: "tenant_id", from: "tenantId", unset: noText},
			{name: "identity_ids", from: "userAssignedIdentities", convert: identityIDs, unset: noList, since: 3_000},
		}},
		{name: "kubelet_identity", from: "identityProfile.kubeletidentity", traits: immutable | computed, since: 2_006, block: []attribute{
			{name: "client_id", from: "clientId", unset: noText},
			{name: "object_id", from: "objectId", unset: noText},
			{name: "user_assigned_identity_id", from: "resourceId", convert: canonicalID, unset: noText},
		}},
		{name: "service_principal", from: "servicePrincipalProfile", convert: unlessManagedIdentity, block: []attribute{
			{name: "client_id", from: "clientId"},
		}},
		{name: "linux_profile", from: "linuxProfile", traits: immutable, block: []attribute{
			{name: "admin_username", from: "adminUsername"},
			{name: "ssh_key", from: "ssh.publicKeys", block: []attribute{{name: "key_data", from: "keyData"}}},
		}},
		{name: "windows_profile", from: "windowsProfile", traits: computed, block: []attribute{
			{name: "admin_username", from: "adminUsername"},
		}},
		{name: "network_profile", from: "networkProfile", traits: immutable | computed, block: clusterNetworkProfile()},
	}
}

// defaultPoolKey is where a cluster's body is given the pool that is its default one.
const defaultPoolKey = "defaultPool"

func defaultPoolAttributes() []attribute {
	return append(nodeAttributes(),
		attribute{name: "type", from: "type"},
		attribute{name: "temporary_name_for_rotation", from: "temporaryNameForRotation", unset: noText, since: 3_047},
		attribute{name: "only_critical_addons_enabled", from: "nodeTaints", unset: no, since: 2_047, convert: func(taints state.Value) state.Value {
			return state.ValueOf(slices.Contains(taints.Texts(), "CriticalAddonsOnly=true:NoSchedule"))
		}},
	)
}

func clusterNetworkProfile() []attribute {
	return []attribute{
		{name: "network_plugin", from: "networkPlugin", unset: noText},
		{name: "network_plugin_mode", from: "networkPluginMode", convert: spelled("overlay"), unset: noText, since: 3_035},
		{name: "network_mode", from: "networkMode", unset: noText, since: 2_042},
		{name: "network_policy", from: "networkPolicy", convert: unless("none"), unset: noText},
		{name: "network_data_plane", from: "networkDataplane", unset: `"azure"`, since: 3_108},
		{name: "load_balancer_sku", from: "loadBalancerSku", convert: spelled("standard", "basic"), unset: noText},
		{name: "outbound_type", from: "outboundType", unset: noText, since: 2_005},
		{name: "dns_service_ip", from: "dnsServiceIP", unset: noText},
		{name: "docker_bridge_cidr", from: "dockerBridgeCidr", unset: noText, until: 4_000},
		{name: "pod_cidr", from: "podCidr", unset: noText},
		{name: "pod_cidrs", from: "podCidrs", unset: noList, since: 3_026},
		{name: "service_cidr", from: "serviceCidr", unset: noText},
		{name: "service_cidrs", from: "serviceCidrs", unset: noList, since: 3_026},
		{name: "ip_versions", from: "ipFamilies", unset: noList, since: 3_001},
	}
}

// spelled gives these words the letter case that azurerm stores.
func spelled(words ...string) func(state.Value) state.Value {
	return func(value state.Value) state.Value {
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, value.Text()) }); i >= 0 {
			return state.ValueOf(words[i])
		}
		return value
	}
}

func unless(word string) func(state.Value) state.Value {
	return func(value state.Value) state.Value {
		if strings.EqualFold(value.Text(), word) {
			return state.Value{}
		}
		return value
	}
}

func unlessManagedIdentity(profile state.Value) state.Value {
	if profile.Get("clientId").Text() == "msi" {
		return state.Value{}
	}
	return profile
}

func canonicalID(id state.Value) state.Value {
	return state.ValueOf(strings.Replace(id.Text(), "/resourcegroups/", "/resourceGroups/", 1))
}

func identityIDs(identities state.Value) state.Value {
	var ids []state.Value
	for _, id := range slices.Sorted(maps.Keys(membersOf(identities))) {
		ids = append(ids, canonicalID(state.ValueOf(id)))
	}
	return state.ValueOf(ids)
}
