package terraform

import (
	"fmt"
	"regexp"
	"time"

	"github.com/statemend/statemend/internal/backend/process"
	"github.com/statemend/statemend/state"
)

var (
	lockHolder  = regexp.MustCompile(`(?m)^\s*Who:[ \t]+(\S.*)$`)
	lockCreated = regexp.MustCompile(`(?m)^\s*Created:[ \t]+(\S+ \S+ \S+)`)
	lockID      = regexp.MustCompile(`(?m)^\s*ID:[ \t]+(\S+)`)
)

// explain adds to an engine's failure what it means, or the command that cures it.
func (w *Workspace) explain(err error) error {
	switch {
	case process.Says(err, "Error acquiring the state lock", "Error locking state") &&
		process.Says(err, "Lock Info:", "already locked", "resource temporarily unavailable"):
		return heldLock(err)
	case process.Says(err, "cannot import state with", "cannot overwrite existing state with"):
		return fmt.Errorf("%w: %w", err, state.ErrMoved)
	}
	if cure := w.cure(err); cure != "" {
		return fmt.Errorf("%w; %s", err, cure)
	}
	if tool := w.options.Tool; isDenied(err) {
		return fmt.Errorf("%w; %s", err, tool.howToSignIn(w.data.backend.Type))
	}
	return err
}

// cure knows the failures that say nothing about the state: the engine could not start work.
func (w *Workspace) cure(err error) string {
	tool := w.options.Tool
	switch {
	case process.Says(err, "Unsupported Terraform Core version", "Unsupported OpenTofu Core version"):
		return "the configuration's required_version wants another version; " + tool.howToInstall()
	case process.Says(err, "initialization required", "Module not installed", "Module source has changed",
		"Module version requirements have changed", "Inconsistent dependency lock file", "Required plugins are not installed",
		"Missing required provider", `run "`+string(tool)+` init"`):
		return fmt.Sprintf("run `%s -chdir=%s init`", tool, w.options.Dir)
	case process.Says(err, "No value for required variable", "Failed to request input from user for variable"):
		return "pass --var-file FILE, or set TF_VAR_name"
	case process.Says(err, "Required token could not be found"):
		return fmt.Sprintf("run `%s login`", tool)
	case process.Says(err, "az login", "could not configure AzureCli Authorizer"):
		return "run `az login`, or set the ARM_* variables"
	case process.Says(err, "decryption failed", "This state file is encrypted"):
		return "OpenTofu needs the state's key: set TF_ENCRYPTION or the variable that holds it"
	}
	return ""
}

func isDenied(err error) bool {
	return process.Says(err, "requires auth", "invalid auth", "unauthorized", "AuthorizationFailure",
		"AuthorizationPermissionMismatch", "AuthenticationFailed", "AccessDenied")
}

func (t Tool) howToSignIn(backend string) string {
	switch backend {
	case "azurerm":
		return "run `az login` as someone who may use the storage account, or set the ARM_* variables"
	case "http":
		return "set TF_HTTP_USERNAME and TF_HTTP_PASSWORD"
	case "cloud", "remote":
		return fmt.Sprintf("run `%s login`", t)
	}
	return fmt.Sprintf("sign in to the %s backend until `%s state list` works", backend, t)
}

func heldLock(err error) error {
	var lock process.Lock
	if m := process.Find(err, lockHolder); m != nil {
		lock.Holder = m[1]
	}
	if m := process.Find(err, lockID); m != nil {
		lock.ID = m[1]
	}
	if m := process.Find(err, lockCreated); m != nil {
		lock.Since, _ = time.Parse("2006-01-02 15:04:05.999999999 -0700", m[1])
	}
	return fmt.Errorf("%w %s", state.ErrLocked, lock.Describe(time.Now()))
}
