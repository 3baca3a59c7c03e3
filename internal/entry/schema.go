package entry

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/statemend/statemend/state"
)

// A release is a version of azurerm: 3_062 is 3.62.
type release int

// An attribute is one of azurerm's, and says how the provider reads it from ARM.
type attribute struct {
	name string
	from string // a dotted path in ARM's flattened body; empty for all of it
	// unset is the JSON that is stored when ARM has nothing. Without it, that is null.
	unset   string
	convert func(state.Value) state.Value
	block   []attribute
	traits
	// The attribute exists from since, and no longer in until.
	since, until release
}

type traits int

const (
	computed   traits = 1 << iota // left out of a declaration, it keeps whatever Azure has
	defaulted                     // left out of a declaration, it is unset
	undeclared                    // it is not for a new declaration
	immutable                     // a change replaces or rotates the resource
	repeated                      // the block can have several items
	lingers                       // deprecated in until, but still there, so that seeing it does not date a release
)

func (a attribute) is(trait traits) bool { return a.traits&trait != 0 }

const (
	noText   = `""`
	noNumber = `0`
	no       = `false`
	noList   = `[]`
	noMap    = `{}`
)

// nodeAttributes are those that a pool resource and a cluster's default pool share.
func nodeAttributes() []attribute {
	return []attribute{
		{name: "name", from: "name"},
		{name: "vm_size", from: "vmSize", unset: noText, traits: immutable | computed},
		{name: "node_count", from: "count", unset: noNumber, traits: computed},
		{name: "enable_auto_scaling", from: "enableAutoScaling", unset: no, until: 4_000},
		{name: "auto_scaling_enabled", from: "enableAutoScaling", unset: no, since: 4_000},
		{name: "min_count", from: "minCount", unset: noNumber},
		{name: "max_count", from: "maxCount", unset: noNumber},
		{name: "max_pods", from: "maxPods", unset: noNumber, traits: immutable | computed},
		{name: "orchestrator_version", convert: poolVersion, unset: noText, traits: computed | undeclared, since: 2_014},
		{name: "availability_zones", from: "availabilityZones", unset: noList, traits: immutable, until: 3_000},
		{name: "zones", from: "availabilityZones", convert: sorted, unset: noList, traits: immutable, since: 3_000},
		{name: "os_sku", from: "osSKU", traits: computed, since: 2_076},
		{name: "os_disk_size_gb", from: "osDiskSizeGB", unset: noNumber, traits: immutable | computed},
		{name: "os_disk_type", from: "osDiskType", unset: `"Managed"`, traits: immutable | defaulted, since: 2_037},
		{name: "kubelet_disk_type", from: "kubeletDiskType", traits: computed | undeclared, since: 2_066},
		{name: "vnet_subnet_id", from: "vnetSubnetID", unset: noText, traits: immutable},
		{name: "pod_subnet_id", from: "podSubnetID", unset: noText, traits: immutable, since: 2_074},
		{name: "enable_node_public_ip", from: "enableNodePublicIP", unset: no, traits: immutable, until: 4_000},
		{name: "node_public_ip_enabled", from: "enableNodePublicIP", unset: no, traits: immutable, since: 4_000},
		{name: "node_public_ip_prefix_id", from: "nodePublicIPPrefixID", unset: noText, traits: immutable, since: 2_062},
		{name: "enable_host_encryption", from: "enableEncryptionAtHost", unset: no, traits: immutable, since: 2_046, until: 4_000},
		{name: "host_encryption_enabled", from: "enableEncryptionAtHost", unset: no, traits: immutable, since: 4_000},
		{name: "fips_enabled", from: "enableFIPS", unset: no, traits: immutable, since: 2_066},
		{name: "ultra_ssd_enabled", from: "enableUltraSSD", unset: no, traits: immutable | defaulted, since: 2_073},
		{name: "proximity_placement_group_id", from: "proximityPlacementGroupID", unset: noText, traits: immutable, since: 2_036},
		{name: "capacity_reservation_group_id", from: "capacityReservationGroupID", unset: noText, traits: immutable, since: 3_013},
		{name: "host_group_id", from: "hostGroupID", unset: noText, traits: immutable, since: 3_014},
		{name: "snapshot_id", from: "creationData.sourceResourceId", traits: immutable, since: 3_055},
		{name: "gpu_instance", from: "gpuInstanceProfile", traits: immutable, since: 3_082},
		{name: "gpu_driver", from: "gpuProfile.driver", traits: immutable, since: 4_040},
		{name: "scale_down_mode", from: "scaleDownMode", unset: `"Delete"`, traits: defaulted, since: 2_091},
		{name: "workload_runtime", from: "workloadRuntime", since: 2_091},
		{name: "message_of_the_day", from: "messageOfTheDay", convert: fromBase64, unset: noText, traits: immutable, since: 3_026, until: 4_000},
		{name: "custom_ca_trust_enabled", from: "enableCustomCATrust", unset: no, since: 3_035, until: 4_000},
		{name: "node_labels", from: "nodeLabels", unset: noMap, traits: computed, since: 2_001},
		{name: "tags", from: "tags", unset: noMap, since: 2_001},
		{name: "upgrade_settings", from: "upgradeSettings", block: upgradeSettings(), since: 2_048},
		{name: "kubelet_config", from: "kubeletConfig", block: kubeletConfig(), traits: immutable, since: 2_064},
		{name: "linux_os_config", from: "linuxOSConfig", block: linuxOSConfig(), traits: immutable, since: 2_064},
		{name: "node_network_profile", from: "networkProfile", block: nodeNetworkProfile(), since: 3_041},
	}
}

