package surgery_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/statemend/statemend/internal/backend/file"
	"github.com/statemend/statemend/internal/statediff"
	"github.com/statemend/statemend/internal/surgery"
	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// An outcome is a generated state, and what a few random edits in one patch made of it.
type outcome struct {
	layout        stacks.Layout
	before, after *state.Document
	changes       []patch.Change
	file          []byte // the patch
}

func outcomes(states *rapid.Generator[[]byte]) *rapid.Generator[outcome] {
	return rapid.Custom(func(t *rapid.T) outcome {
		o := outcome{layout: stacks.Layouts().Draw(t, "layout")}
		o.before = stacks.Parse(t, o.layout.Format(states.Draw(t, "state")))
		o.after = o.before
		for step := range rapid.IntRange(1, 4).Draw(t, "edits") {
			if len(o.after.Resources()) == 0 {
				break
			}
			o.changes = append(o.changes, drawEdit(t, o.after, step)...)
			o.after, o.file = throughFile(t, o.before, o.changes, nil)
		}
		return o
	})
}

// throughFile applies changes as a user would: from the patch's file.
func throughFile(t rapid.TB, base *state.Document, changes []patch.Change, source *state.Document) (*state.Document, []byte) {
	t.Helper()
	if !surgery.NeedsSource(changes) {
		source = nil
	}
	made, _, err := patch.New(base, changes, source)
	if err != nil {
		t.Fatalf("%v\n%s\n%+v", err, base.Bytes(), changes)
	}
	file, err := made.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	read, err := patch.Parse("the patch", file)
	if err != nil {
		t.Fatal(err)
	}
	next, err := read.Apply(base, source)
	if err != nil {
		t.Fatal(err)
	}
	return next, file
}

// drawEdit makes an edit that must succeed, or none.
func drawEdit(t *rapid.T, doc *state.Document, step int) []patch.Change {
	r := rapid.SampledFrom(doc.Resources()).Draw(t, "resource")
	address, pulumi := r.Address.String(), doc.Engine() == state.Pulumi
	var changes []patch.Change
	var err error
	switch edit := rapid.SampledFrom([]string{"mv", "rm", "parent", "set", "unset", "taint", "protect"}).Draw(t, "edit"); {
	case r.Type == "pulumi:pulumi:Stack":
	case edit == "rm":
		changes, err = surgery.Remove(doc, []string{address}, surgery.RemoveOptions{WithDependents: true, AllowProtected: true})
	case edit == "mv" && pulumi:
		changes, err = surgery.Move(doc, r.Address.Name, fmt.Sprint("new::", step), "")
	case edit == "mv":
		to := r.Instance()
		to.Name, to.Module = fmt.Sprint("new", step), rapid.SampledFrom([]string{to.Module, "", "module.new[1]"}).Draw(t, "module")
		changes, err = surgery.Move(doc, r.Address.Name, to.String(), "")
	case edit == "parent" && pulumi:
		// Any earlier resource is free of cycles.
		earlier := doc.Resources()[:slices.IndexFunc(doc.Resources(), func(other *state.Resource) bool { return other.Address.Name == r.Address.Name })]
		if parent := rapid.SampledFrom(earlier).Draw(t, "parent"); doc.Find(state.Address{Name: parent.Address.Name}) != nil {
			changes, err = surgery.Move(doc, r.Address.Name, "", parent.Address.Name)
		}
	case edit == "parent" && r.Instance().Module != "":
		changes, err = surgery.Move(doc, r.Instance().Module, fmt.Sprint("module.moved", step), "")
	case edit == "set":
		path := rapid.SampledFrom([]string{"location", `tags["a.b"]`, "sku.tier"}).Draw(t, "path")
		changes, err = surgery.Set(doc, address, path, string(stacks.Values().Draw(t, "value")))
	case edit == "unset" && (r.Inputs().Get("unmarked").Exists() || r.Outputs().Get("unmarked").Exists()):
		changes, err = surgery.Unset(doc, address, "unmarked")
	case edit == "taint" && r.Managed && !r.Doomed:
		changes, err = surgery.Taint(doc, []string{address}, !r.Tainted)
	case edit == "protect" && pulumi:
		changes, err = surgery.Protect(doc, []string{address}, !r.Protected)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, doc.Bytes())
	}
	return changes
}

func differences(t rapid.TB, old, now *state.Document) statediff.Report {
	t.Helper()
	report, err := statediff.Compare(old, now, false)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestEditsLeaveASoundStateInTheSameLayout(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		o := outcomes(stacks.Any()).Draw(t, "outcome")
		written := o.after.Bytes()
		read := stacks.Parse(t, written)
		for _, violation := range read.Violations() {
			if violation.Rule != state.DanglingValue {
				t.Errorf("the result is broken: %s", violation)
			}
		}
		if !bytes.Equal(written, o.layout.Format(written)) {
			t.Errorf("the layout has changed:\n%s", written)
		}
		if read.Fingerprint() != o.after.Fingerprint() || read.Meaning() != o.after.Meaning() {
			t.Error("the result reads back as another state")
		}
		if bytes.Contains(o.file, []byte(stacks.Secret)) {
			t.Errorf("the patch holds a secret:\n%s", o.file)
		}
	})
}

