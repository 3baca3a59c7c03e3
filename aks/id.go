// Package aks is an engine-neutral view of the AKS clusters and pools in a
// state, a preview and Azure, with the rules that AKS holds them to.
package aks

import "strings"

// An ID names a cluster or, if Pool is set, one of its pools. Its parts keep
// the letter case that they were given in, which Azure ignores: compare with Is.
type ID struct {
	Subscription, Group, Cluster, Pool string
}

// ParseID reads the ARM id of a cluster or a pool, in any letter case.
func ParseID(text string) (ID, bool) {
	id, rest, ok := splitID(text)
	switch {
	case ok && len(rest) == 0:
		return id, true
	case ok && len(rest) == 2 && strings.EqualFold(rest[0], "agentPools") && rest[1] != "":
		return id.WithPool(rest[1]), true
	}
	return ID{}, false
}

// ClusterAbove returns the cluster that an ARM id names or lies under.
func ClusterAbove(text string) (ID, bool) {
	id, _, ok := splitID(text)
	return id, ok
}

func splitID(text string) (cluster ID, rest []string, ok bool) {
	group, rest, ok := splitGroup(text)
	if !ok || len(rest) < 4 || rest[3] == "" ||
		!strings.EqualFold(strings.Join(rest[:3], "/"), "providers/Microsoft.ContainerService/managedClusters") {
		return ID{}, nil, false
	}
	group.Cluster = rest[3]
	return group, rest[4:], true
}

// GroupAbove returns the subscription and resource group of any ARM id.
func GroupAbove(text string) (ID, bool) {
	group, _, ok := splitGroup(text)
	return group, ok
}

func splitGroup(text string) (group ID, rest []string, ok bool) {
	if !strings.HasPrefix(text, "/") || strings.ContainsAny(text, "|?#%; \n") {
		return ID{}, nil, false
	}
	parts := strings.Split(strings.TrimSuffix(text[1:], "/"), "/")
	if len(parts) < 4 || !strings.EqualFold(parts[0], "subscriptions") || !strings.EqualFold(parts[2], "resourceGroups") ||
		parts[1] == "" || parts[3] == "" {
		return ID{}, nil, false
	}
	return ID{Subscription: parts[1], Group: parts[3]}, parts[4:], true
}

// String spells the fixed segments as azurerm demands, not as AKS returns
// them. Without a Cluster it is the resource group's id.
func (id ID) String() string {
	text := "/subscriptions/" + id.Subscription + "/resourceGroups/" + id.Group
	if id.Cluster != "" {
		text += "/providers/Microsoft.ContainerService/managedClusters/" + id.Cluster
	}
	if id.Pool != "" {
		text += "/agentPools/" + id.Pool
	}
	return text
}

// Key is the same for ids that name the same resource.
func (id ID) Key() string { return strings.ToLower(id.String()) }

// Is reports whether two ids name the same resource.
func (id ID) Is(other ID) bool {
	return strings.EqualFold(id.Pool, other.Pool) && strings.EqualFold(id.Cluster, other.Cluster) &&
		strings.EqualFold(id.Group, other.Group) && strings.EqualFold(id.Subscription, other.Subscription)
}

// WithPool is the id of one of the cluster's pools or, given "", of the cluster.
func (id ID) WithPool(name string) ID {
	id.Pool = name
	return id
}

// Describe names the resource in a sentence: "cluster aks-demo" or "pool spot".
func (id ID) Describe() string {
	if id.Pool != "" {
		return "pool " + id.Pool
	}
	return "cluster " + id.Cluster
}
