//go:build engines && unix

package e2e

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

func TestPulumiApplyUndoAndHistoryKeepSecretsSealed(t *testing.T) {
	t.Parallel()
	p := reordered(t, testbed.Native1)
	p.Write("program.json", strings.ReplaceAll(p.Read("program.json"), planted, jsonEscaped(planted)))
	op := at(t, p.Workdir)
	original := parse(t, p.Export())

	check := unchanged(t, p.Dir, p.BackendDir)
	planned := op.plan("reorder-pool-profiles").says("pulumi preview")
	if first, _, _ := strings.Cut(planned.Stderr, "\n"); !strings.Contains(first, "Pulumi stack "+p.Stack) {
		t.Errorf("the first line does not name the stack: %q", first)
	}
	rehearsed := op.run(0, "rehearse", op.patch).says("passed", "1 to replace", "no changes")
	check()

	applied := op.apply(0, "--skip-rehearsal")
	if !bytes.Contains(p.Export("--show-secrets"), []byte(planted)) {
		t.Error("the secret was lost")
	}
	op.run(0, "history").says("reorder-pool-profiles")

	// Going back would have the cluster replaced again, so the rehearsal stands in the way.
	op.run(2, "undo", "--yes").says("replace", "cluster")
	undone := op.run(0, "undo", "--yes", "--skip-rehearsal")
	if parse(t, p.Export()).Meaning() != original.Meaning() {
		t.Error("undo did not restore the stack")
	}
	p.Preview().WantChanges(t, map[string]string{"cluster": "replace"})

	op.leftNoTraceOf(planted)
	for _, run := range []outcome{planned, rehearsed, applied, undone} {
		if strings.Contains(run.String(), planted) {
			t.Errorf("the secret shows in %s", run.Result)
		}
	}
}

// jsonEscaped spells the same string differently, so that a search for it finds only leaks.
func jsonEscaped(text string) string { return strings.ReplaceAll(text, "-", `\u002d`) }

func TestPulumiStackOutsideItsProject(t *testing.T) {
	t.Parallel()
	p := deployed(t, testbed.Native3, testbed.Group(), testbed.Cluster(), testbed.Pool("batch", nil))
	must(t, p.ARM.Delete(testbed.ClusterID))
	op := at(t, p.Workdir)
	outside := []string{"--dir", t.TempDir(), "--engine", "pulumi", "--stack", p.Stack}

	op.plan("reconcile-deleted-cluster", outside...)
	op.run(1, append([]string{"rehearse", op.patch}, outside...)...).says("not run")
	op.apply(0, outside...).says("no rehearsal")
	if _, remains := p.Resources()["cluster"]; remains {
		t.Error("the cluster is still in the stack")
	}
	op.run(0, "history").says("reconcile-deleted-cluster") // the project shares that journal

	p.Run("state", "protect", "--all", "--yes").WantSuccess(t)
	op.run(3, "undo", "--yes")
	op.run(1, "diagnose", "--stack", "prdo").says("no stack named", "pulumi stack ls")
}

func TestPulumiLockAndPendingOperations(t *testing.T) {
	t.Parallel()
	p := deployed(t, testbed.Native3, testbed.Group(), testbed.Cluster())
	p.SetProgram(testbed.Group(), testbed.Cluster(), testbed.Pool("batch", nil))
	kill := p.Hold(armsim.Fault{Method: http.MethodPut, Path: "/batch$", NeverFinish: true}, "up", "--yes", "--skip-preview")
	must(t, p.ARM.SetProvisioningState(armsim.PoolID(testbed.ClusterID, "batch"), "Succeeded"))
	kill() // and the lock stays behind
	op := at(t, p.Workdir)

	if found := op.finds("resolve-pending-operations"); !strings.Contains(found.Blocked, "may still be running") {
		t.Errorf("got %+v", found)
	}
	op.run(0, "edit", "protect", p.Resources()["cluster"].URN, "--out", op.patch).says("drops pending operations")
	check := unchanged(t, p.BackendDir)
	op.apply(3).says("locked by", "(pid ", "since")
	check()

	p.Run("cancel", "--yes").WantSuccess(t)
	op.apply(1, "--skip-rehearsal", "--yes=false").says("drops pending operations", "--yes")
	op.repair("resolve-pending-operations")
	if pending := parse(t, p.Export()).Pending(); len(pending) > 0 {
		t.Errorf("still pending: %v", pending)
	}
	p.Preview().WantChanges(t, nil)
}
