// Package azcli spells the Azure CLI commands that findings print. Nothing runs them.
package azcli

import (
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/shell"
)

// Cluster is `az aks VERB` for the cluster that id names or lies in.
func Cluster(verb string, id aks.ID, flags ...string) string {
	return shell.Join(slices.Concat([]string{"az", "aks", verb}, scope(id), []string{"--name", id.Cluster}, flags)...)
}

// Pool is `az aks nodepool VERB` for a pool.
func Pool(verb string, id aks.ID, flags ...string) string {
	return shell.Join(slices.Concat([]string{"az", "aks", "nodepool", verb}, scope(id), []string{"--cluster-name", id.Cluster, "--name", id.Pool}, flags)...)
}

func scope(id aks.ID) []string {
	return []string{"--subscription", id.Subscription, "--resource-group", id.Group}
}
