package cmd

import (
	"path/filepath"
	"strings"

	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/state"
)

// afterWrite says what to run once the state is written: the import, if it was
// only a copy, and otherwise the plan that proves the repair.
func (a *app) afterWrite(s *session) (notice, next string) {
	const unchanged = "This file is a copy: the backend is unchanged until you import it."
	binary, _ := backend.Toolchain(s.Dir, a.target.Engine, s.doc)
	path := a.target.State
	switch {
	case s.doc.Engine() == state.Pulumi && (s.Backend.Place().Live || s.doc.IsCheckpoint()):
		return "", "pulumi preview --refresh"
	case s.Backend.Place().Live:
		return "", binary + " plan"
	case s.doc.Engine() == state.Pulumi:
		_, stack, _ := strings.Cut(s.doc.Identity().Stack, "/")
		words := append([]string{"pulumi", "stack", "import"}, flagWords("--stack", stack)...)
		if expand := expandCommand(path); expand != "" {
			return unchanged, expand + " | " + shell.Join(words...)
		}
		return unchanged, shell.Join(append(words, "--file", path)...)
	}
	push := shell.Join(binary, "state", "push", path)
	if expand := expandCommand(path); expand != "" {
		push = expand + " | " + binary + " state push -"
	}
	if filepath.Base(path) == "terraform.tfstate" {
		return "If this is the local backend's own file, run `" + binary + " plan`. If it is a copy, the backend is unchanged until you push it.", push
	}
	return unchanged, push
}

// afterUndo is afterWrite for a state that may be back in a form that only statemend reads.
func (a *app) afterUndo(s *session, restored *state.Document) (notice, next string) {
	path := a.target.State
	if s.Backend.Place().Live || s.doc.IsCheckpoint() || expandCommand(path) != "" || input.IsBare(restored.Stored()) {
		return a.afterWrite(s)
	}
	return "This file is a copy, and is again in the form that it was saved in, which no engine imports. If you imported the repaired one, go back from the project's folder.",
		commandLine(nil, "plan", "--from", path, "--out", "back.patch")
}

func expandCommand(path string) string {
	switch filepath.Ext(path) {
	case ".gz":
		return shell.Join("gzip", "-dc", path)
	case ".zst":
		return shell.Join("zstd", "-dc", path)
	}
	return ""
}
