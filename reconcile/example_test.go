package reconcile_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// protectClusters is a fix of your own: a pure function from a state to findings.
func protectClusters(pass fixes.Pass) ([]fixes.Finding, error) {
	var findings []fixes.Finding
	for _, cluster := range pass.Clusters {
		if pass.Doc.Engine() != state.Pulumi || cluster.Resource == nil || cluster.Resource.Protected {
			continue
		}
		findings = append(findings, fixes.Finding{
			Resource: cluster.Address, Severity: fixes.Warning, Cure: fixes.CureBoth,
			Summary: cluster.ID.Describe() + " is not protected",
			Advice:  "Set protect in the program too, or the next update takes it off.",
			Ops:     []patch.Op{patch.Set(cluster.Address, state.Keys("protect"), state.ValueOf(true))},
		})
	}
	return findings, nil
}

// This diagnoses a state with a custom fix, plans a patch, and applies it.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	file := filepath.Join(dir, "export.json")
	check(os.WriteFile(file, []byte(export), 0o600))

	// Target{Dir: "infra", Stack: "prod"} would open a live stack.
	stack, err := reconcile.Open(ctx, reconcile.Target{State: file})
	check(err)
	doc, err := stack.Backend.Read(ctx)
	check(err)

	// Diagnose. With reconcile.Azure() as the observer, the fixes would see Azure too.
	var azure reconcile.Observer
	custom := fixes.Fix{Name: "protect-clusters", Title: "Protect every cluster", Phase: fixes.Edit, Run: protectClusters}
	diagnosis, err := reconcile.Diagnose(ctx, doc, reconcile.Request{
		Catalogue: append(fixes.Catalogue(), custom),
		Fixes:     []string{custom.Name},
		Azure:     azure,
	})
	check(err)
	for _, finding := range diagnosis.Findings {
		fmt.Printf("%s: %s\n", finding.Fix, finding.Summary)
	}

	// Plan. The patch is nil if there is nothing to change; its Marshal method saves it for a review.
	p, err := diagnosis.Patch()
	check(err)
	for _, delta := range p.Diff {
		fmt.Println(delta.Effect, delta.Resource)
	}

	// Apply: check the patch, back the state up, write it and read it back.
	store := reconcile.Store{Backend: stack.Backend, Journal: reconcile.Journal{Home: dir}}
	write, err := store.Prepare(ctx, doc, p, azure, nil)
	check(err)
	entry, err := write.Commit(ctx, "clusters must be protected")
	check(err)
	fmt.Println(entry.Action, entry.Number, "is", entry.Status)

	// Output:
	// protect-clusters: cluster aks-prod is not protected
	// change urn:pulumi:prod::aks::azure-native:containerservice:ManagedCluster::main
	// apply 1 is verified
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

const export = `{"version": 3, "deployment": {"manifest": {}, "resources": [{
  "urn": "urn:pulumi:prod::aks::pulumi:providers:azure-native::default",
  "type": "pulumi:providers:azure-native",
  "custom": true,
  "id": "1"
}, {
  "urn": "urn:pulumi:prod::aks::azure-native:containerservice:ManagedCluster::main",
  "type": "azure-native:containerservice:ManagedCluster",
  "provider": "urn:pulumi:prod::aks::pulumi:providers:azure-native::default::1",
  "custom": true,
  "id": "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/aks-prod"
}]}}`
