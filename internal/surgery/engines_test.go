//go:build engines

package surgery_test

import (
	"os"
	"slices"
	"testing"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/surgery"
	"github.com/statemend/statemend/internal/testbed"
	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

const samples = 5

func wantSameMeaning(t *testing.T, written *state.Document, exported []byte) {
	t.Helper()
	if read := stacks.Parse(t, exported); read.Meaning() != written.Meaning() {
		t.Errorf("the engine was given\n%s\nand holds\n%s", written.Bytes(), exported)
	}
}

func TestPulumiImportsEditedStacks(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	for seed := range samples {
		edited := outcomes(stacks.Pulumi()).Example(seed).after
		p.Import(edited.Bytes()).WantSuccess(t)
		wantSameMeaning(t, edited, p.Export())
	}
}

func TestTerraformTakesEditedStates(t *testing.T) {
	t.Parallel()
	for _, tofu := range []bool{false, true} {
		tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: "\n", Tofu: tofu})
		for seed := range samples {
			o := outcomes(stacks.Terraform()).Example(seed)
			tf.SetState(o.before.Bytes())
			tf.Pipe(o.after.Bytes(), "state", "push", "-").WantSuccess(t)
			wantSameMeaning(t, o.after, tf.Run("state", "pull").WantSuccess(t))
		}
	}
}

func refused(doc *state.Document) bool {
	return slices.ContainsFunc(doc.Violations(), func(v state.Violation) bool { return v.Rule.Fatal() })
}

// Each damage is tried alone, so that a fatal one cannot hide a wrong verdict on another.
func TestOurVerdictIsPulumis(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	verdicts := map[bool]int{}
	for seed, damage := range stacks.Damages() {
		doc := stacks.Parse(t, stacks.DamagedPulumi(damage).Example(seed))
		verdicts[refused(doc)]++
		if result := p.Import(doc.Bytes()); (result.Code != 0) != refused(doc) {
			t.Errorf("%s: we find %v, and Pulumi says %s", damage, doc.Violations(), result)
		}
	}
	if verdicts[true] < 5 || verdicts[false] < 5 {
		t.Errorf("the sample is one-sided: %v", verdicts)
	}
}

func TestOurVerdictIsTerraforms(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Config: "\n"})
	for _, instances := range []string{
		`{"index_key":0,"attributes":{}},{"index_key":0,"attributes":{}}`, `{"attributes":{}},{"deposed":"00c0ffee","attributes":{}}`,
		`{"deposed":"c0ffee","attributes":{}}`, `{"index_key":true,"attributes":{}}`, `{"attributes":{},"dependencies":["module.gone.c.d"]}`,
		`{"attributes":{},"dependencies":["nonsense"]}`, `{"attributes":{},"dependencies":["c.d[0]"]}`, `{"attributes":{},"dependencies":["module.m[0].c.d"]}`,
	} {
		doc := stacks.Parse(t, []byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"a","name":"b",`+
			`"provider":"provider[\"registry.terraform.io/hashicorp/azurerm\"]","instances":[`+instances+`]}]}`))
		if result := tf.Pipe(doc.Bytes(), "state", "push", "-force", "-"); (result.Code != 0) != refused(doc) {
			t.Errorf("%s: we find %v, and Terraform says %s", instances, doc.Violations(), result)
		}
	}
}

func TestPulumiPlansCleanlyAfterARepair(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{Case: "healthy"})
	healthy := stacks.Parse(t, p.Export())
	// The component goes, which orphans its children; the rest is stored backwards, with a stale provider id.
	var entries []state.Value
	for _, r := range slices.Backward(healthy.Resources()) {
		switch entry := r.Entry(); r.Address.Short() {
		case "platform":
		case "rg":
			entries = append(entries, entry.With(state.Keys("provider"), state.ValueOf(r.Provider+"0")))
		default:
			entries = append(entries, entry)
		}
	}
	broken := stacks.Parse(t, healthy.Root().With(state.Keys("deployment", "resources"), state.ValueOf(entries)).JSON())
	p.Import(broken.Bytes()).WantFailure(t, "state file contains errors")

	result, err := fixes.Run(fixes.Catalogue(), fixes.Pass{Doc: broken}, []string{"repair-references"})
	if err != nil {
		t.Fatal(err)
	}
	repaired, _ := throughFile(t, broken, result.Changes, nil)
	p.Import(repaired.Bytes()).WantSuccess(t)
	p.Preview().WantChanges(t, map[string]string{"platform": "create"})
}

func TestPulumiFollowsAMoveAndATaint(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	user := testbed.Pool("user", nil)
	p.SetProgram(testbed.Group(), testbed.Cluster(), user)
	p.Up().WantSuccess(t)
	// In the checkpoint itself, where no import recomputes the version and features.
	edit := func(edit func(*state.Document) ([]patch.Change, error)) {
		stored, err := os.ReadFile(p.Checkpoint)
		if err != nil {
			t.Fatal(err)
		}
		doc := stacks.Parse(t, stored)
		changes, err := edit(doc)
		if err != nil {
			t.Fatal(err)
		}
		next, _ := throughFile(t, doc, changes, nil)
		if err := os.WriteFile(p.Checkpoint, next.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit(func(doc *state.Document) ([]patch.Change, error) {
		return surgery.Move(doc, "user", "workers", "cluster")
	})
	user.Name, user.Parent = "workers", "${cluster.urn}"
	p.SetProgram(testbed.Group(), testbed.Cluster(), user)
	p.Preview().WantChanges(t, nil)

	edit(func(doc *state.Document) ([]patch.Change, error) {
		return surgery.Taint(doc, []string{"workers"}, true)
	})
	p.Preview().WantChanges(t, map[string]string{"workers": "replace"})
}

func TestTerraformPlansCleanlyAfterAModuleMove(t *testing.T) {
	t.Parallel()
	tf := testbed.NewTerraform(t, testbed.TerraformOptions{Case: "01-healthy-module"})
	before := stacks.Parse(t, tf.State())
	changes, err := surgery.Move(before, "module.aks", "module.platform", "")
	if err != nil {
		t.Fatal(err)
	}
	after, _ := throughFile(t, before, changes, nil)
	tf.Pipe(after.Bytes(), "state", "push", "-").WantSuccess(t)
	tf.Replace("main.tf", `module "aks"`, `module "platform"`)
	tf.Replace("main.tf", "module.aks", "module.platform")
	tf.Run("get").WantSuccess(t)
	tf.Plan().WantChanges(t, nil)
}