func poolAttributes() []attribute {
	return slices.Insert(nodeAttributes(), 1,
		attribute{name: "mode", from: "mode", unset: `"User"`, traits: defaulted, since: 2_014},
		attribute{name: "os_type", from: "osType", unset: `"Linux"`, traits: immutable | defaulted},
		attribute{name: "priority", from: "scaleSetPriority", unset: `"Regular"`, traits: immutable | defaulted, since: 2_014},
		attribute{name: "eviction_policy", from: "scaleSetEvictionPolicy", unset: noText, traits: immutable, since: 2_014},
		attribute{name: "spot_max_price", from: "spotMaxPrice", unset: `-1`, traits: immutable | defaulted, since: 2_014},
		attribute{name: "node_taints", from: "nodeTaints", unset: noList},
		attribute{name: "node_image_version", from: "nodeImageVersion", unset: noText, traits: computed | undeclared, since: 4_069},
		attribute{name: "temporary_name_for_rotation", from: "temporaryNameForRotation", since: 4_016},
		attribute{name: "windows_profile", from: "windowsProfile", traits: immutable, since: 3_036, block: []attribute{
			{name: "outbound_nat_enabled", from: "disableOutboundNat", convert: negated, unset: `true`},
		}},
	)
}

func upgradeSettings() []attribute {
	return []attribute{
		{name: "max_surge", from: "maxSurge", convert: unlessNone, unset: noText},
		{name: "max_unavailable", from: "maxUnavailable", convert: unlessNone, unset: noText, since: 4_053},
		{name: "drain_timeout_in_minutes", from: "drainTimeoutInMinutes", unset: noNumber, since: 3_106},
		{name: "node_soak_duration_in_minutes", from: "nodeSoakDurationInMinutes", unset: noNumber, since: 3_106},
		{name: "undrainable_node_behavior", from: "undrainableNodeBehavior", unset: noText, since: 4_053},
	}
}

// Little in a state tells 5.x from 4.x, so the two names that 5.0 dropped count
// as gone in 4.0, and are written only where the evidence has them.

func kubeletConfig() []attribute {
	return []attribute{
		{name: "allowed_unsafe_sysctls", from: "allowedUnsafeSysctls", convert: sorted, unset: noList},
		{name: "container_log_max_line", from: "containerLogMaxFiles", unset: noNumber, traits: lingers, until: 4_000},
		{name: "container_log_max_files", from: "containerLogMaxFiles", unset: noNumber, since: 4_071},
		{name: "container_log_max_size_mb", from: "containerLogMaxSizeMB", unset: noNumber},
		{name: "cpu_cfs_quota_enabled", from: "cpuCfsQuota", unset: no},
		{name: "cpu_cfs_quota_period", from: "cpuCfsQuotaPeriod", unset: noText},
		{name: "cpu_manager_policy", from: "cpuManagerPolicy", unset: noText},
		{name: "image_gc_high_threshold", from: "imageGcHighThreshold", unset: noNumber},
		{name: "image_gc_low_threshold", from: "imageGcLowThreshold", unset: noNumber},
		{name: "pod_max_pid", from: "podMaxPids", unset: noNumber},
		{name: "topology_manager_policy", from: "topologyManagerPolicy", unset: noText},
	}
}

