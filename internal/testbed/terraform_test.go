//go:build engines && unix

package testbed_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

func TestAzurermAppliesThenPlansClean(t *testing.T) {
	t.Parallel()
	for _, version := range []string{testbed.Azurerm4, testbed.Azurerm3} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: testbed.ClusterConfig, Azurerm: version})
			tf.Apply().WantSuccess(t)
			tf.ARM.ClearRequests()
			tf.Plan().WantChanges(t, nil)
			if writes := tf.ARM.Writes(); len(writes) > 0 {
				t.Errorf("a plan wrote to Azure: %v", writes)
			}
		})
	}
}

func TestCaseIsStuckUntilRepaired(t *testing.T) {
	t.Parallel()
	stuck := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "02-pool-exists", Tofu: true, HTTPBackend: true})
	stuck.Plan().WantChanges(t, map[string]string{"azurerm_kubernetes_cluster_node_pool.extra": "create"})
	testbed.NewTerraform(t, testbed.TerraformOptions{Case: "02-pool-exists", Repaired: true}).Plan().WantChanges(t, nil)
}

func TestWorkloadOfDeletedClusterFailsThePlan(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "04-cluster-deleted-kubernetes"})
	tf.Plan().WantFailure(t, "kubernetes_namespace_v1.apps")
	tf.Run("state", "rm", "kubernetes_namespace_v1.apps").WantSuccess(t)
	if plan := tf.Plan(); plan.Code != 2 || plan.Changes["azurerm_kubernetes_cluster.main"] != "create" {
		t.Errorf("want the cluster created, got %s", plan.Result)
	}
}

func TestStateServerRefusesLockedAndStalePushes(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: `resource "terraform_data" "a" { input = "one" }`, HTTPBackend: true})
	tf.Apply().WantSuccess(t)
	edit := func(input string) []byte {
		return []byte(strings.NewReplacer(`"serial": 1,`, `"serial": 2,`, "one", input).Replace(string(tf.State())))
	}
	mine, theirs := edit("mine"), edit("theirs")

	tf.Backend.Lock("ci@runner", time.Now())
	tf.Pipe(mine, "state", "push", "-").WantFailure(t, "lock")
	tf.Backend.Unlock()

	tf.Backend.Before("LOCK", func() { tf.SetState(theirs) })
	tf.Pipe(mine, "state", "push", "-").WantFailure(t, "serial")
	if !bytes.Equal(tf.State(), theirs) || tf.Backend.Locked() || tf.Backend.Writes() != 1 {
		t.Errorf("after %d writes the state is:\n%s", tf.Backend.Writes(), tf.State())
	}
}

func TestHeldRunLocksLocalState(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "01-healthy-module"})
	kill := tf.Hold(armsim.Fault{Method: http.MethodGet, Path: "/resourceGroups/", Hang: true}, "plan")
	tf.Pipe(tf.State(), "state", "push", "-").WantFailure(t, "state lock")
	kill()
	tf.Plan().WantChanges(t, nil)
}
