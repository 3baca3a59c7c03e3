package testbed

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/statemend/statemend/internal/armsim"
)

// Workdir is a project's folder, its engine and its Azure. Trouble in the test
// bed itself ends the test; an engine's failure is a [Result].
type Workdir struct {
	Dir string
	ARM *armsim.Server

	t      testing.TB
	engine string
	home   string // everything that is not the project's
	fence  string // a server that refuses every request
	env    []string
}

func newWorkdir(t testing.TB, engine, dir string, arm *armsim.Server) *Workdir {
	t.Helper()
	// Not t.TempDir: plugins put sockets here, and those need short paths.
	home, err := os.MkdirTemp("", "bed")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	if dir == "" {
		dir = t.TempDir()
	}
	if arm == nil {
		arm = armsim.New(t)
	}
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "unreachable from the test bed", http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)

	w := &Workdir{Dir: dir, ARM: arm, t: t, engine: Tool(t, engine), home: home, fence: fence.URL}
	check(t, os.MkdirAll(dir, 0o700))
	w.env = append(arm.Env(),
		"HOME="+home, "PATH="+w.folder("bin"), "TMPDIR="+w.folder("tmp"), "STATEMEND_HOME="+filepath.Join(home, "statemend"),
		"HTTP_PROXY="+fence.URL, "HTTPS_PROXY="+fence.URL, // Go never proxies loopback, and all else stops here
		"CHECKPOINT_DISABLE=1", "PULUMI_SKIP_UPDATE_CHECK=true")
	w.AddTool(engine)
	return w
}

// folder makes a folder in the bed's home.
func (w *Workdir) folder(elem ...string) string {
	w.t.Helper()
	path := filepath.Join(w.home, filepath.Join(elem...))
	check(w.t, os.MkdirAll(path, 0o700))
	return path
}

// AddTool puts another pinned tool on the PATH, which starts with the engine alone.
func (w *Workdir) AddTool(name string) {
	w.t.Helper()
	check(w.t, os.Symlink(Tool(w.t, name), filepath.Join(w.home, "bin", name)))
}

// Env returns the whole environment for the engine or for statemend. Nothing in
// it is inherited, and its HOME and PATH are the bed's own.
func (w *Workdir) Env() []string { return slices.Clone(w.env) }

// Setenv sets a variable of [Workdir.Env].
func (w *Workdir) Setenv(name, value string) {
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	w.env = append(w.env, name+"="+value)
}

// Enter gives this process the folder and the variables until the test ends,
// and unsets any inherited setting of Azure or the engines. It rules out t.Parallel.
func (w *Workdir) Enter() {
	w.t.Helper()
	for _, v := range os.Environ() {
		name, _, _ := strings.Cut(v, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"ARM", "AZURE", "TF", "PULUMI", "KUBE"}, prefix) {
			w.t.Setenv(name, "") // restores it afterwards
			check(w.t, os.Unsetenv(name))
		}
	}
	for _, v := range w.env {
		name, value, _ := strings.Cut(v, "=")
		w.t.Setenv(name, value)
	}
	w.t.Chdir(w.Dir)
}

// Script gives a testscript the folder and the variables. Of the inherited PATH
// only the first entry stays, where testscript.Main puts its commands.
func (w *Workdir) Script(env *testscript.Env) {
	commands, _, _ := strings.Cut(env.Getenv("PATH"), string(filepath.ListSeparator))
	env.Cd, env.Vars = w.Dir, append(env.Vars, w.env...)
	env.Setenv("PATH", env.Getenv("PATH")+string(filepath.ListSeparator)+commands)
}

// Read returns a file of the project.
func (w *Workdir) Read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	check(w.t, err)
	return string(data)
}

// Write writes a file of the project.
func (w *Workdir) Write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(w.t, os.WriteFile(path, []byte(content), 0o600))
}

// Replace changes every occurrence of a text, which must occur, in a file of the project.
func (w *Workdir) Replace(name, from, to string) {
	w.t.Helper()
	content := w.Read(name)
	if !strings.Contains(content, from) {
		w.t.Fatalf("%s does not contain %q", name, from)
	}
	w.Write(name, strings.ReplaceAll(content, from, to))
}

// Command prepares any program to run in the folder, with [Workdir.Env].
func (w *Workdir) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = w.Dir, w.Env()
	return cmd
}

// Run runs the engine.
func (w *Workdir) Run(args ...string) Result {
	w.t.Helper()
	return w.Pipe(nil, args...)
}

// Pipe runs the engine with the given standard input.
func (w *Workdir) Pipe(stdin []byte, args ...string) Result {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd := w.Command(w.engine, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		check(w.t, err)
	}
	return Result{
		Command: filepath.Base(w.engine) + " " + strings.Join(args, " "),
		Code:    cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(),
	}
}
