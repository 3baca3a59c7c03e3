//go:build engines && unix

package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

// clusterExtras are settings whose absence from an entry would replace the cluster.
const clusterExtras = `  node_resource_group     = "rg-nodes"
  private_cluster_enabled = true
  network_profile {
    network_plugin = "azure"
    network_policy = "calico"
    service_cidr   = "10.9.0.0/16"
    dns_service_ip = "10.9.0.10"
  }
  linux_profile {
    admin_username = "ops"
    ssh_key {
      key_data = "ssh-rsa AAAA"
    }
  }
`

func TestAdoptClusterInTerraform(t *testing.T) {
	forEach(t, map[string]string{"azurerm 3": testbed.Azurerm3, "azurerm 4": testbed.Azurerm4}, func(t *testing.T, version string) {
		config, _, _ := strings.Cut(testbed.ClusterConfig, `resource "azurerm_kubernetes_cluster_node_pool"`)
		tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: config + `data "azurerm_resource_group" "main" { name = "rg-demo" }`, Azurerm: version})
		tf.Replace("main.tf", "  identity {", clusterExtras+"  identity {")
		tf.Apply().WantSuccess(t)
		tf.Run("state", "rm", "azurerm_kubernetes_cluster.main").WantSuccess(t) // as a create that timed out leaves it

		at(t, tf.Workdir).repair("adopt-cluster")
		if action := tf.Plan("-refresh=false").Changes["azurerm_kubernetes_cluster.main"]; action != "" && action != "update" {
			t.Errorf("without a refresh the plan would %s the cluster", action)
		}
		tf.Plan().WantChanges(t, nil)
	})
}

func TestAdoptClusterInPulumi(t *testing.T) {
	forEach(t, map[string]string{"1.x": testbed.Native1, "3.x": testbed.Native3}, func(t *testing.T, version string) {
		p := deployed(t, version, testbed.Group())
		withoutCluster := p.Export()
		p.SetProgram(testbed.Group(), testbed.Cluster())
		p.Up().WantSuccess(t)
		p.Import(withoutCluster).WantSuccess(t)

		at(t, p.Workdir).repair("adopt-cluster")
		pulumiStaysAt(t, p, nil)
	})
}

func TestInterruptedOperationsOnAPool(t *testing.T) {
	const path = "/agentPools/batch$"
	id, pool := armsim.PoolID(testbed.ClusterID, "batch"), testbed.Pool("batch", nil)
	larger := pool.With(testbed.Object{"count": 3})
	succeed := func(sim *armsim.Server) error { return sim.SetProvisioningState(id, "Succeeded") }
	type crash struct {
		before, after []testbed.Resource
		stall         armsim.Fault
		finish        func(*armsim.Server) error // what Azure goes on to do
		next          map[string]string
	}
	forEach(t, map[string]crash{
		"create that went through": {
			after: []testbed.Resource{pool}, stall: armsim.Fault{Method: http.MethodPut, Path: path, NeverFinish: true}, finish: succeed,
		},
		"create that failed": {
			after: []testbed.Resource{pool}, stall: armsim.Fault{Method: http.MethodPut, Path: path, NeverFinish: true},
			finish: func(sim *armsim.Server) error { return sim.SetProvisioningState(id, "Failed") }, next: map[string]string{"batch": "update"},
		},
		"update that went through": {
			before: []testbed.Resource{pool}, after: []testbed.Resource{larger},
			stall: armsim.Fault{Method: http.MethodPut, Path: path, NeverFinish: true}, finish: succeed,
		},
		"update that never arrived": {
			before: []testbed.Resource{pool}, after: []testbed.Resource{larger},
			stall: armsim.Fault{Method: http.MethodPut, Path: path, Hang: true}, finish: succeed, next: map[string]string{"batch": "update"},
		},
		"delete that went through": {
			before: []testbed.Resource{pool}, stall: armsim.Fault{Method: http.MethodDelete, Path: path, NeverFinish: true},
			finish: func(sim *armsim.Server) error { return sim.Delete(id) },
		},
	}, func(t *testing.T, c crash) {
		base := []testbed.Resource{testbed.Group(), testbed.Cluster()}
		p := deployed(t, testbed.Native1, append(base, c.before...)...)
		p.SetProgram(append(base, c.after...)...)
		p.Crash(c.stall)
		must(t, c.finish(p.ARM))

		o := at(t, p.Workdir)
		o.plan("resolve-pending-operations")
		o.apply(0)
		p.Preview().WantChanges(t, c.next)
		if checkpoint, err := os.ReadFile(p.Checkpoint); err != nil || strings.Contains(string(checkpoint), "pending_operations") {
			t.Errorf("an operation is still pending (%v)", err)
		}
	})
}

func TestInterruptedCreateOfAClusterKeepsItsSecret(t *testing.T) {
	t.Parallel()
	const password = "planted-Passw0rd-of-windows"
	p := deployed(t, testbed.Native1, testbed.Group())
	p.SetProgram(testbed.Group(), testbed.Cluster().With(testbed.Object{
		"windowsProfile": testbed.Object{"adminUsername": "ops", "adminPassword": testbed.Secret(password)},
	}))
	p.Crash(armsim.Fault{Method: http.MethodPut, Path: "/aks-demo$", NeverFinish: true})
	o := at(t, p.Workdir)
	if f := o.finds("resolve-pending-operations"); !strings.Contains(f.Blocked, "Creating") {
		t.Errorf("want it to wait for Azure, got %+v", f)
	}
	must(t, p.ARM.SetProvisioningState(testbed.ClusterID, "Succeeded"))

	o.repair("adopt-cluster")
	p.Preview().WantChanges(t, nil) // without the password, this would be a replacement
	if patch, err := os.ReadFile(o.patch); err != nil || strings.Contains(string(patch), password) {
		t.Errorf("the patch holds the password (%v)", err)
	}
}
