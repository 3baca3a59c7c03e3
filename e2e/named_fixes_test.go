//go:build engines && unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

const (
	extraPool      = "azurerm_kubernetes_cluster_node_pool.extra"
	extraPoolBlock = `resource "azurerm_kubernetes_cluster_node_pool" "extra" {
  name                  = "extra"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id
  vm_size               = "Standard_E4s_v5"
  node_count            = 3
  upgrade_settings {
    max_surge = "10%"
  }
}
`
)

func generations() map[string]string {
	return map[string]string{"1.x": testbed.Native1, "2.x": testbed.Native2, "3.x": testbed.Native3}
}

func TestAdoptPoolInTerraform(t *testing.T) {
	forEach(t, map[string]testbed.TerraformOptions{
		"azurerm 4": {Config: testbed.ClusterConfig, HTTPBackend: true},
		"azurerm 3": {Config: testbed.ClusterConfig, Azurerm: testbed.Azurerm3},
		"OpenTofu":  {Config: testbed.ClusterConfig, Tofu: true},
	}, func(t *testing.T, options testbed.TerraformOptions) {
		tf := testbed.NewTerraform(t, options)
		tf.Apply().WantSuccess(t)
		must(t, tf.ARM.PutPool(testbed.ClusterID, "extra", armsim.Object{"vmSize": "Standard_E4s_v5", "count": 3}))
		tf.Write("extra.tf", extraPoolBlock)
		tf.Apply().WantFailure(t, "already exists")

		at(t, tf.Workdir).repair("adopt-pool")
		tf.Plan("-refresh=false").WantChanges(t, nil) // so the entry is complete, not filled in by a refresh
		terraformStaysAt(t, tf, nil)
	})
}

func TestAdoptPoolInPulumi(t *testing.T) {
	forEach(t, generations(), func(t *testing.T, version string) {
		// Unless ignored, any standalone pool spoils the cluster's preview after a refresh.
		cluster := testbed.Cluster().Ignoring("agentPoolProfiles")
		p := deployed(t, version, testbed.Group(), cluster)
		must(t, p.ARM.PutPool(testbed.ClusterID, "batch", testbed.Profile("batch", testbed.Spot())))
		p.SetProgram(testbed.Group(), cluster, testbed.Pool("batch", testbed.Spot()))
		p.Up().WantFailure(t, "cannot create already existing resource")

		at(t, p.Workdir).repair("adopt-pool")
		pulumiStaysAt(t, p, nil)
	})
}

func TestStripInjectedTaintsInPulumi(t *testing.T) {
	forEach(t, generations(), func(t *testing.T, version string) {
		pool := testbed.Pool("spot", testbed.Spot())
		cluster := testbed.Cluster().Ignoring("agentPoolProfiles")
		p := deployed(t, version, testbed.Group(), cluster, pool)
		p.Refresh().WantSuccess(t)

		// Someone adds a taint in the portal, declares it, and refreshes.
		taints := []string{"sku=gpu:NoSchedule", "team=ml:NoSchedule"}
		must(t, p.ARM.Edit(armsim.PoolID(testbed.ClusterID, "spot"), armsim.Object{"nodeTaints": append(taints, armsim.SpotTaint)}))
		p.SetProgram(testbed.Group(), cluster, pool.With(testbed.Object{"nodeTaints": taints}))
		p.Refresh().WantSuccess(t)
		p.Preview().WantChanges(t, map[string]string{"spot": "update"})

		at(t, p.Workdir).repair("strip-injected-taints")
		pulumiStaysAt(t, p, nil)
		if outputs := fmt.Sprint(p.Resources()["spot"].Outputs["nodeTaints"]); !strings.Contains(outputs, armsim.SpotTaint) {
			t.Errorf("outputs lost Azure's taint: %s", outputs)
		}
	})
}

