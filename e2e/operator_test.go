//go:build engines && unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

// binary is set once, by TestMain.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "statemend-e2e")
	if err == nil {
		binary = filepath.Join(dir, "statemend")
		build := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "..")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build statemend:", err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// An operator runs statemend in a test bed's directory, with the bed's environment.
type operator struct {
	t     *testing.T
	bed   *testbed.Workdir
	patch string // where plan and edit write, outside the project
}

// at also checks, when the test ends, that statemend only ever read Azure.
func at(t *testing.T, bed *testbed.Workdir) operator {
	t.Cleanup(func() {
		for _, r := range bed.ARM.Requests() {
			if r.Token == armsim.Token && r.Method != http.MethodGet {
				t.Errorf("statemend sent %s %s", r.Method, r.Path)
			}
		}
	})
	return operator{t: t, bed: bed, patch: filepath.Join(t.TempDir(), "patch.json")}
}

// An outcome is how a run of statemend ended.
type outcome struct {
	testbed.Result
	t *testing.T
}

// run ends the test unless statemend exits with code.
func (o operator) run(code int, args ...string) outcome {
	o.t.Helper()
	var stdout, stderr strings.Builder
	cmd := o.bed.Command(binary, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		o.t.Fatal(err)
	}
	result := testbed.Result{
		Command: "statemend " + strings.Join(args, " "),
		Code:    cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(),
	}
	if result.Code != code {
		o.t.Fatalf("want exit %d from %s", code, result)
	}
	o.t.Log(result)
	return outcome{result, o.t}
}

// says checks that each phrase is on stdout or stderr, however it is wrapped.
func (r outcome) says(phrases ...string) outcome {
	r.t.Helper()
	text := strings.Join(strings.Fields(r.Stdout+" "+r.Stderr), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			r.t.Errorf("want %q from %s", phrase, r.Result)
		}
	}
	return r
}

// plan writes the patch that the named fix makes, and ends the test if it makes none.
func (o operator) plan(fix string, flags ...string) outcome {
	o.t.Helper()
	_ = os.Remove(o.patch)
	result := o.run(0, append([]string{"plan", "--fix", fix, "--out", o.patch}, flags...)...)
	if _, err := os.Stat(o.patch); err != nil {
		o.t.Fatalf("no patch from %s", result.Result)
	}
	return result
}

// apply applies the patch, which is rehearsed first unless the flags say otherwise.
func (o operator) apply(code int, flags ...string) outcome {
	o.t.Helper()
	return o.run(code, append([]string{"apply", o.patch, "--yes"}, flags...)...)
}

// repair plans one fix, with any flags of its own, and applies it after a rehearsal that passes.
func (o operator) repair(fix string, flags ...string) {
	o.t.Helper()
	o.plan(fix, flags...)
	o.apply(0).says("passed")
}

type finding struct {
	Fix      string `json:"fix"`
	Resource string `json:"resource"`
	Severity string `json:"severity"`
	Cure     string `json:"cure"`
	Blocked  string `json:"blocked"`
}

// finds returns the first finding of a fix, and ends the test if diagnose has none above a note.
func (o operator) finds(fix string, flags ...string) finding {
	o.t.Helper()
	result := o.run(2, append([]string{"diagnose", "--format", "json"}, flags...)...)
	var report struct {
		Findings []finding `json:"findings"`
	}
	must(o.t, json.Unmarshal([]byte(result.Stdout), &report))
	i := slices.IndexFunc(report.Findings, func(f finding) bool { return f.Fix == fix })
	if i < 0 {
		o.t.Fatalf("no finding of %s from %s", fix, result.Result)
	}
	return report.Findings[i]
}

// getenv returns a variable of the bed, such as its HOME or STATEMEND_HOME.
func (o operator) getenv(name string) string {
	for _, entry := range o.bed.Env() {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// leftNoTraceOf checks the project, the patch and the bed's home, which holds
// the journal, the temporary files and Pulumi's backend and logs.
func (o operator) leftNoTraceOf(secret string) {
	o.t.Helper()
	for _, dir := range []string{o.bed.Dir, filepath.Dir(o.patch), o.getenv("HOME")} {
		for path, content := range files(o.t, dir) {
			if bytes.Contains(content, []byte(secret)) {
				o.t.Errorf("%s holds %q in clear", path, secret)
			}
		}
	}
}

// unchanged returns a check that no file below the directories has come, gone or changed since.
func unchanged(t *testing.T, dirs ...string) (check func()) {
	t.Helper()
	before := files(t, dirs...)
	return func() {
		t.Helper()
		after := files(t, dirs...)
		for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			was, existed := before[path]
			if is, exists := after[path]; existed != exists || !bytes.Equal(was, is) {
				t.Fatalf("%s was written", path)
			}
		}
	}
}

func files(t *testing.T, dirs ...string) map[string][]byte {
	t.Helper()
	contents := map[string][]byte{}
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				contents[path], err = os.ReadFile(path)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		}))
	}
	return contents
}

// terraformStaysAt checks that the plan holds exactly these changes, before and after a refresh.
func terraformStaysAt(t *testing.T, tf *testbed.Terraform, changes map[string]string) {
	t.Helper()
	tf.Plan().WantChanges(t, changes)
	tf.Run("refresh").WantSuccess(t)
	tf.Plan().WantChanges(t, changes)
}

// pulumiStaysAt checks that the preview holds exactly these changes, before and after a refresh.
func pulumiStaysAt(t *testing.T, p *testbed.Pulumi, changes map[string]string) {
	t.Helper()
	p.Preview().WantChanges(t, changes)
	p.Refresh().WantSuccess(t)
	p.Preview().WantChanges(t, changes)
}

// deployed returns a Pulumi stack whose program has been brought up.
func deployed(t *testing.T, version string, program ...testbed.Resource) *testbed.Pulumi {
	t.Helper()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{Version: version})
	p.SetProgram(program...)
	p.Up().WantSuccess(t)
	return p
}

// forEach runs a test in parallel for each named variant.
func forEach[V any](t *testing.T, variants map[string]V, test func(*testing.T, V)) {
	t.Helper()
	t.Parallel()
	for name, variant := range variants {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, variant)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
