package aks

import "strings"

// AKS reserves this prefix: a user cannot set a taint or label under it that
// AKS would not add by itself.
const reservedPrefix = "kubernetes.azure.com/"

// What AKS adds to every spot pool.
const (
	SpotLabel = reservedPrefix + "scalesetpriority"
	SpotTaint = SpotLabel + "=spot:NoSchedule"
)

// Injected reports whether a taint, or a label's key, is one that AKS adds.
func Injected(taintOrLabel string) bool { return strings.HasPrefix(taintOrLabel, reservedPrefix) }

// ManagedBy names the part of AKS that owns a pool, or is "" if the pool is the user's.
func ManagedBy(pool Live) string {
	labels := pool.Get(Labels)
	switch {
	case pool.Is(Mode, "Machines") || pool.Is(Name, "aksmanagedap"):
		return "node auto-provisioning"
	case pool.Is(Mode, "ManagedSystem") || pool.Is(Name, "hostedpool"):
		return "AKS Automatic"
	case labels.Get("kaito.sh/workspace").Exists() || labels.Get("kaito.sh/ragengine").Exists():
		return "the AI toolchain operator"
	}
	return ""
}

// ReadOnly reports whether a pool's property is one that Azure reports and a
// program does not set. powerState can be written, but only to stop a pool.
func ReadOnly(property string) bool {
	switch Field(property) {
	case ProvisioningState, RunningVersion, "nodeImageVersion", "eTag", "status", "powerState", "virtualMachineNodesStatus":
		return true
	}
	return false
}
