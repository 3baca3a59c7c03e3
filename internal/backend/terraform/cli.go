package terraform

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os/exec"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/statemend/statemend/internal/backend/process"
	"github.com/statemend/statemend/state"
)

// cli drives the engine with terraform-exec, except where that library would be unsafe:
// it drops TF_WORKSPACE, cannot push from stdin, and has a push killed if this process dies.
type cli struct{ process.CLI }

func (c cli) version(ctx context.Context) (found *version.Version, err error) {
	err = c.drive(ctx, func(tf *tfexec.Terraform) error {
		found, _, err = tf.Version(ctx, false)
		return err
	})
	return found, err
}

func (c cli) workspaces(ctx context.Context) (names []string, err error) {
	err = c.drive(ctx, func(tf *tfexec.Terraform) error {
		names, _, err = tf.WorkspaceList(ctx)
		return err
	})
	return names, err
}

func (c cli) initialise(ctx context.Context) error {
	return c.drive(ctx, func(tf *tfexec.Terraform) error { return tf.Init(ctx) })
}

func (c cli) pull(ctx context.Context) ([]byte, error) {
	if c.Env["TF_WORKSPACE"] != "" {
		return c.Run(ctx, nil, "state", "pull")
	}
	var text string
	err := c.drive(ctx, func(tf *tfexec.Terraform) (err error) {
		text, err = tf.StatePull(ctx)
		return err
	})
	return []byte(text), err
}

func (c cli) push(ctx context.Context, doc *state.Document) error {
	return c.Commit(ctx, doc.Bytes(), "state", "push", "-lock=true", "-lock-timeout=0s", "-")
}

func (c cli) plan(ctx context.Context, out string) error {
	return c.drive(ctx, func(tf *tfexec.Terraform) error {
		_, err := tf.Plan(ctx, tfexec.Out(out), tfexec.Lock(false), tfexec.Refresh(true))
		return err
	})
}

func (c cli) show(ctx context.Context, plan string) ([]byte, error) {
	var out bytes.Buffer
	err := c.drive(ctx, func(tf *tfexec.Terraform) error {
		// The version check would otherwise print into out too.
		if _, _, err := tf.Version(ctx, false); err != nil {
			return err
		}
		tf.SetStdout(&out)
		_, err := tf.ShowPlanFile(ctx, plan, tfexec.JSONNumber(true))
		return err
	})
	return out.Bytes(), err
}

// drive runs one command, and keeps the engine's output out of the error.
func (c cli) drive(ctx context.Context, command func(*tfexec.Terraform) error) error {
	tf, err := tfexec.NewTerraform(c.Dir, c.Path)
	if err != nil {
		return err
	}
	// terraform-exec passes on an inherited TF_VAR_name but rejects one in SetEnv, expecting
	// -var instead, which would put secrets in arguments. It keeps the map, so that is filled after.
	env := process.Env{}
	if err := tf.SetEnv(env); err != nil {
		return err
	}
	maps.Copy(env, c.Env)
	_ = tf.SetWaitDelay(process.Grace) // Windows has no graceful stop to wait for

	err = command(tf)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return process.Failed(exit.String(), err.Error())
	}
	return err
}

func isBlank(data []byte) bool { return len(bytes.TrimSpace(data)) == 0 }
