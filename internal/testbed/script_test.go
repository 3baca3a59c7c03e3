//go:build engines

package testbed_test

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/statemend/statemend/internal/testbed"
)

// Main puts a folder of commands first on the PATH, as Script expects.
func TestMain(m *testing.M) { testscript.Main(m, nil) }

func TestScript(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			testbed.NewTerraform(env.T().(testing.TB), testbed.TerraformOptions{Case: "01-healthy", Dir: env.WorkDir}).Script(env)
			return nil
		},
	})
}

func TestEnterReplacesInheritedSettings(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "inherited")
	testbed.NewTerraform(t, testbed.TerraformOptions{Case: "01-healthy"}).Enter()
	out, err := exec.Command("terraform", "state", "list").CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("azurerm_kubernetes_cluster.main")) {
		t.Errorf("%v: %s", err, out)
	}
}
