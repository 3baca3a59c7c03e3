//go:build engines && unix

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
	"github.com/statemend/statemend/state"
)

// planted is a secret that must not be found anywhere afterwards.
const planted = "planted-7f3a9c-secret"

// poolMissing is a stack whose program declares a pool that Azure has and the state lacks.
func poolMissing(t *testing.T, options testbed.TerraformOptions) (*testbed.Terraform, operator) {
	t.Helper()
	options.Case = "02-pool-exists"
	tf := testbed.NewTerraform(t, options)
	return tf, at(t, tf.Workdir)
}

func parse(t *testing.T, data []byte) *state.Document {
	t.Helper()
	doc, err := state.Parse("the stored state", data)
	must(t, err)
	return doc
}

func hasExtraPool(t *testing.T, data []byte) bool {
	t.Helper()
	return parse(t, data).Find(state.Address{Name: extraPool}) != nil
}

func TestTerraformApplyUndoAndHistory(t *testing.T) {
	forEach(t, map[string]bool{"local backend": false, "http backend": true}, func(t *testing.T, http bool) {
		tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: http})
		original := parse(t, tf.State())

		check := unchanged(t, tf.Dir)
		found := op.run(2, "diagnose").says("adopt-pool", "terraform plan")
		if first, _, _ := strings.Cut(found.Stderr, "\n"); !strings.Contains(first, "Terraform workspace default") {
			t.Errorf("the first line does not name the state: %q", first)
		}
		op.plan("adopt-pool")
		check()

		op.apply(0).says("passed")
		if !hasExtraPool(t, tf.State()) {
			t.Fatal("the pool was not adopted")
		}
		op.apply(3, "--skip-rehearsal")
		op.run(0, "history").says("adopt-pool")

		op.run(0, "undo", "--yes").says("passed")
		if undone := parse(t, tf.State()); undone.Meaning() != original.Meaning() || undone.Serial() <= original.Serial() {
			t.Errorf("undo left serial %d, with the pool: %v", undone.Serial(), hasExtraPool(t, tf.State()))
		}
		op.run(0, "history").says("undone")
	})
}

func TestUndoRefusesOnceTheStackHasMovedOn(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{})
	op.plan("adopt-pool")
	op.apply(0, "--skip-rehearsal").says("no rehearsal")
	tf.Run("state", "rm", "terraform_data.bootstrap").WantSuccess(t)

	defer unchanged(t, tf.Dir)()
	op.run(3, "undo", "--yes").says(op.getenv("STATEMEND_HOME"))
}

func TestOnlyTheNamedWorkspaceIsReadAndWritten(t *testing.T) {
	forEach(t, map[string]bool{"--workspace": false, "TF_WORKSPACE": true}, func(t *testing.T, byVariable bool) {
		const prodState = "terraform.tfstate.d/prod/terraform.tfstate"
		tf, op := poolMissing(t, testbed.TerraformOptions{})
		tf.Write(prodState, string(tf.State()))
		tf.Replace("main.tf", `"aks-demo"`, `terraform.workspace == "prod" ? "aks-demo" : "another"`)
		others := tf.State()

		flags := []string{"--workspace", "prod"}
		if byVariable {
			flags = nil
			tf.Setenv("TF_WORKSPACE", "prod")
		}
		op.plan("adopt-pool", flags...).says("workspace prod")
		op.apply(0, flags...).says("passed", "no changes")
		if !hasExtraPool(t, []byte(tf.Read(prodState))) || !bytes.Equal(tf.State(), others) {
			t.Error("the wrong workspace was written")
		}

		op.run(1, "diagnose", "--workspace", "prdo").says("no such workspace", `"prod"`)
		for _, path := range []string{".terraform/environment", "terraform.tfstate.d/prdo"} {
			if _, err := os.Stat(filepath.Join(tf.Dir, path)); err == nil {
				t.Errorf("%s was created", path)
			}
		}
	})
}

func TestTerraformLocksAndConcurrentWrites(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: true})
	tf.Setenv("TF_CLI_ARGS_state_push", "-force")
	original := parse(t, tf.State())

	tf.Backend.Lock("ci@runner", time.Now().Add(-2*time.Hour))
	op.plan("adopt-pool") // reading and planning take no lock
	op.apply(3, "--skip-rehearsal").says("locked by ci@runner for 2h", "may still be running")
	if !tf.Backend.Locked() {
		t.Fatal("the lock was broken")
	}
	tf.Backend.Unlock()

	editor := original.Edit()
	must(t, editor.Remove(state.Address{Name: "terraform_data.bootstrap"}))
	theirs := editor.Done().WithSerial(original.Serial() + 1).Bytes()
	tf.Backend.Before("LOCK", func() { tf.SetState(theirs) })
	op.apply(3, "--skip-rehearsal")
	if !bytes.Equal(tf.State(), theirs) || tf.Backend.Writes() > 0 {
		t.Error("a concurrent write was overwritten")
	}
	op.run(1, "undo", "--yes", "--skip-rehearsal")
}

