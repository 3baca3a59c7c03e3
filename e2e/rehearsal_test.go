//go:build engines && unix

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

// Three easy ways to rehearse are wrong. A push in a copied directory overwrites the real state,
// `plan -state=FILE` ignores the file, and a copy of the directory alone loses "../module".
func TestRehearsalAvoidsTheEasyMistakes(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: true, Dir: filepath.Join(repo, "envs", "prod")})
	tf.Write("../../shared/size.txt", "Standard_E4s_v5")
	tf.Write("../../modules/sizes/main.tf", `output "extra" { value = file("${path.module}/../../shared/size.txt") }`)
	tf.Write("sizes.tf", `module "sizes" { source = "../../modules/sizes" }`)
	tf.Replace("main.tf", `"Standard_E4s_v5"`, "module.sizes.extra")
	tf.Run("init").WantSuccess(t)
	op.plan("adopt-pool")

	check := unchanged(t, repo)
	tf.Backend.Before("LOCK", func() { t.Error("the real state was locked") })
	rehearsal := op.run(0, "rehearse", op.patch)

	t.Run("the real state is not written", func(t *testing.T) {
		if tf.Backend.Writes() > 0 || hasExtraPool(t, tf.State()) {
			t.Error("it was")
		}
		check()
	})
	t.Run("the engine plans the scratch state", func(t *testing.T) {
		outcome{rehearsal.Result, t}.says("1 to create", "no changes")
	})
	t.Run("modules and files outside the directory resolve", func(t *testing.T) {
		outcome{rehearsal.Result, t}.says("passed")
	})
}

func TestKilledRehearsalLeavesTheProjectAlone(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{})
	op.plan("adopt-pool")
	defer unchanged(t, tf.Dir)()

	tf.ARM.ClearRequests()
	tf.ARM.Inject(armsim.Fault{Path: "/resourceGroups/[^/]+$", Hang: true})
	rehearse := tf.Command(binary, "rehearse", op.patch)
	must(t, rehearse.Start())
	for deadline := time.Now().Add(5 * time.Minute); !isWaiting(tf.ARM) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	must(t, rehearse.Process.Signal(syscall.SIGKILL))
	_ = rehearse.Wait()
}

func isWaiting(arm *armsim.Server) bool {
	requests := arm.Requests()
	return len(requests) > 0 && requests[len(requests)-1].Status == 0
}

func TestApplyRefusesWhatTheRehearsalDoesNotPass(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{})
	op.plan("adopt-pool")
	tf.Replace("main.tf", extraPoolBlock, "")
	check := unchanged(t, tf.Dir)

	// Undeclared, the adopted pool would be deleted.
	op.run(2, "rehearse", op.patch, "--format", "json").says(`"failed"`, extraPool)
	op.apply(2).says("delete", extraPool, "eclare")
	check()

	// A plan that cannot run is no pass.
	tf.Write("extra.tf", extraPoolBlock+`variable "region" {}`)
	op.run(1, "rehearse", op.patch, "--format", "markdown").says("not run", "--var-file")
	op.apply(2).says("--skip-rehearsal")
	if hasExtraPool(t, tf.State()) {
		t.Fatal("the patch was applied")
	}
	op.apply(0, "--skip-rehearsal")
}

func TestRehearsalOfAStateFileLeavesTheBackendUnread(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: true})
	pulled := filepath.Join(t.TempDir(), "pulled.tfstate")
	must(t, os.WriteFile(pulled, tf.State(), 0o600))
	tf.Backend.Before("GET", func() { t.Error("the backend was read") })

	op.plan("adopt-pool", "--state", pulled, "--dir", ".")
	op.run(0, "rehearse", op.patch, "--state", pulled, "--dir", ".").says("passed", "no changes")
}
