package fixes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// A Result is what a catalogue of fixes found.
type Result struct {
	Findings []Finding
	// Changes hold the ops of the selected fixes' findings, in the order to apply them.
	Changes []patch.Change
}

// Run runs a catalogue on the state and evidence in pass. Only the named fixes
// contribute changes or, if none is named, every fix that the evidence proves.
func Run(catalogue []Fix, pass Pass, named []string) (Result, error) {
	if err := CheckNames(catalogue, named); err != nil {
		return Result{}, err
	}
	catalogue = slices.SortedStableFunc(slices.Values(catalogue), func(a, b Fix) int {
		return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Name, b.Name))
	})
	pass.Binary = cmp.Or(pass.Binary, string(pass.Doc.Engine()))
	pass.Clusters = aks.Clusters(pass.Doc, pass.Preview)
	first := runner{pass: pass, named: named}
	if err := first.runAll(catalogue); err != nil || len(first.Changes) == 0 {
		return first.Result, err
	}
	if err := checkAgreement(first.Changes); err != nil {
		return Result{}, err
	}
	second := runner{pass: first.pass, named: named}
	if err := second.runAll(slices.DeleteFunc(catalogue, func(fix Fix) bool { return !first.selects(fix) })); err != nil {
		return Result{}, err
	}
	if len(second.Changes) > 0 {
		again := second.Changes[0]
		return Result{}, fmt.Errorf("the fixes do not settle: after them, %s would change %s again; plan one at a time with --fix", again.Fix, again.Resource)
	}
	return first.Result, nil
}

type runner struct {
	Result
	pass  Pass
	named []string
}

func (r *runner) selects(fix Fix) bool {
	return len(r.named) == 0 || slices.Contains(r.named, fix.Name)
}

func (r *runner) runAll(catalogue []Fix) error {
	for _, fix := range catalogue {
		if err := r.run(fix); err != nil {
			return fmt.Errorf("%s: %w", fix.Name, err)
		}
	}
	return nil
}

func (r *runner) run(fix Fix) error {
	r.pass.fix, r.pass.Named = fix.Name, slices.Contains(r.named, fix.Name)
	findings, err := fix.Run(r.pass)
	if err != nil {
		return err
	}
	var editor *state.Editor
	changesBefore := len(r.Changes)
	for _, finding := range findings {
		finding.Fix = fix.Name
		if r.pass.Locked != "" && slices.ContainsFunc(finding.Ops, func(op patch.Op) bool { return op.Kind == patch.KindDropPending }) {
			finding.Blocked, finding.Next = r.pass.Locked, r.pass.Command("diagnose")
		}
		if finding.Blocked == "" && len(finding.Ops) > 0 {
			if editor == nil {
				editor = r.pass.Doc.Edit()
			}
			if err := patch.Run(editor, finding.Ops, nil); err != nil {
				finding.Blocked, finding.Next = r.obstacle(err)
			}
		}
		if finding.Blocked != "" {
			finding.Ops, finding.Relies = nil, nil
		}
		if len(finding.Ops) > 0 {
			finding.Next = cmp.Or(finding.Next, r.pass.PlanCommand())
			if r.selects(fix) {
				r.Changes = append(r.Changes, changeOf(finding))
			}
		}
		finding.Next = cmp.Or(finding.Next, "statemend fixes "+fix.Name)
		r.Findings = append(r.Findings, finding)
	}
	if len(r.Changes) > changesBefore {
		r.pass.Doc = editor.Done()
		r.pass.Clusters = aks.Clusters(r.pass.Doc, r.pass.Preview)
	}
	return nil
}

// obstacle turns ops that cannot be applied into a blocked finding, so that one
// odd resource does not hide the rest of the diagnosis.
func (r *runner) obstacle(err error) (blocked, next string) {
	if errors.Is(err, state.ErrSealed) {
		return errors.Unwrap(err).Error(), "(umask 077; pulumi stack export --show-secrets > revealed.json)"
	}
	return err.Error(), ""
}

func changeOf(finding Finding) patch.Change {
	return patch.Change{
		Fix: finding.Fix, Resource: finding.Resource.String(), Reason: finding.Summary, Evidence: finding.Evidence,
		Advice: finding.Advice, Relies: finding.Relies, Ops: finding.Ops,
	}
}

// checkAgreement refuses two fixes that set one property to different values.
// Lists of references are exempt: each removal prunes what the last one left.
func checkAgreement(changes []patch.Change) error {
	type assignment struct {
		fix   string
		value state.Value
	}
	assigned := map[string]assignment{}
	for _, change := range changes {
		for _, op := range change.Ops {
			if op.Kind != patch.KindSet || !slices.Contains([]string{"id", "inputs", "outputs", "attributes"}, op.Path[0].Key()) {
				continue
			}
			if earlier, ok := assigned[op.String()]; ok && earlier.fix != change.Fix && !earlier.value.Equal(op.Value) {
				return fmt.Errorf("%s and %s set %s of %s to different values; plan one at a time with --fix", earlier.fix, change.Fix, op.Path, op.Address())
			}
			assigned[op.String()] = assignment{change.Fix, op.Value}
		}
	}
	return nil
}
