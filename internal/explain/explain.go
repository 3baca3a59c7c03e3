// Package explain turns a failed run's output into findings. It never repeats
// a line of the log, which can quote any secret.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/guard"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/state"
)

// Unrecognised is the Fix of the note for an error that no signature matches.
const Unrecognised = "unrecognised"

// An Explanation is what a log says, before any state confirms it.
type Explanation struct {
	guesses []guess
}

// A guess is one reading of one message.
type guess struct {
	fixes.Finding
	message message
	isFix   bool
}

type matcher struct {
	Known
	pattern pattern
	isFix   bool
	// readsPlans is false for the known errors, which a plan's lines can only seem to hold.
	readsPlans bool
}

// Read explains a log, in any of the forms that package input reads. flags select
// the state and evidence again, for printed commands.
func Read(data []byte, catalogue []fixes.Fix, flags []string) (*Explanation, error) {
	text, err := input.Text(data)
	if err != nil {
		return nil, err
	}
	log := strings.ToValidUTF8(string(text), "\ufffd")
	if strings.TrimSpace(log) == "" {
		return nil, errors.New("it is empty; the engines print errors to standard error, so capture that too, with 2>&1")
	}
	matchers, err := compile(catalogue, flags)
	if err != nil {
		return nil, err
	}
	e, engine := &Explanation{}, engineOf(log)
	for _, m := range relevant(readMessages(log)) {
		e.add(m, matching(matchers, m), engine)
	}
	e.prune()
	return e, nil
}

func compile(catalogue []fixes.Fix, flags []string) ([]matcher, error) {
	// guard must make a new plan, which a state file alone does not allow.
	lacksProgram := slices.Contains(flags, "--state") && !slices.Contains(flags, "--dir") && !slices.Contains(flags, "--preview")
	command := func(words ...string) string {
		if words[0] == "guard" && lacksProgram {
			return "statemend guard"
		}
		return shell.Join(slices.Concat([]string{"statemend"}, words, flags)...)
	}
	var matchers []matcher
	for _, fix := range catalogue {
		for _, signature := range fix.Signatures {
			next := command("plan", "--fix", fix.Name)
			if signature.Cure == fixes.CureState || signature.Cure == fixes.CureBoth {
				next = command("plan", "--fix", fix.Name, "--out", "fix.patch")
			}
			advice := fmt.Sprintf("`statemend fixes %s` describes the cure.", fix.Name)
			matchers = append(matchers, matcher{Known: Known{Name: fix.Name, Signature: signature, Advice: advice, Next: next}, isFix: true, readsPlans: true})
		}
	}
	for _, rule := range guard.Rules() {
		for _, signature := range rule.Signatures {
			const advice = "Change the program, and have the next plan judged before it is applied."
			matchers = append(matchers, matcher{Known: Known{Name: rule.Name, Signature: signature, Advice: advice, Next: command("guard"), rank: foremost}, readsPlans: true})
		}
	}
	for _, known := range Uncured() {
		// A command that names its own files needs no flags.
		if words := strings.Fields(known.Next); words[0] == "statemend" && known.Next == strings.ToLower(known.Next) {
			known.Next = command(words[1:]...)
		}
		matchers = append(matchers, matcher{Known: known})
	}
	slices.SortStableFunc(matchers, func(a, b matcher) int { return cmp.Compare(a.rank, b.rank) })
	for i, m := range matchers {
		var err error
		if matchers[i].pattern, err = compileCaseless(m.Pattern); err != nil {
			return nil, fmt.Errorf("a signature of %s is not a regular expression: %w", m.Name, err)
		}
	}
	return matchers, nil
}

var (
	failedPlan     = mustCompile(`but then encountered a problem`)
	plannedCluster = mustCompile(`azurerm_kubernetes_cluster\.\S+ (will be created|must be replaced)`)
	harmless       = regexp.MustCompile(`^# \S+ (will be (created|read)|has (changed|moved))`)
	succeeded      = mustCompile(`\b(Apply|Destroy) complete! Resources: `)
	workload       = regexp.MustCompile(`^(module\.\S+\.)?(data\.)?(kubernetes|helm|kubectl)_`)
)

