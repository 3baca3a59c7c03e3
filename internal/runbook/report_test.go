package runbook

import (
	"fmt"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/patch"
)

func printed(t *testing.T, report Report, format render.Format, limit int) string {
	var text strings.Builder
	must(t, report.Print(render.Printer{W: &text, Format: format}, limit))
	return text.String()
}

func TestNamesStayText(t *testing.T) {
	const name = "a|b\x1b[2J\n::error::</details><img src=x> @team ##vso[task.complete]"
	report := Report{Action: plan, Targets: []Result{{
		Target: name, Status: Held, Reason: name, Warnings: []string{name},
		Findings: []render.Finding{{Summary: name, Evidence: []string{name}}},
		Changes:  []patch.Change{{Fix: "f", Reason: name}},
	}}}
	for format, active := range map[render.Format][]string{
		render.Text:     {"\x1b", "\n::", "##vso["},
		render.JSON:     {"\x1b", "\n::", "##vso["},
		render.Markdown: {"\x1b", "\n::", "##vso[", "<img", "::</details>", "| a|b"},
	} {
		for _, part := range active {
			if text := printed(t, report, format, DefaultMarkdownLimit); strings.Contains(text, part) {
				t.Errorf("the %s report has %q:\n%s", format, part, text)
			}
		}
	}
	if file := patchName("../" + name); strings.ContainsAny(file, "/|<\x1b\n ") || file == patchName(name) {
		t.Errorf("the patch's file is %q", file)
	}
}

func TestMarkdownIsFoldedAndCapped(t *testing.T) {
	report := Report{Action: plan}
	for i := range 300 {
		report.Targets = append(report.Targets, Result{
			Target: fmt.Sprint("clusters/", i), Status: Planned, Changes: []patch.Change{{Fix: "f", Reason: "why"}},
			Diff: []patch.Delta{{Resource: "r", Effect: patch.Changed, Lines: []string{"+```" + strings.Repeat("é", 500)}}},
		})
	}
	report.Targets[299].Status, report.Targets[299].Reason = Failed, "it broke"
	for _, limit := range []int{LeastMarkdownLimit, 5_000, DefaultMarkdownLimit, 1 << 20} {
		text := printed(t, report, render.Markdown, limit)
		equal(t, len(text) <= limit, true)
		equal(t, strings.Count(text, "<details>"), strings.Count(text, "</details>"))
		equal(t, strings.Count(text, "\n````diff\n"), strings.Count(text, "\n````\n"))
		equal(t, strings.Contains(text, "|---|\n| clusters/299 | failed "), true)
		equal(t, strings.Contains(text, "**Truncated"), limit < 1<<20)
	}
}
