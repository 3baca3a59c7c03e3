package program_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/program"
	"github.com/statemend/statemend/state"
)

// Each case in testdata has a configuration, a file "edits" with one edit a
// line, and "want": the diff and then the manual steps. UPDATE=1 rewrites want.
// Any text with PLANTED in it is a secret.
func TestPlan(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		edits, want, files := parseEdits(t, string(archive.Files[0].Data)), &archive.Files[len(archive.Files)-1], archive.Files[1:len(archive.Files)-1]
		var plain program.Changes
		t.Run(filepath.Base(path), func(t *testing.T) {
			plain = planAndApply(t, files, edits, func(text string) string { return text })
			got := string(plain.Diff)
			for _, step := range plain.Manual {
				got += step.String() + "\n"
			}
			if os.Getenv("UPDATE") != "" {
				want.Data = []byte(got)
				write(t, path, txtar.Format(archive))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" || strings.Contains(got, "PLANTED") {
				t.Errorf("wrong result, or a secret in it (-want +got):\n%s\n%s", diff, got)
			}
		})
		for name, respell := range map[string]func(string) string{
			"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		} {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				changes := planAndApply(t, files, edits, respell)
				for file, content := range plain.Overlay {
					if diff := cmp.Diff(strings.TrimSuffix(respell(string(content)), "\n"), strings.TrimSuffix(string(changes.Overlay[file]), "\n")); diff != "" {
						t.Errorf("%s (-want +got):\n%s", file, diff)
					}
				}
			})
		}
	}
}

// planAndApply plans in a directory below a repository's root. It checks that git
// apply and Overlay both give the planned files, and that nothing is left to do after.
func planAndApply(t *testing.T, files []txtar.File, edits []fixes.ProgramEdit, respell func(string) string) program.Changes {
	t.Helper()
	root := t.TempDir()
	dir := filepath.Join(root, "envs", "prod")
	for _, file := range files {
		write(t, filepath.Join(dir, file.Name), []byte(respell(string(file.Data))))
	}
	changes, err := program.Plan(dir, edits)
	if err != nil {
		t.Fatal(err)
	}
	if len(changes.Diff) == 0 {
		return changes
	}
	overlay, err := program.Overlay(dir, changes.Diff)
	if diff := cmp.Diff(changes.Overlay, overlay); err != nil || diff != "" {
		t.Fatalf("Overlay: %v\n%s", err, diff)
	}
	git(t, root, nil, "init", "--quiet")
	git(t, dir, changes.Diff, "apply")
	for _, name := range slices.Sorted(maps.Keys(overlay)) {
		if applied, _ := os.ReadFile(filepath.Join(dir, name)); string(applied) != string(overlay[name]) {
			t.Errorf("git apply left %s as\n%s", name, applied)
		}
	}
	if again, err := program.Plan(dir, edits); err != nil || len(again.Diff) > 0 {
		t.Errorf("a second plan gives %v\n%s", err, again.Diff)
	}
	return changes
}

func git(t *testing.T, dir string, stdin []byte, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Dir, command.Stdin = dir, strings.NewReader(string(stdin))
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + t.TempDir()}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s\n%s", args[0], err, output, stdin)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// parseEdits reads lines of the form VERB RESOURCE [PATH [JSON]].
func parseEdits(t *testing.T, text string) []fixes.ProgramEdit {
	kinds := map[string]fixes.EditKind{"ignore": fixes.EditIgnore, "unignore": fixes.EditUnignore, "depend": fixes.EditDependOn, "undeclare": fixes.EditUndeclare}
	var edits []fixes.ProgramEdit
	for line := range strings.Lines(text) {
		words := append(strings.SplitN(strings.TrimSpace(line), " ", 4), "", "")
		edit := fixes.ProgramEdit{Kind: kinds[words[0]], Resource: words[1]}
		var err error
		if edit.Kind == fixes.EditDependOn {
			edit.Value = state.ValueOf(words[2])
		} else if words[2] != "" {
			edit.Path, err = state.ParsePath(words[2])
		}
		if err == nil && words[3] != "" {
			edit.Value, err = state.ParseValue([]byte(words[3]))
		}
		if err != nil {
			t.Fatal(err)
		}
		edits = append(edits, edit)
	}
	return edits
}

func TestPlanLeavesALinkedFileAlone(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "common", "pool.hcl"), []byte("resource \"pool\" \"a\" {\n  node_count = 1\n}\n"))
	if err := os.Symlink("common/pool.hcl", filepath.Join(dir, "main.tf")); err != nil {
		t.Fatal(err)
	}
	changes, err := program.Plan(dir, parseEdits(t, "remove pool.a node_count"))
	if err != nil || len(changes.Diff) > 0 || !strings.Contains(fmt.Sprint(changes.Manual), "main.tf:2: pool.a: remove node_count (the file is reached through a symbolic link") {
		t.Errorf("got %v, %s and %v", err, changes.Diff, changes.Manual)
	}
}

func TestPlanNeedsAConfiguration(t *testing.T) {
	if _, err := program.Plan(t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "--dir") {
		t.Errorf("got %v", err)
	}
}

func TestOverlay(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "aks", "main.tf"), []byte("PLANTED\n"))
	const hunk = "@@ -1 +1 @@\n-PLANTED\n+new\n"
	overlay, err := program.Overlay(dir, []byte("diff --git a/aks/main.tf b/aks/main.tf\n--- a/aks/main.tf\n+++ b/aks/main.tf\n"+hunk))
	if err != nil || string(overlay["aks/main.tf"]) != "new\n" {
		t.Errorf("git's own format gives %q, %v", overlay, err)
	}
	for diff, want := range map[string]string{
		"PLANTED": "not a unified diff",
		"--- a/../main.tf\n+++ b/../main.tf\n" + hunk:                     "outside",
		"--- a/other.tf\n+++ b/other.tf\n" + hunk:                         "cannot be read",
		"--- a/aks/main.tf\n+++ /dev/null\n@@ -1 +0,0 @@\n-PLANTED\n":     "deletes",
		"--- a/aks/main.tf\n+++ b/aks/main.tf\n@@ -1 +1 @@\n-old\n+new\n": "does not fit aks/main.tf",
	} {
		if _, err := program.Overlay(dir, []byte(diff)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "PLANTED") {
			t.Errorf("%q gives %v, want %q", diff, err, want)
		}
	}
}
