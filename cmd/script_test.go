package cmd_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/statemend/statemend/cmd"
	"github.com/statemend/statemend/internal/armsim"
)

var update = flag.Bool("update", false, "write what the commands print into the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"statemend": func() { os.Exit(cmd.Main()) }})
}

// TestScripts runs testdata/script. $CASES is testdata/cases, and PATH holds only statemend.
// Besides testscript's commands there are:
//
//	exits CODE ARG…                  run statemend, and demand this exit code
//	azure LIVE                       serve a case's live.json from the simulator, for the commands that follow
//	azure-fails STATUS CODE          make the simulator answer every request so
//	azure-reads N                    demand N requests so far, all of them GETs
//	replace FILE OLD NEW             replace text in a file
//	mode FILE OCTAL                  demand a file's permissions
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testdata, "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("TESTDATA", testdata)
			env.Setenv("CASES", filepath.Join(testdata, "cases"))
			env.Setenv("STATEMEND_HOME", filepath.Join(env.WorkDir, "home"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "azure": serveAzure, "azure-fails": failAzure, "azure-reads": countAzureReads, "replace": replace, "mode": mode,
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("statemend", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// simulators lets a script's later commands find its simulator by its address.
var simulators sync.Map

func simulator(ts *testscript.TestScript) *armsim.Server {
	if running, ok := simulators.Load(ts.Getenv("STATEMEND_ARM_ENDPOINT")); ok {
		return running.(*armsim.Server)
	}
	sim, err := armsim.Start()
	ts.Check(err)
	ts.Defer(sim.Close)
	for _, variable := range sim.Env() {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	simulators.Store(ts.Getenv("STATEMEND_ARM_ENDPOINT"), sim)
	return sim
}

func serveAzure(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(simulator(ts).LoadFile(ts.MkAbs(args[0])))
}

func failAzure(ts *testscript.TestScript, _ bool, args []string) {
	status, err := strconv.Atoi(args[0])
	ts.Check(err)
	simulator(ts).Inject(armsim.Fault{Status: status, Code: args[1]})
}

func countAzureReads(ts *testscript.TestScript, _ bool, args []string) {
	sim := simulator(ts)
	if got := len(sim.Requests()); strconv.Itoa(got) != args[0] || len(sim.Writes()) > 0 {
		ts.Fatalf("Azure got %d requests, want %s reads: %v", got, args[0], sim.Requests())
	}
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

func mode(ts *testscript.TestScript, _ bool, args []string) {
	paths, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("there is no %s", args[0])
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		ts.Check(err)
		if got := strconv.FormatUint(uint64(info.Mode().Perm()), 8); got != args[1] {
			ts.Fatalf("%s has mode %s, want %s", path, got, args[1])
		}
	}
}
