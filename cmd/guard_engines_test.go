//go:build engines

package cmd_test

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/testbed"
)

// wantVerdict runs statemend in a project, and demands its exit code and a text.
func wantVerdict(t *testing.T, w *testbed.Workdir, stdin []byte, code int, text string, args ...string) {
	t.Helper()
	path, err := exec.LookPath("statemend")
	if err != nil {
		t.Fatal(err)
	}
	command := w.Command(path, args...)
	command.Stdin = bytes.NewReader(stdin)
	out, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != code || !strings.Contains(string(out), text) {
		t.Errorf("%v: want exit %d and %q, got exit %d:\n%s", args, code, text, got, out)
	}
}

func TestGuardAndExplainWithTerraform(t *testing.T) {
	for name, tofu := range map[string]bool{"terraform": false, "tofu": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "02-pool-exists", Tofu: tofu})
			const exists, pool = "already exists in Azure", "azurerm_kubernetes_cluster_node_pool."
			wantVerdict(t, tf.Workdir, nil, 2, exists, "guard")
			failed := tf.Apply("-json")
			wantVerdict(t, tf.Workdir, []byte(failed.Stdout), 0, "confirmed by diagnosis", "explain", "--dir", ".")

			tf.Run("plan", "-out=plan.bin", "-target="+pool+"extra").WantSuccess(t)
			wantVerdict(t, tf.Workdir, nil, 2, "partial", "guard", "plan.bin")

			// Importing, moving and forgetting destroy nothing.
			tf.Replace("main.tf", `"azurerm_kubernetes_cluster_node_pool" "spot"`, `"azurerm_kubernetes_cluster_node_pool" "cheap"`)
			tf.Write("moves.tf", "moved {\n from = "+pool+"spot\n to = "+pool+"cheap\n}\n"+
				"import {\n to = "+pool+"extra\n id = \""+testbed.ClusterID+"/agentPools/extra\"\n}\n")
			tf.Run("plan", "-out=plan.bin").WantSuccess(t)
			wantVerdict(t, tf.Workdir, []byte(tf.Read("plan.bin")), 0, "Nothing found", "guard", "--strict", "--dir", ".")

			tf.Write("main.tf", strings.Split(tf.Read("main.tf"), `resource "azurerm_kubernetes_cluster_node_pool" "extra"`)[0])
			tf.Replace("main.tf", `"azurerm_kubernetes_cluster_node_pool" "cheap" {`, `"azurerm_kubernetes_cluster_node_pool" "cheap" {`+"\n count = 0")
			tf.Write("moves.tf", "")
			wantVerdict(t, tf.Workdir, nil, 2, "deletes pool spot", "guard", "--strict")
			if !tofu {
				tf.Write("moves.tf", "removed {\n from = "+pool+"spot\n lifecycle {\n destroy = false\n }\n}\n")
			} else {
				tf.Write("moves.tf", "removed {\n from = "+pool+"spot\n}\n")
			}
			wantVerdict(t, tf.Workdir, nil, 0, "Nothing found", "guard", "--strict")
		})
	}
}

func TestGuardAndExplainWithPulumi(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	group, cluster, user := testbed.Group(), testbed.Cluster(), testbed.Pool("user", nil)
	p.SetProgram(group, cluster, user)
	p.Up().WantSuccess(t)
	wantVerdict(t, p.Workdir, nil, 0, "Nothing found", "guard", "--strict")
	wantVerdict(t, p.Workdir, p.Preview("--refresh").JSON, 0, "Nothing found", "guard", "--strict", "--dir", ".")

	// What guard predicts is how the update fails.
	p.SetProgram(group, testbed.Cluster(testbed.Profile("system", testbed.Object{"mode": "System"}), testbed.Profile("second", nil)), user)
	wantVerdict(t, p.Workdir, nil, 2, "inline-pool-added", "guard")
	wantVerdict(t, p.Workdir, []byte(p.Up().Stdout), 0, "inline-pool-added", "explain")

	// A new name is refused, unless an alias goes with it.
	renamed := user
	renamed.Name = "workers"
	p.SetProgram(group, cluster, renamed)
	wantVerdict(t, p.Workdir, nil, 2, "follow-rename", "guard")
	p.Replace("program.json", `"name": "workers",`, `"name": "workers", "aliases": [{"urn": "`+p.Resources()["user"].URN+`"}],`)
	wantVerdict(t, p.Workdir, nil, 0, "Nothing found", "guard", "--strict")

	if err := p.ARM.PutPool(testbed.ClusterID, "extra", nil); err != nil {
		t.Fatal(err)
	}
	extra := testbed.Pool("extra", nil)
	extra.ImportID = testbed.ClusterID + "/agentPools/extra"
	p.SetProgram(group, cluster, user, extra)
	wantVerdict(t, p.Workdir, nil, 0, "Nothing found", "guard", "--strict")
}

func TestGuardWithInterruptedPulumi(t *testing.T) {
	for name, want := range map[string]struct {
		code int
		text string
	}{
		"delete-twin-same-id": {2, "deletes the living cluster"},
		"delete-twin":         {0, "deletes pool batch"},
		"pending-replacement": {0, "Nothing found"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantVerdict(t, testbed.NewPulumi(t, testbed.PulumiOptions{Case: name}).Workdir, nil, want.code, want.text, "guard")
		})
	}
}