func TestEntriesThatNoOpMentionsKeepTheirBytes(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		o := outcomes(stacks.Any()).Draw(t, "outcome")
		var touched []string
		for _, change := range o.changes {
			for _, op := range change.Ops {
				if instance, err := state.ParseInstance(op.Resource); err == nil {
					touched = append(touched, instance.Config())
				} else if op.Resource != "" {
					touched = append(touched, op.Resource)
				}
			}
		}
		written := string(o.after.Bytes())
		for _, r := range o.before.Resources() {
			entry := string(r.Entry().JSON())
			mentioned := slices.ContainsFunc(touched, func(name string) bool { return name == r.Referent() || strings.Contains(entry, name) })
			if !mentioned && !strings.Contains(written, entry) {
				t.Errorf("%s has changed", r.Address)
			}
		}
		if !bytes.Equal(o.before.Bytes(), o.before.Stored()) {
			t.Error("the state that was edited has changed too")
		}
	})
}

func TestUndoRestoresTheFile(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	stacks.Check(t, func(t *rapid.T) {
		o := outcomes(stacks.Any()).Filter(func(o outcome) bool { return o.changes != nil }).Draw(t, "outcome")
		check := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		home, err := os.MkdirTemp(folder, "")
		check(err)
		path := filepath.Join(home, "state.json")
		check(os.WriteFile(path, o.before.Stored(), 0o600))
		store := reconcile.Store{Backend: file.New(path, nil), Journal: reconcile.Journal{Home: home}}
		commit := func(write *reconcile.Write, err error) []byte {
			check(err)
			_, err = write.Commit(ctx, "")
			check(err)
			written, err := os.ReadFile(path)
			check(err)
			return written
		}
		p, err := patch.Parse("the patch", o.file)
		check(err)
		applied := commit(store.Prepare(ctx, o.before, p, nil, nil))
		if restored := commit(store.PrepareUndo(ctx, stacks.Parse(t, applied))); !bytes.Equal(applied, o.after.Bytes()) || !bytes.Equal(restored, o.before.Stored()) {
			t.Errorf("apply wrote\n%s\nand undo\n%s", applied, restored)
		}
	})
}

func TestAMoveLeavesNoTraceAndMovesBack(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		before := stacks.Parse(t, stacks.Layouts().Draw(t, "layout").Format(stacks.Pulumi().Draw(t, "state")))
		r := rapid.SampledFrom(before.Resources()[1:]).Draw(t, "resource")
		move := func(doc *state.Document, from, to string) *state.Document {
			changes, err := surgery.Move(doc, from, to, "")
			if err != nil {
				t.Fatal(err)
			}
			next, _ := throughFile(t, doc, changes, nil)
			return next
		}
		moved := move(before, r.Address.Name, "elsewhere")
		if bytes.Contains(moved.Bytes(), []byte(r.Address.Name)) {
			t.Errorf("%s is still named in\n%s", r.Address.Name, moved.Bytes())
		}
		if back := move(moved, "elsewhere", r.Address.Short()); !bytes.Equal(back.Bytes(), before.Bytes()) {
			t.Errorf("moving back gives\n%s\nand not\n%s", back.Bytes(), before.Bytes())
		}
	})
}

func TestAStateHasNoDiffWithItselfInAnyLayout(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		data := stacks.Any().Draw(t, "state")
		one := stacks.Parse(t, stacks.Layouts().Draw(t, "one").Format(data))
		other := stacks.Parse(t, stacks.Layouts().Draw(t, "other").Format(data))
		changes, err := surgery.From(one, other)
		if report := differences(t, one, other); !report.IsEmpty() || changes != nil || err != nil {
			t.Errorf("diff: %+v; from: %+v, %v", report, changes, err)
		}
		if deltas := patch.Compare(one, other, nil); deltas != nil || one.Fingerprint() != other.Fingerprint() {
			t.Errorf("layout counts as a change: %+v", deltas)
		}
	})
}

func TestFromReachesAnEditedCopyAndComesBack(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		o := outcomes(stacks.Any()).Draw(t, "outcome")
		after := stacks.Parse(t, o.after.Bytes())
		for _, way := range [][2]*state.Document{{o.before, after}, {after, o.before}} {
			current, wanted := way[0], way[1]
			if len(wanted.Resources()) == 0 {
				continue
			}
			changes, err := surgery.From(current, wanted)
			if err != nil {
				t.Fatal(err)
			}
			result, file := throughFile(t, current, changes, wanted)
			if report := differences(t, result, wanted); !report.IsEmpty() {
				t.Errorf("the result differs from the file: %+v", report)
			}
			if report := differences(t, current, wanted); strings.Contains(string(file)+string(state.ValueOf(report).JSON()), stacks.Secret) {
				t.Errorf("a secret shows in %+v or\n%s", report, file)
			}
		}
	})
}
