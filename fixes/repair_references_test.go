package fixes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func TestRepairReferencesCuresOrExplainsEveryViolation(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		broken := stacks.Parse(t, stacks.BrokenPulumi().Draw(t, "state"))
		result, err := Run([]Fix{repairReferences()}, Pass{Doc: broken}, []string{"repair-references"})
		if err != nil {
			t.Fatalf("%v\n%s", err, broken.Bytes())
		}
		if len(result.Findings) != len(broken.Violations()) {
			t.Fatalf("%d findings for %d violations", len(result.Findings), len(broken.Violations()))
		}
		_, repaired, err := patch.New(broken, result.Changes, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, broken.Bytes())
		}
		for _, left := range repaired.Violations() {
			explained := slices.ContainsFunc(result.Findings, func(f Finding) bool {
				return f.Resource == left.Resource && f.Blocked != "" && f.Next != ""
			})
			if left.Rule.Fatal() && !explained {
				t.Errorf("neither cured nor explained: %s\n%s", left, broken.Bytes())
			}
		}
		names := func(doc *state.Document) (names []string) {
			for _, r := range doc.Resources() {
				names = append(names, r.Address.Name)
			}
			return slices.Sorted(slices.Values(names))
		}
		if !slices.Equal(names(broken), names(repaired)) {
			t.Errorf("the URNs changed from %q to %q", names(broken), names(repaired))
		}
	})
}

func TestRepairReferencesFindsNothingInASoundState(t *testing.T) {
	stacks.Check(t, func(t *rapid.T) {
		result, err := Run([]Fix{repairReferences()}, Pass{Doc: stacks.Parse(t, stacks.Any().Draw(t, "state"))}, nil)
		if err != nil || result.Findings != nil {
			t.Errorf("got %+v, %v", result.Findings, err)
		}
	})
}
