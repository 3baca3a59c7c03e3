package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/internal/splice"
	"github.com/statemend/statemend/internal/textdiff"
	"github.com/statemend/statemend/state"
)

// An Effect is what happens to an entry.
type Effect string

// The effects.
const (
	Added   Effect = "add"
	Removed Effect = "remove"
	Changed Effect = "change"
	Moved   Effect = "move"
)

// A Delta is the masked diff of one entry. What lies outside the resources has
// a Delta too, with a name in brackets.
type Delta struct {
	Resource string `json:"resource"`
	Variant  string `json:"variant,omitempty"`
	Effect   Effect `json:"effect"`
	From     string `json:"from,omitempty"` // a moved entry's old name
	ID       string `json:"id,omitempty"`
	// Lines start with ' ', '-' or '+', or with "@@" where some are left out.
	// A removed entry has none, so that the diff stays short.
	Lines []string `json:"lines,omitempty"`
}

// Compare returns the diff from before to after, in stored order. changes are
// the ones that led there, if known: they pair up moved entries, and the
// values that they hold anyway are not masked.
func Compare(before, after *state.Document, changes []Change) []Delta {
	maskers := map[string]*redact.Masker{}
	for _, change := range changes {
		for _, op := range change.Ops {
			if op.Value.Exists() {
				maskers[op.Resource] = cmp.Or(maskers[op.Resource], &redact.Masker{})
				maskers[op.Resource].Disclose(op.Value)
			}
		}
	}
	masker := func(name string) redact.Masker { return *cmp.Or(maskers[name], &redact.Masker{}) }

	var deltas []Delta
	moved := renames(changes)
	arrivals := map[string]bool{}
	for _, to := range moved {
		arrivals[to] = true
	}
	var kept []*state.Resource
	paired := make(map[*state.Resource]bool, len(after.Resources()))
	for _, old := range before.Resources() {
		address := state.Address{Name: cmp.Or(moved[old.Address.Name], old.Address.Name), Variant: old.Address.Variant}
		now := after.Find(address)
		if now == nil || arrivals[address.Name] && moved[old.Address.Name] == "" {
			deltas = append(deltas, deltaOf(old, Removed))
			continue
		}
		kept, paired[now] = append(kept, now), true
		if delta, differs := compareEntries(old, now, masker(address.Name)); differs {
			deltas = append(deltas, delta)
		}
	}
	var keptNow []*state.Resource
	for _, now := range after.Resources() {
		if paired[now] {
			keptNow = append(keptNow, now)
			continue
		}
		delta := deltaOf(now, Added)
		delta.Lines = diffLines("", display(masker(now.Address.Name).Entry(now, nil)))
		deltas = append(deltas, delta)
	}
	if before.Engine() == state.Pulumi && !slices.Equal(kept, keptNow) {
		deltas = append(deltas, Delta{Resource: "(order)", Effect: Changed, Lines: orderLines(kept, keptNow)})
	}
	return append(deltas, compareRoots(before, after, masker(""))...)
}

func deltaOf(r *state.Resource, effect Effect) Delta {
	return Delta{Resource: r.Address.Name, Variant: r.Address.Variant, Effect: effect, ID: redact.ID(r)}
}

func compareEntries(old, now *state.Resource, masker redact.Masker) (Delta, bool) {
	if old == now || old.Address == now.Address && old.Provider == now.Provider && bytes.Equal(old.Entry().JSON(), now.Entry().JSON()) {
		return Delta{}, false
	}
	delta := deltaOf(now, Changed)
	if old.Address != now.Address {
		delta.Effect, delta.From = Moved, old.Address.Name
	}
	was, is := masker.Pair(old, now)
	was, is = aligned(was, is)
	delta.Lines = diffLines(display(was), display(is))
	if now.Instance().Type != "" && old.Provider != now.Provider {
		delta.Lines = append(delta.Lines, "-"+old.Provider, "+"+now.Provider)
	}
	return delta, delta.Lines != nil || delta.Effect == Moved
}

func compareRoots(before, after *state.Document, masker redact.Masker) []Delta {
	deltas := appendRoot(nil, "pending operations", pendingLines(before), pendingLines(after))
	keys := map[string]bool{}
	for _, document := range []*state.Document{before, after} {
		for key := range document.Body().Members() {
			old, now := before.Body().Get(key), after.Body().Get(key)
			if keys[key] || old.Equal(now) || slices.Contains([]string{"resources", "pending_operations", "serial", "terraform_version", "check_results"}, key) {
				continue
			}
			keys[key] = true
			if key == "outputs" {
				old, now = masker.OutputsPair(old, now)
			} else {
				old, now = masker.Opaque(old, state.Value{}), masker.Opaque(now, old)
			}
			deltas = appendRoot(deltas, key, display(old), display(now))
		}
	}
	return deltas
}

func appendRoot(deltas []Delta, name, before, after string) []Delta {
	if before == after {
		return deltas
	}
	return append(deltas, Delta{Resource: "(" + name + ")", Effect: Changed, Lines: diffLines(before, after)})
}

// orderLines shows the entries that a sort brought forward. A text diff would
// take quadratic time when most of them move.
func orderLines(before, after []*state.Resource) []string {
	place := make(map[*state.Resource]int, len(before))
	for i, r := range before {
		place[r] = i
	}
	var lines []string
	lowest := len(before)
	for i, r := range slices.Backward(after) {
		if lowest = min(lowest, place[r]); place[r] > lowest {
			lines = append(lines, fmt.Sprintf("+%d. %q", i+1, r.Address), fmt.Sprintf("-%d. %q", place[r]+1, r.Address))
		}
	}
	slices.Reverse(lines)
	return lines
}

func pendingLines(document *state.Document) string {
	var text strings.Builder
	for _, pending := range document.Pending() {
		fmt.Fprintf(&text, "%s %q\n", pending.Kind, pending.Resource.Address.Name)
	}
	return text.String()
}

// display indents a value anew, since OpenTofu and checkpoints store one line.
// It drops the commas, so that a new last element changes only its own line.
func display(value state.Value) string {
	if !value.Exists() {
		return ""
	}
	text := splice.Style{Newline: "\n", Indent: "  "}.Format(value.JSON())
	return strings.ReplaceAll(string(text), ",\n", "\n") + "\n"
}

func diffLines(before, after string) []string {
	const context = 2
	var lines []string
	stored := strings.Split(before, "\n")
	for _, hunk := range textdiff.Hunks(before, after, context) {
		if hunk.OldStart > 1 {
			lines = append(lines, strings.TrimSpace("@@ "+enclosingKeys(stored, hunk.OldStart-1)))
		}
		for _, line := range hunk.Lines {
			lines = append(lines, string(line.Sign)+strings.TrimSuffix(line.Text, "\n"))
		}
	}
	return lines
}

// enclosingKeys tells a reader where a line of displayed JSON lies: inputs.agentPoolProfiles.
func enclosingKeys(lines []string, at int) string {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	var keys []string
	depth := indent(lines[at])
	for _, line := range slices.Backward(lines[:at]) {
		if depth == 0 {
			break
		}
		if indent(line) < depth {
			depth = indent(line)
			if key, _, isMember := strings.Cut(strings.TrimSpace(line), `": `); isMember {
				keys = append(keys, key[1:])
			}
		}
	}
	slices.Reverse(keys)
	return strings.Join(keys, ".")
}
