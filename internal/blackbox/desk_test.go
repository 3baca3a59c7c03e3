package blackbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/statemend/statemend/cmd"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"statemend": func() { os.Exit(cmd.Main()) }})
}

// A desk is a folder to run statemend in, with a journal of its own and no engine or Azure in reach.
type desk struct {
	*testing.T
	dir string
	env []string
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	dir := t.TempDir()
	return &desk{t, dir, []string{"PATH=" + filepath.Join(dir, "bin"), "HOME=" + dir, "STATEMEND_HOME=home"}}
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

// recorded returns a file under testdata/cases.
func (d *desk) recorded(name string) []byte {
	d.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata/cases", name))
	d.check(err)
	return data
}

func (d *desk) put(name string, data []byte) {
	d.Helper()
	d.check(os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	d.check(os.WriteFile(d.path(name), data, 0o644))
}

func (d *desk) get(name string) []byte {
	d.Helper()
	data, err := os.ReadFile(d.path(name))
	d.check(err)
	return data
}

func (d *desk) holds(name string, want []byte) {
	d.Helper()
	if !bytes.Equal(d.get(name), want) {
		d.Fatalf("%s does not hold the bytes that it should", name)
	}
}

func (d *desk) glob(pattern string) []string {
	paths, _ := filepath.Glob(d.path(pattern))
	return paths
}

// A process is one run of statemend.
type process struct {
	*exec.Cmd
	desk           *desk
	stdout, stderr bytes.Buffer
}

// command prepares a run. line is split at spaces, and words are taken as they are.
func (d *desk) command(line string, words ...string) *process {
	p := &process{Cmd: exec.CommandContext(d.Context(), "statemend", append(strings.Fields(line), words...)...), desk: d}
	p.Dir, p.Env, p.Stdout, p.Stderr = d.dir, d.env, &p.stdout, &p.stderr
	return p
}

func (p *process) start() *process {
	p.desk.Helper()
	p.desk.check(p.Start())
	return p
}

// end runs the process or waits for it, and returns its exit code.
func (p *process) end() int {
	p.desk.Helper()
	if p.Process == nil {
		p.start()
	}
	if p.ProcessState == nil {
		if err := p.Wait(); !errors.As(err, new(*exec.ExitError)) {
			p.desk.check(err)
		}
	}
	return p.ProcessState.ExitCode()
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

// exits demands an exit code, and that each pattern matches the output.
func (p *process) exits(code int, patterns ...string) *process {
	p.desk.Helper()
	if got := p.end(); got != code {
		p.desk.Fatalf("%q: exit code %d, want %d\n%s", p.Args, got, code, p.output())
	}
	for _, pattern := range patterns {
		if !matches(p.output(), pattern) {
			p.desk.Fatalf("%q: no %q in\n%s", p.Args, pattern, p.output())
		}
	}
	return p
}

type object = map[string]any

// edited returns JSON after edit has changed it.
func (d *desk) edited(data []byte, edit func(root object)) []byte {
	d.Helper()
	var root object
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	d.check(decoder.Decode(&root))
	edit(root)
	data, err := json.MarshalIndent(root, "", "  ")
	d.check(err)
	return data
}

// objectsAt returns the objects at a path of keys, through every element of any list on the way.
func objectsAt(value any, keys ...string) []object {
	switch value := value.(type) {
	case []any:
		var all []object
		for _, element := range value {
			all = append(all, objectsAt(element, keys...)...)
		}
		return all
	case object:
		if len(keys) == 0 {
			return []object{value}
		}
		return objectsAt(value[keys[0]], keys[1:]...)
	}
	return nil
}

func matches(text, pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
