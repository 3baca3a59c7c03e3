package state

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/statemend/statemend/internal/splice"
)

// A pulumiStep is one operation, as a digest or an event stream gives it. A
// replacement takes up to three.
type pulumiStep struct {
	op, urn, provider string
	old, new          Value
	replaceKeys       []string
	detailedDiff      Value
}

func parsePulumiDigest(root Value) *Preview {
	var steps []pulumiStep
	for _, step := range root.member("steps").Elements() {
		steps = append(steps, pulumiStep{
			op: step.member("op").Text(), urn: step.member("urn").Text(), provider: step.member("provider").Text(),
			old: step.member("oldState"), new: step.member("newState"),
			replaceKeys: step.member("replaceReasons").Texts(), detailedDiff: step.member("detailedDiff"),
		})
	}
	return newPulumiPreview(steps, root.member("diagnostics").Elements(), root.member("changeSummary"))
}

func parsePulumiEvents(events [][]byte) *Preview {
	var steps []pulumiStep
	var diagnostics []Value
	var summary Value
	for _, raw := range events {
		for kind, event := range (Value{raw}).Members() {
			switch step := event.member("metadata"); kind {
			case "resourcePreEvent":
				steps = append(steps, pulumiStep{
					op: step.member("op").Text(), urn: step.member("urn").Text(), provider: step.member("provider").Text(),
					old: step.member("old"), new: step.member("new"),
					replaceKeys: step.member("keys").Texts(), detailedDiff: step.member("detailedDiff"),
				})
			case "diagnosticEvent":
				diagnostics = append(diagnostics, event)
			case "summaryEvent":
				summary = event
			}
		}
	}
	preview := newPulumiPreview(steps, diagnostics, summary.Get("resourceChanges"))
	preview.Failed = preview.Failed || summary.Get("result").Text() == "failed"
	preview.ListsDoomed = true
	return preview
}

func newPulumiPreview(operations []pulumiStep, diagnostics []Value, counts Value) *Preview {
	p := &Preview{Engine: Pulumi, Partial: !counts.Exists()}
	for _, diagnostic := range diagnostics {
		if diagnostic.Get("severity").Text() == "error" {
			p.Failed, p.Errors = true, append(p.Errors, strings.TrimSpace(diagnostic.Get("message").Text()))
		}
	}
	replaced := map[string]string{} // the id that each replacement deletes
	for _, operation := range operations {
		if operation.op == "replace" {
			replaced[operation.urn] = operation.old.member("id").Text()
		}
	}
	sames, deletes := 0, map[string]int{}
	for _, operation := range operations {
		id := operation.old.member("id").Text()
		if id != "" {
			p.prior = append(p.prior, priorEntry{operation.urn, id})
		}
		p.ListsDoomed = p.ListsDoomed || operation.op == "create-replacement" || operation.op == "delete-replaced"
		step := operation.step()
		if operation.op == "delete-replaced" {
			// A replacement's own delete is part of its step. Any other is a twin's.
			if old, isReplaced := replaced[operation.urn]; isReplaced && old == id {
				delete(replaced, operation.urn)
				continue
			}
			step.Action = Delete
		}
		if step.Action == Delete && operation.old.member("delete").Bool() {
			step.Address = freeAddress(Address{operation.urn, "delete"}, func(a Address) bool { return deletes[a.String()] > 0 })
			deletes[step.Address.String()]++
		}
		if step.Action == Same {
			sames++
		}
		if step.Action != "" {
			p.Steps = append(p.Steps, step)
		}
	}
	unchanged, _ := counts.Get("same").Int()
	p.ListsUnchanged = sames >= unchanged
	return p
}

func (s pulumiStep) step() Step {
	step := Step{
		Address: Address{Name: s.urn}, Provider: s.provider, Action: pulumiAction(s.op),
		Type:   cmp.Or(s.new.member("type").Text(), s.old.member("type").Text(), typeInURN(s.urn)),
		ID:     cmp.Or(s.old.member("id").Text(), s.new.member("id").Text(), s.new.member("importID").Text()),
		Before: markSecrets(s.old.member("inputs")), After: markSecrets(s.new.member("inputs")),
		Outputs: markSecrets(s.old.member("outputs")), Entry: markSecrets(s.new),
	}
	if from := s.old.member("urn").Text(); from != s.urn {
		step.MovedFrom = from
	}
	if step.Action == Delete && s.old.member("retainOnDelete").Bool() {
		step.Action = Forget
	}
	var keys []string
	for key, diff := range s.detailedDiff.Members() {
		if strings.HasSuffix(diff.Get("kind").Text()+diff.Get("diffKind").Text(), "-replace") {
			keys = append(keys, key)
		}
	}
	if slices.Sort(keys); keys == nil {
		keys = s.replaceKeys
	}
	for _, key := range keys {
		path, err := ParsePath(key)
		if err != nil {
			path = Keys(key)
		}
		step.ReplacePaths = append(step.ReplacePaths, path)
	}
	return step
}

// pulumiAction is "" for an operation that changes nothing or is part of another.
func pulumiAction(op string) Action {
	switch op {
	case "same", "create", "update", "replace", "delete", "import", "read":
		return Action(op)
	case "discard":
		return Forget
	}
	return ""
}

func typeInURN(name string) string {
	if parts := strings.SplitN(name, "::", 4); len(parts) == 4 {
		return parts[2][strings.LastIndex(parts[2], "$")+1:]
	}
	return ""
}

// markSecrets turns the text that a preview shows for a secret into a marked secret.
func markSecrets(v Value) Value {
	if !bytes.Contains(v.raw, []byte(`"[secret]"`)) {
		return v
	}
	if v.Text() == "[secret]" || v.IsSecret() {
		return Value{[]byte(secretJSON)}
	}
	if marked := splice.Map(v.raw, func(_ string, inner []byte) []byte { return markSecrets(Value{inner}).raw }); marked != nil {
		return Value{marked}
	}
	return v
}
