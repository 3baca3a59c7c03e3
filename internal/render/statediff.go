package render

import (
	"fmt"
	"strings"

	"github.com/statemend/statemend/internal/statediff"
)

// StateDiff prints what differs between two states.
func StateDiff(p Printer, report statediff.Report) error {
	if p.Format == JSON {
		return WriteJSON(p, struct {
			FormatVersion int `json:"format_version"`
			statediff.Report
		}{FormatVersion, report})
	}
	if report.IsEmpty() {
		p.Line(Green, "No differences.")
		return nil
	}
	var lines []string
	counts := map[statediff.Kind]int{}
	for _, entry := range report.Resources {
		counts[entry.Kind]++
		sign := map[statediff.Kind]string{statediff.Added: "+ added ", statediff.Removed: "- removed ", statediff.Changed: "~ changed ", statediff.Sealed: "? sealed "}
		lines = appendChanges(append(lines, sign[entry.Kind]+entry.Name), entry.Changes)
	}
	if report.Root != nil {
		lines = appendChanges(append(lines, "~ changed outside the resources"), report.Root)
	}
	p.Block("diff", lines)
	p.Gap()
	var parts []string
	for _, part := range []struct {
		count int
		words string
	}{
		{counts[statediff.Added], "added"}, {counts[statediff.Changed], "changed"}, {counts[statediff.Removed], "removed"},
		{counts[statediff.Sealed], "alike but for sealed values"}, {len(report.Root), "outside the resources"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprint(part.count, " ", part.words))
		}
	}
	p.Line(Bold, strings.Join(parts, ", ")+".")
	if counts[statediff.Sealed] > 0 {
		p.Line(Plain, "To compare sealed values, set PULUMI_CONFIG_PASSPHRASE, or compare exports made with --show-secrets.")
	}
	return nil
}

func appendChanges(lines []string, changes []statediff.Change) []string {
	for _, change := range changes {
		at := "    " + change.At
		switch change.Kind {
		case statediff.Sealed:
			lines = append(lines, "?"+at+": sealed, so it cannot be compared")
		case statediff.Reordered:
			at += " in the order"
		}
		if change.Old.Exists() {
			lines = append(lines, "-"+at+": "+string(change.Old.JSON()))
		}
		if change.New.Exists() {
			lines = append(lines, "+"+at+": "+string(change.New.JSON()))
		}
	}
	return lines
}
