// Package testbed runs the real Terraform, OpenTofu and Pulumi engines against
// the ARM simulator, for tests tagged "engines". It needs `make tools`.
//
// Terraform and OpenTofu use the real azurerm provider:
//
//	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "02-pool-exists"})
//	plan := tf.Plan() // plan.Code is 2; plan.Changes maps the pool's address to "create"
//	tf.SetState(repair(tf.State()))
//	tf.Plan().WantChanges(t, nil)
//
// Pulumi uses a file backend, and stand-ins for the language host and for the
// azure-native and Kubernetes providers. That proves what the engine does, but
// of azure-native only what package native models:
//
//	p := testbed.NewPulumi(t, testbed.PulumiOptions{Version: testbed.Native1})
//	p.SetProgram(testbed.Group(), testbed.Cluster(), testbed.Pool("spot", testbed.Spot()))
//	p.Up().WantSuccess(t)
//	err := p.ARM.PutPool(testbed.ClusterID, "extra", nil) // someone in the portal
//	p.Refresh().WantSuccess(t)
//	p.Preview().WantChanges(t, map[string]string{"cluster": "update"})
//
// Both are a [Workdir], with a minimal environment of its own. Hand that to
// statemend with [Workdir.Env] (a child process), [Workdir.Enter] (this
// process) or [Workdir.Script] (testscript):
//
//	Setup: func(env *testscript.Env) error {
//		t := env.T().(testing.TB)
//		testbed.NewTerraform(t, testbed.TerraformOptions{Case: "01-healthy", Dir: env.WorkDir}).Script(env)
//		return nil
//	}
//
// The engines' requests are in the simulator's log too; statemend's are those
// that carry armsim.Token.
//
// Keep tests quick by starting from a case. azurerm needs 20 seconds to create
// a resource group and 10 for each delete.
package testbed