func linuxOSConfig() []attribute {
	return []attribute{
		{name: "swap_file_size_mb", from: "swapFileSizeMB", unset: noNumber},
		{name: "transparent_huge_page_defrag", from: "transparentHugePageDefrag", unset: noText},
		{name: "transparent_huge_page_enabled", from: "transparentHugePageEnabled", unset: noText, traits: lingers, until: 4_000},
		{name: "transparent_huge_page", from: "transparentHugePageEnabled", unset: noText, since: 4_036},
		{name: "sysctl_config", from: "sysctls", block: sysctls()},
	}
}

func sysctls() []attribute {
	all := []attribute{
		{name: "net_ipv4_ip_local_port_range_min", from: "netIpv4IpLocalPortRange", convert: number(0), unset: noNumber},
		{name: "net_ipv4_ip_local_port_range_max", from: "netIpv4IpLocalPortRange", convert: number(1), unset: noNumber},
		{name: "net_ipv4_tcp_keepalive_intvl", from: "netIpv4TcpkeepaliveIntvl", unset: noNumber},
		{name: "net_ipv4_tcp_tw_reuse", from: "netIpv4TcpTwReuse", unset: no},
	}
	for name := range strings.FieldsSeq(`fs_aio_max_nr fs_file_max fs_inotify_max_user_watches fs_nr_open kernel_threads_max
		net_core_netdev_max_backlog net_core_optmem_max net_core_rmem_default net_core_rmem_max net_core_somaxconn
		net_core_wmem_default net_core_wmem_max net_ipv4_neigh_default_gc_thresh1 net_ipv4_neigh_default_gc_thresh2
		net_ipv4_neigh_default_gc_thresh3 net_ipv4_tcp_fin_timeout net_ipv4_tcp_keepalive_probes net_ipv4_tcp_keepalive_time
		net_ipv4_tcp_max_syn_backlog net_ipv4_tcp_max_tw_buckets net_netfilter_nf_conntrack_buckets
		net_netfilter_nf_conntrack_max vm_max_map_count vm_swappiness vm_vfs_cache_pressure`) {
		all = append(all, attribute{name: name, from: camelCase(name), unset: noNumber})
	}
	return all
}

func nodeNetworkProfile() []attribute {
	return []attribute{
		{name: "node_public_ip_tags", from: "nodePublicIPTags", convert: ipTags, unset: noMap},
		{name: "application_security_group_ids", from: "applicationSecurityGroups", unset: noList, since: 3_090},
		{name: "allowed_host_ports", from: "allowedHostPorts", traits: repeated, since: 3_090, block: []attribute{
			{name: "port_start", from: "portStart", unset: noNumber},
			{name: "port_end", from: "portEnd", unset: noNumber},
			{name: "protocol", from: "protocol", unset: noText},
		}},
	}
}

// The conversions return an absent value for "ARM has nothing".

func poolVersion(pool state.Value) state.Value {
	if requested := pool.Get("orchestratorVersion"); requested.Exists() {
		return requested
	}
	return pool.Get("currentOrchestratorVersion")
}

func sorted(set state.Value) state.Value {
	return state.ValueOf(slices.Sorted(slices.Values(set.Texts())))
}

func negated(flag state.Value) state.Value { return state.ValueOf(!flag.Bool()) }

func unlessNone(amount state.Value) state.Value {
	if strings.TrimSuffix(amount.Text(), "%") == "0" {
		return state.Value{}
	}
	return amount
}

func fromBase64(encoded state.Value) state.Value {
	text, _ := base64.StdEncoding.DecodeString(encoded.Text())
	return state.ValueOf(strings.ToValidUTF8(string(text), "\uFFFD"))
}

// number picks one of the numbers in a text such as "32768 60999".
func number(index int) func(state.Value) state.Value {
	return func(text state.Value) state.Value {
		if words := strings.Fields(text.Text()); index < len(words) {
			if n, err := strconv.Atoi(words[index]); err == nil {
				return state.ValueOf(n)
			}
		}
		return state.Value{}
	}
}

func ipTags(list state.Value) state.Value {
	tags := map[string]string{}
	for _, tag := range list.Elements() {
		tags[tag.Get("ipTagType").Text()] = tag.Get("tag").Text()
	}
	return state.ValueOf(tags)
}
