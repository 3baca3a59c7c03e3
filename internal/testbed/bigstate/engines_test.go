//go:build engines

package bigstate_test

import (
	"bytes"
	"testing"

	"github.com/statemend/statemend/internal/testbed"
	"github.com/statemend/statemend/internal/testbed/bigstate"
)

func TestPulumiImportsTheState(t *testing.T) {
	t.Parallel()
	state := generate(t, bigstate.Size{Resources: 250}.WritePulumi)
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	p.Import(state).WantSuccess(t)
	if !bytes.Equal(p.Export(), state) {
		t.Error("the engine lays the state out differently")
	}
	p.Run("state", "delete", bigstate.ClusterURN(0), "--target-dependents", "--yes").WantSuccess(t)
	if n := len(p.Resources()); n != 250-98 {
		t.Errorf("%d resources remain, want all but a cluster and its 97 dependants", n)
	}
}

func TestTerraformImportsTheState(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: `provider "kubernetes" {}`})
	tf.Pipe(generate(t, bigstate.Size{Resources: 250}.WriteTerraform), "state", "push", "-").WantSuccess(t)
	tf.Run("show", "-json").WantSuccess(t) // checks attributes against the schemas, and configures no provider
	tf.Run("state", "rm", bigstate.Module(0)).WantSuccess(t)
	if n := bytes.Count(tf.Run("state", "list").WantSuccess(t), []byte("\n")); n != 150 {
		t.Errorf("%d resources remain, want 150", n)
	}
}
