// Package e2e tests the built statemend binary with the real Terraform, OpenTofu and Pulumi
// engines, against the ARM simulator. Its tests carry the tag "engines" and need `make tools`.
//
// A test of a fix gets a stack from package testbed stuck, and then has an operator repair it:
//
//	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "02-pool-exists"})
//	tf.Plan().WantChanges(t, map[string]string{extraPool: "create"})
//	at(t, tf.Workdir).repair("adopt-pool")
//	terraformStaysAt(t, tf, nil)
package e2e
