package render

import (
	"strings"
	"testing"

	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

func TestRehearsalSideBySide(t *testing.T) {
	step := func(name string, action state.Action) state.Step {
		return state.Step{Address: state.Address{Name: name}, Action: action, After: state.ValueOf("hunter2")}
	}
	pool := step("urn:pulumi:dev::aks::azure:Pool::extra", state.Delete)
	for name, c := range map[string]struct {
		rehearsal reconcile.Rehearsal
		want      string
	}{
		"passed": {reconcile.Rehearsal{
			Verdict: reconcile.Passed,
			Before:  &state.Preview{Steps: []state.Step{step("a.tags", state.Update), step("b.pool", state.Delete), step("c.rg", state.Same)}},
			After:   &state.Preview{Steps: []state.Step{step("a.tags", state.Update), step("b.pool", state.Same)}},
		}, `RESOURCE  BEFORE                     AFTER
b.pool    destroy                    -
a.tags    update                     update
(in all)  1 to update, 1 to destroy  1 to update

Rehearsal passed: the engine plans, and would destroy nothing that it would not before
`},
		"failed": {reconcile.Rehearsal{
			Verdict: reconcile.Failed, Reason: "it would delete the pool", Advice: "declare it", Harm: []state.Step{pool},
			Before: &state.Preview{Failed: true, Errors: []string{"no route"}}, After: &state.Preview{Steps: []state.Step{pool}},
		}, `RESOURCE           BEFORE          AFTER
azure:Pool::extra  ?               destroy
(in all)           the plan fails  1 to destroy

Rehearsal failed: it would delete the pool
  before:   no route
  to pass:  declare it
`},
		"not run": {reconcile.Rehearsal{Verdict: reconcile.NotRun, Reason: "no program"}, "Rehearsal not run: no program\n"},
	} {
		for _, format := range []Format{Text, Markdown, JSON} {
			var out strings.Builder
			if err := NewRehearsal(c.rehearsal).Print(Printer{W: &out, Format: format}); err != nil {
				t.Fatal(err)
			}
			if got := out.String(); strings.Contains(got, "hunter2") || format == Text && got != c.want {
				t.Errorf("%s as %s:\n%s", name, format, got)
			}
		}
	}
}
