package fixes_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

var update = flag.Bool("update", false, "write the expected results into the cases")

// TestCases compares each case with its expected results, and holds every patch
// to what all fixes promise. fixCase describes the format.
func TestCases(t *testing.T) {
	paths := must(filepath.Glob("../testdata/fixes/*/*.txtar"))(t)
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		fix := filepath.Base(filepath.Dir(path))
		t.Run(fix+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			c := loadCase(t, must(txtar.ParseFile(path))(t))
			diagnosis := c.diagnose(c.parse(c.state))
			p := must(diagnosis.Patch())(t)
			c.compare(path, "findings", findingsText(fix, diagnosis.Findings))
			c.compare(path, "diff", diffText(p))
			c.checkPlantedSecrets()
			if p != nil {
				c.checkDeterminism(p)
				c.checkApplyAndUndo(p)
			}
		})
	}
}

func findingsText(fix string, findings []fixes.Finding) string {
	var text strings.Builder
	for _, finding := range render.Ranked(findings) {
		if finding.Fix == fix || finding.Severity != fixes.Note {
			render.Printer{W: &text, Format: render.Text}.Finding(finding)
		}
	}
	return text.String()
}

func diffText(p *patch.Patch) string {
	var text strings.Builder
	if p != nil {
		render.Printer{W: &text, Format: render.Text}.Diff(p.Diff)
	}
	return text.String()
}

func (c *fixCase) compare(path, name, got string) {
	if got = strings.TrimRight(got, "\n"); got != "" {
		got += "\n"
	}
	i := slices.IndexFunc(c.archive.Files, func(f txtar.File) bool { return f.Name == name })
	if *update {
		if i < 0 {
			i, c.archive.Files = len(c.archive.Files), append(c.archive.Files, txtar.File{Name: name})
		}
		c.archive.Files[i].Data = []byte(got)
		must(0, os.WriteFile(path, txtar.Format(c.archive), 0o644))(c.t)
	}
	if i < 0 {
		c.t.Fatalf("the case has no file %q", name)
	}
	if diff := cmp.Diff(string(c.archive.Files[i].Data), got); diff != "" {
		c.t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func (c *fixCase) checkDeterminism(p *patch.Patch) {
	again := must(c.diagnose(c.parse(c.state)).Patch())(c.t)
	if !bytes.Equal(must(p.Marshal())(c.t), must(again.Marshal())(c.t)) {
		c.t.Error("two runs give different patches")
	}
}

// checkApplyAndUndo takes the patch, from its file, through a real write.
func (c *fixCase) checkApplyAndUndo(planned *patch.Patch) {
	t, ctx := c.t, c.t.Context()
	if c.phrase != "" {
		t.Setenv("PULUMI_CONFIG_PASSPHRASE", c.phrase)
	}
	file := filepath.Join(t.TempDir(), "state.json")
	must(0, os.WriteFile(file, c.state, 0o600))(t)
	backend := must(reconcile.Open(ctx, reconcile.Target{State: file}))(t).Backend
	store := reconcile.Store{Backend: backend, Journal: reconcile.Journal{Home: t.TempDir()}}
	p := must(patch.Parse("patch", must(planned.Marshal())(t)))(t)

	before := must(backend.Read(ctx))(t)
	must(must(store.Prepare(ctx, before, p, c.azure(), nil))(t).Commit(ctx, ""))(t)
	after := must(backend.Read(ctx))(t)
	c.checkSound(before, after)
	c.checkUntouched(before, after, p)
	if again := c.diagnose(after).Changes; len(again) > 0 {
		t.Errorf("a second plan is not empty: %s: %s", again[0].Fix, again[0].Reason)
	}

	must(must(store.PrepareUndo(ctx, after))(t).Commit(ctx, ""))(t)
	if !bytes.Equal(must(os.ReadFile(file))(t), c.state) {
		t.Error("undo did not restore the file byte for byte")
	}
}

func (c *fixCase) checkSound(before, after *state.Document) {
	if was, is := before.Violations(), after.Violations(); len(is) > len(was) {
		c.t.Errorf("the result is less sound: %v", is)
	}
	if before.Engine() == state.Terraform && after.Serial() != before.Serial()+1 {
		c.t.Errorf("serial %d follows %d", after.Serial(), before.Serial())
	}
	if isSealed := func(d *state.Document) bool { return !bytes.Contains(d.Stored(), []byte(`"plaintext"`)) }; isSealed(before) && !isSealed(after) {
		c.t.Error("a sealed file got a secret in clear")
	}
	for _, r := range after.Resources() {
		if isInStep(before, before.Find(r.Address)) && !isInStep(after, r) {
			c.t.Errorf("outputs.__inputs of %s is out of step with its inputs", r.Address)
		}
	}
}

// isInStep compares what holds no secret, since a nested one is stored differently.
func isInStep(doc *state.Document, r *state.Resource) bool {
	if r == nil {
		return true
	}
	copied, err := doc.Reveal(r.Outputs().Get("__inputs"))
	if err != nil || !copied.IsObject() {
		return true
	}
	for key, input := range r.Inputs().Members() {
		if !input.IsOpaque() && !input.Equal(copied.Get(key)) {
			return false
		}
	}
	return copied.Len() == r.Inputs().Len()
}

// checkUntouched demands that whatever the diff does not show has the same bytes.
func (c *fixCase) checkUntouched(before, after *state.Document, p *patch.Patch) {
	shown := map[string]bool{}
	for _, delta := range p.Diff {
		shown[delta.Resource], shown[delta.From] = true, true
	}
	for _, r := range before.Resources() {
		if !shown[r.Address.Name] && !bytes.Contains(after.Stored(), r.Entry().JSON()) {
			c.t.Errorf("the bytes of %s changed", r.Address)
		}
	}
	for key, value := range before.Body().Members() {
		isShown := shown["("+strings.ReplaceAll(key, "_", " ")+")"] || shown["("+key+")"]
		if key != "serial" && !isShown && !bytes.Equal(value.JSON(), after.Body().Get(key).JSON()) {
			c.t.Errorf("the bytes of %s changed", key)
		}
	}
}

// What the recorded cases hold as secrets, and what is planted.
var secrets = regexp.MustCompile(`PLANTED|not-a-real|bm90LWEtcmVhbC1zZWNyZXQ|v1:[\w+/=]{16}:`)

// checkPlantedSecrets puts unmarked secrets into every entry, and looks for them in all that is printed or saved.
func (c *fixCase) checkPlantedSecrets() {
	doc := c.parse(c.state)
	editor := doc.Edit()
	for _, r := range doc.Resources() {
		for _, holder := range []string{"outputs", "attributes"} {
			if r.Entry().Get(holder).IsObject() {
				for _, path := range []state.Path{state.Keys(holder, "adminPassword"), state.Keys(holder, "notes"), state.Keys(holder, "values", "name")} {
					must(0, editor.Set(r.Address, path, state.ValueOf("PLANTED")))(c.t)
				}
			}
		}
	}
	diagnosis := c.diagnose(editor.Done())
	p := must(diagnosis.Patch())(c.t)
	var printed bytes.Buffer
	for _, format := range []render.Format{render.Text, render.JSON, render.Markdown} {
		must(0, render.NewPlan(doc.Identity(), p, diagnosis.Findings).Print(render.Printer{W: &printed, Format: format}))(c.t)
	}
	if p != nil {
		printed.Write(must(p.Marshal())(c.t))
	}
	if secret := secrets.Find(printed.Bytes()); secret != nil {
		c.t.Errorf("the secret %s shows in:\n%s", secret, &printed)
	}
}
