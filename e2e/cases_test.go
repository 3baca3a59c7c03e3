//go:build engines && unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

const (
	mainCluster = "azurerm_kubernetes_cluster.main"
	userPool    = "azurerm_kubernetes_cluster_node_pool.user"
	spotPool    = "azurerm_kubernetes_cluster_node_pool.spot"
)

// planBoth plans every fix that the evidence proves. It returns the program's
// diff, and whether there is one and a patch.
func (o operator) planBoth(flags ...string) (diff string, hasDiff, hasPatch bool) {
	o.t.Helper()
	diff = filepath.Join(o.t.TempDir(), "program.diff")
	_ = os.Remove(o.patch)
	o.run(0, append([]string{"plan", "--out", o.patch, "--program-diff", diff}, flags...)...)
	_, diffErr := os.Stat(diff)
	_, patchErr := os.Stat(o.patch)
	return diff, diffErr == nil, patchErr == nil
}

func (o operator) gitApply(diff string) {
	o.t.Helper()
	git, err := exec.LookPath("git")
	must(o.t, err)
	if output, err := o.bed.Command(git, "apply", diff).CombinedOutput(); err != nil {
		o.t.Fatalf("git apply: %v\n%s", err, output)
	}
}

func creating(addresses ...string) map[string]string {
	changes := map[string]string{}
	for _, address := range addresses {
		changes[address] = "create"
	}
	return changes
}

// TestCasesAreCured repairs each recorded case that the state or a literal in the
// configuration can cure, naming no fix, and has azurerm plan the result.
func TestCasesAreCured(t *testing.T) {
	type cure struct {
		state, program bool
		leaves         map[string]string
	}
	const module = `module.aks["demo"].azurerm_kubernetes_cluster`
	rebuilt := []string{mainCluster, userPool, spotPool, "terraform_data.workload", "terraform_data.bootstrap"}
	forEach(t, map[string]cure{
		"02-pool-exists":                {state: true},
		"02-pool-create-failed":         {state: true},
		"03-spot-injected":              {program: true},
		"03-spot-eviction-policy":       {program: true},
		"04-cluster-deleted":            {state: true, leaves: creating(rebuilt...)},
		"04-resource-group-deleted":     {state: true, leaves: creating(append(rebuilt, "azurerm_resource_group.main")...)},
		"04-failed-replace":             {state: true, leaves: creating(rebuilt...)},
		"04-cluster-deleted-kubernetes": {state: true, leaves: creating(append(rebuilt, "kubernetes_namespace_v1.apps")...)},
		"04-cluster-deleted-data-source": {state: true, program: true, leaves: map[string]string{
			module + ".this": "create", module + `_node_pool.this["user"]`: "create", module + `_node_pool.this["gpu.spot"]`: "create",
			"terraform_data.workload[0]": "create", "terraform_data.workload[1]": "create", "data.azurerm_kubernetes_cluster.lookup": "read",
		}},
		"05-default-pool-swapped":    {state: true, program: true},
		"05-default-pool-ambiguous":  {state: true},
		"06-cluster-address-renamed": {state: true},
		"06-version-skew":            {program: true, leaves: map[string]string{mainCluster: "update"}},
		"06-version-skew-user-pool":  {program: true, leaves: map[string]string{mainCluster: "update", userPool: "update"}},
		"07-autoscaler-default-pool": {program: true},
		"07-autoscaler-drift":        {program: true},
		"08-tainted-cluster":         {state: true, leaves: creating(userPool, spotPool, "terraform_data.bootstrap")},
		"08-deposed-same-id":         {state: true},
		"09-id-casing":               {state: true},
		"09-id-name-casing":          {state: true},
	}, func(t *testing.T, want cure) {
		name := filepath.Base(t.Name())
		tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: name})
		o := at(t, tf.Workdir)
		evidence := []string{"--no-program"}
		// The recorded plan saves a run of the engine. Some cases cannot plan at all.
		if recorded := testbed.Testdata("cases", "terraform", name, "plan.json"); exists(recorded) {
			evidence = []string{"--preview", recorded}
		}
		diff, hasDiff, hasPatch := o.planBoth(append(evidence, "--with-dependents")...)
		if hasDiff != want.program || hasPatch != want.state {
			t.Fatalf("a program diff: %t, want %t; a patch: %t, want %t", hasDiff, want.program, hasPatch, want.state)
		}
		if hasDiff {
			o.gitApply(diff)
		}
		if hasPatch {
			o.apply(0, "--skip-rehearsal")
		}
		tf.Plan().WantChanges(t, want.leaves)
	})
}

// With another system pool ahead of the temporary one, refresh would lose track of a rotation.
func TestRotationResumesBesideAnotherSystemPool(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "05-rotation-half-done"})
	must(t, tf.ARM.PutPool(testbed.ClusterID, "other", armsim.Object{"mode": "System"}))
	must(t, tf.ARM.OrderPools(testbed.ClusterID, "other"))

	o := at(t, tf.Workdir)
	o.plan("finish-rotation").says("refresh takes pool other for the default pool")
	o.apply(0, "--skip-rehearsal")
	tf.Plan().WantChanges(t, map[string]string{mainCluster: "update"})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
