//go:build engines

package cmd_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/statemend/statemend/internal/testbed"
)

func TestSurgeryOnALiveStack(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 testbed.Testdata("surgery"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			testbed.NewPulumi(env.T().(testing.TB), testbed.PulumiOptions{Case: "secrets", Version: testbed.Native2, Dir: env.WorkDir}).Script(env)
			env.Setenv("STATEMEND_HOME", filepath.Join(t.TempDir(), "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