func TestLocalLockOfARunningPlan(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{})
	op.plan("adopt-pool")
	tf.Hold(armsim.Fault{Path: "/resourceGroups/[^/]+$", Hang: true}, "plan")
	op.apply(3, "--skip-rehearsal").says("locked by", "@", "since")
}

func TestKilledApplyLeavesOneStateOrTheOther(t *testing.T) {
	forEach(t, map[string]string{"before the push": "GET", "during the push": "LOCK"}, func(t *testing.T, method string) {
		tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: true})
		op.plan("adopt-pool")

		apply := tf.Command(binary, "apply", op.patch, "--yes", "--skip-rehearsal")
		apply.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		reached, killed, unlocked := make(chan struct{}), make(chan struct{}), make(chan struct{})
		var stall func()
		stall = func() {
			if entries, _ := filepath.Glob(filepath.Join(op.getenv("STATEMEND_HOME"), "journal/*/1/entry.json")); entries == nil {
				tf.Backend.Before(method, stall)
				return
			}
			close(reached)
			<-killed
		}
		tf.Backend.Before(method, stall)
		tf.Backend.Before("UNLOCK", func() { close(unlocked) })
		must(t, apply.Start())
		await(t, reached)
		must(t, syscall.Kill(-apply.Process.Pid, syscall.SIGKILL))
		_ = apply.Wait()
		op.run(0, "diagnose", "--offline").says("was interrupted", "this is the old state")
		close(killed)
		if method == "GET" {
			op.apply(0, "--skip-rehearsal")
			return
		}

		await(t, unlocked) // the push outlives statemend, and frees its lock
		if !hasExtraPool(t, tf.State()) {
			t.Fatal("the push did not finish")
		}
		op.run(0, "history").says("was interrupted", "this is the new state")
		op.run(0, "undo", "--yes", "--skip-rehearsal")
	})
}

func await(t *testing.T, event <-chan struct{}) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(5 * time.Minute):
		t.Fatal("gave up waiting")
	}
}

func TestEncryptedOpenTofuStateStaysEncrypted(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{Tofu: true})
	plain := bytes.ReplaceAll(tf.State(), []byte("ingress "), []byte(planted+" "))
	must(t, os.Remove(filepath.Join(tf.Dir, "terraform.tfstate")))
	tf.Replace("main.tf", `"ingress <public> & friends"`, `"${var.word} <public> & friends"`)
	tf.Write("encryption.tf", `
variable "word" {}
variable "passphrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    state {
      method   = method.aes_gcm.main
      enforced = true
    }
  }
}`)
	tf.Setenv("TF_VAR_word", planted)
	tf.Setenv("TF_VAR_passphrase", "not the real passphrase")
	tf.Pipe(plain, "state", "push", "-").WantSuccess(t)
	stored := func() []byte { return tf.Run("state", "pull").WantSuccess(t) }

	op.plan("adopt-pool").says("OpenTofu workspace default")
	op.apply(0).says("passed")
	if !hasExtraPool(t, stored()) {
		t.Error("the pool was not adopted")
	}
	op.run(0, "undo", "--yes", "--skip-rehearsal")
	if parse(t, stored()).Meaning() != parse(t, plain).Meaning() {
		t.Error("undo did not restore the state")
	}
	op.leftNoTraceOf(planted)

	tf.Setenv("TF_VAR_passphrase", "some other long passphrase")
	op.run(1, "diagnose").says("needs the state's key")
}

func TestTroubleWithTheDirectoryOrTheProgram(t *testing.T) {
	t.Parallel()
	tf, op := poolMissing(t, testbed.TerraformOptions{HTTPBackend: true})

	tf.ARM.ClearRequests()
	op.run(0, "diagnose", "--offline")
	op.finds("adopt-pool", "--no-program")
	for _, request := range tf.ARM.Requests() {
		if request.Token != armsim.Token {
			t.Fatalf("the program ran, and asked for %s", request.Path)
		}
	}

	tf.ARM.Inject(armsim.Fault{Path: "/resourceGroups/[^/]+$", Hang: true})
	op.run(2, "diagnose", "--program-timeout", "2s").says("stopped after 2s", "adopt-pool")
	tf.ARM.ClearFaults()

	tf.Write("variables.tf", `variable "region" {}`)
	op.run(2, "diagnose").says("--var-file", "adopt-pool")
	tf.Write("prod.tfvars", `region = "westeurope"`)
	op.plan("adopt-pool", "--var-file", "prod.tfvars")

	must(t, os.RemoveAll(filepath.Join(tf.Dir, ".terraform")))
	op.run(1, "diagnose").says("run `terraform -chdir=", "init`")
}