func TestInjectedTaintsInTerraformAreCuredByTheProgram(t *testing.T) {
	t.Parallel()
	const spot = "azurerm_kubernetes_cluster_node_pool.spot"
	declared := testbed.ClusterConfig
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: declared})
	tf.Replace("main.tf", `["`+armsim.SpotTaint+`"]`, "[]")
	tf.Apply().WantSuccess(t)
	tf.Plan().WantChanges(t, map[string]string{spot: "update"})

	op := at(t, tf.Workdir)
	if found := op.finds("declare-injected-values"); found.Cure != "program" || found.Resource != spot {
		t.Errorf("got %+v", found)
	}
	op.run(0, "plan", "--out", op.patch).says(armsim.SpotTaint)
	if _, err := os.Stat(op.patch); err == nil {
		t.Error("a patch was written, though a refresh would undo it")
	}

	tf.Write("main.tf", declared)
	terraformStaysAt(t, tf, nil)
	op.run(0, "diagnose")
}

// reordered is a stack whose inline pools a refresh has shuffled, and padded with Azure's defaults.
func reordered(t *testing.T, version string) *testbed.Pulumi {
	t.Helper()
	p := deployed(t, version, testbed.Group(), testbed.Cluster(
		testbed.Profile("system", testbed.Object{"mode": "System"}), testbed.Profile("spot", testbed.Spot()),
	).With(testbed.Object{"servicePrincipalProfile": testbed.Object{"clientId": "app", "secret": testbed.Secret(planted)}}))
	must(t, p.ARM.OrderPools(testbed.ClusterID, "spot"))
	p.Refresh().WantSuccess(t)
	return p
}

func TestReorderPoolProfilesInPulumi(t *testing.T) {
	forEach(t, generations(), func(t *testing.T, version string) {
		p := reordered(t, version)
		harm := map[bool]string{true: "replace", false: "update"}[version == testbed.Native1]
		p.Preview().WantChanges(t, map[string]string{"cluster": harm})

		at(t, p.Workdir).repair("reorder-pool-profiles")
		pulumiStaysAt(t, p, nil)
	})
}

func TestReconcileDeletedClusterInTerraform(t *testing.T) {
	forEach(t, map[string]bool{"Terraform": false, "OpenTofu": true}, func(t *testing.T, tofu bool) {
		const namespace = "kubernetes_namespace_v1.apps"
		tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "04-cluster-deleted-kubernetes", Tofu: tofu})
		tf.Plan().WantFailure(t, namespace)

		at(t, tf.Workdir).repair("reconcile-deleted-cluster")
		rebuild := tf.Plan().Changes
		if rebuild["azurerm_kubernetes_cluster.main"] != "create" || rebuild[namespace] != "create" {
			t.Fatalf("planned %v", rebuild)
		}
		terraformStaysAt(t, tf, rebuild)
	})
}

func TestReconcileDeletedClusterInPulumi(t *testing.T) {
	forEach(t, map[string]bool{"just deleted": false, "after a failed refresh": true}, func(t *testing.T, refreshed bool) {
		p := deployed(t, testbed.Native2,
			testbed.Group(), testbed.Cluster(), testbed.Pool("batch", nil), testbed.Kubernetes(), testbed.Namespace("apps"))
		must(t, p.ARM.Delete(testbed.ClusterID))
		op := at(t, p.Workdir)
		if refreshed {
			p.Refresh().WantFailure(t, "cluster is unreachable") // which leaves only the workloads
			if found := op.finds("reconcile-deleted-cluster"); found.Blocked == "" {
				t.Error("the program's word alone should not remove workloads")
			}
		} else {
			p.Preview("--refresh").WantFailure(t, "cluster is unreachable")
		}

		op.repair("reconcile-deleted-cluster")
		pulumiStaysAt(t, p, map[string]string{"cluster": "create", "batch": "create", "k8s": "create", "apps": "create"})
		p.Up().WantSuccess(t)
		p.Preview().WantChanges(t, nil)
	})
}
