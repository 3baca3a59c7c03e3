//go:build unix

package main

import (
	"io"
	"testing/fstest"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed/bigstate"
	"github.com/statemend/statemend/state"
)

// An engine is a state format, with the ways to remove the first cluster from it.
type engine struct {
	name  string
	write func(bigstate.Size, io.Writer) error
	// takesGroup says that the engine's command removes the cluster's resource group too.
	takesGroup bool
	// cluster is the first cluster's address, and allClusters a pattern for every one.
	cluster, allClusters string
	// destroyPlan is the engine's plan, as JSON, that destroys these entries.
	destroyPlan func([]*state.Resource) armsim.Object
	// command is the engine's own way to remove them.
	command peer
	jq      []string
}

func engines() []engine {
	return []engine{{
		name: "pulumi", write: bigstate.Size.WritePulumi,
		cluster: bigstate.ClusterURN(0), allClusters: "*ManagedCluster::aks-*",
		destroyPlan: pulumiDestroyPlan,
		command: peer{
			name: "pulumi state delete",
			args: []string{"pulumi", "state", "delete", bigstate.ClusterURN(0), "--target-dependents", "--yes", "--stack", "dev"},
			load: loadPulumi, file: pulumiCheckpoint,
			beside: fstest.MapFS{"Pulumi.yaml": {Data: []byte("name: aks\nruntime: yaml\n")}, ".pulumi/meta.yaml": {Data: []byte("version: 1\n")}},
		},
		jq: []string{"--indent", "4", "--arg", "urn", bigstate.ClusterURN(0), pulumiFilter},
	}, {
		name: "terraform", write: bigstate.Size.WriteTerraform,
		takesGroup: true,
		cluster:    bigstate.Module(0) + ".azurerm_kubernetes_cluster.main", allClusters: "*.azurerm_kubernetes_cluster.main",
		destroyPlan: terraformDestroyPlan,
		command: peer{
			name: "terraform state rm",
			args: []string{"terraform", "state", "rm", bigstate.Module(0)},
			file: "terraform.tfstate",
		},
		jq: []string{"--arg", "gone", bigstate.Module(0), `.serial += 1 | .resources |= map(select(.module != $gone))`},
	}}
}

// pulumiFilter needs one pass, because a resource comes after all that it refers to.
const pulumiFilter = `
(reduce .deployment.resources[] as $r ({($urn): true};
	if any(.[$r.parent // empty, $r.dependencies[]?, ($r.provider // empty | split("::")[:-1] | join("::"))]; .)
	then .[$r.urn] = true end)) as $gone
| .deployment.resources |= map(select($gone[.urn] | not))`

func pulumiDestroyPlan(entries []*state.Resource) armsim.Object {
	steps := make([]armsim.Object, len(entries))
	for i, r := range entries {
		steps[i] = armsim.Object{"op": "delete", "urn": r.Address.Name, "provider": r.Provider, "oldState": r.Entry()}
	}
	return armsim.Object{"steps": steps, "changeSummary": armsim.Object{"delete": len(steps)}}
}

func terraformDestroyPlan(entries []*state.Resource) armsim.Object {
	changes := make([]armsim.Object, len(entries))
	for i, r := range entries {
		changes[i] = armsim.Object{
			"address": r.Address.Name, "mode": "managed", "type": r.Type,
			"change": armsim.Object{"actions": []string{"delete"}, "before": r.Outputs(), "after": nil},
		}
	}
	return armsim.Object{"format_version": "1.2", "complete": true, "resource_changes": changes}
}