// relevant drops the prose around errors and a plan's harmless bulk, and spells out what a failed plan implies.
func relevant(messages []message) []message {
	says := func(words pattern) bool {
		return slices.ContainsFunc(messages, func(m message) bool { return m.level < warning && words.matches(m.text) })
	}
	hasFailure := slices.ContainsFunc(messages, func(m message) bool { return m.level == failure })
	// With its cluster yet to be made, a provider asks whatever answers on localhost, so the words are anyone's.
	if hasFailure && says(failedPlan) && says(plannedCluster) {
		for i, m := range messages {
			if m.level == failure && workload.MatchString(m.resource) {
				messages[i].text += " Kubernetes cluster unreachable"
			}
		}
	}
	isWhole := hasFailure || says(succeeded) // and not a pasted fragment of an error
	return slices.DeleteFunc(messages, func(m message) bool {
		return isWhole && m.level == prose && m.resource == "" || m.level == planned && harmless.MatchString(m.text)
	})
}

// matching returns, once for each name, the signatures that have something to say of a message.
func matching(matchers []matcher, m message) (found []matcher) {
	text := strings.ToLower(m.text)
	for _, candidate := range matchers {
		isSaid := candidate.rank == vague && len(found) > 0 || slices.ContainsFunc(found, func(other matcher) bool { return other.Name == candidate.Name })
		if !isSaid && (m.level != planned || candidate.readsPlans) && candidate.pattern.matches(text) {
			if found = append(found, candidate); candidate.rank == sole {
				break
			}
		}
	}
	return found
}

// summaries only say that something else failed.
var summaries = regexp.MustCompile(`(?i)^error: ((update|preview|refresh|destroy) failed|\d+ errors? occurred:?$|Process completed with exit code|` +
	`(Terraform|OpenTofu) exited with code|exit status \d|The Pulumi CLI encountered a snapshot integrity|one or more errors occurred|an unhandled error occurred: Program exited)`)

func (e *Explanation) add(m message, matchers []matcher, engine string) {
	finding := fixes.Finding{Resource: m.address(), Severity: fixes.Error}
	if m.level == planned || m.level == warning {
		finding.Severity = fixes.Warning
	}
	for _, matcher := range matchers {
		finding.Fix, finding.Cure, finding.Summary, finding.Evidence = matcher.Name, matcher.Cure, matcher.Cause, m.evidence()
		finding.Advice, finding.Next = matcher.Advice, matcher.Next
		if !strings.HasPrefix(matcher.Next, "statemend ") {
			finding.Next = m.fill(matcher.Next, engine)
		}
		e.guesses = append(e.guesses, guess{finding, m, matcher.isFix})
	}
	if len(matchers) == 0 && m.level == failure && !summaries.MatchString(m.text) {
		e.guesses = append(e.guesses, guess{Finding: unrecognised(m.address(), "statemend does not know this error", m.evidence()), message: m})
	}
}

func unrecognised(resource state.Address, summary string, evidence []string) fixes.Finding {
	return fixes.Finding{
		Fix: Unrecognised, Resource: resource, Severity: fixes.Note, Cure: fixes.CureProgram,
		Summary: summary, Evidence: evidence, Advice: "A diagnosis may still find the cause.", Next: diagnose,
	}
}

// prune ranks the guesses, and drops what the engines say twice and what a resource's own error makes moot.
func (e *Explanation) prune() {
	order := []fixes.Severity{fixes.Error, fixes.Warning, fixes.Note}
	slices.SortStableFunc(e.guesses, func(a, b guess) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
	type key struct{ fix, resource string }
	explained, seen := map[string]bool{}, map[key]bool{}
	for _, g := range e.guesses {
		if g.Severity == fixes.Error && g.message.resource != "" {
			explained[shortName(g.message.resource)] = true
		}
	}
	e.guesses = slices.DeleteFunc(e.guesses, func(g guess) bool {
		k := key{g.Fix, g.Resource.Name}
		isMoot := (g.message.level == planned || g.Fix == Unrecognised) && explained[shortName(k.resource)]
		isRepeated := seen[k]
		seen[k] = true
		return isMoot || isRepeated
	})
}

// Findings are the guesses, the gravest first. There is always one.
func (e *Explanation) Findings() []fixes.Finding {
	var findings []fixes.Finding
	for _, g := range e.guesses {
		findings = append(findings, g.Finding)
	}
	if findings == nil {
		return []fixes.Finding{unrecognised(state.Address{}, "the log holds no error that statemend knows", nil)}
	}
	return findings
}
