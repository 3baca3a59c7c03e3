package render

import (
	"fmt"
	"strings"

	"github.com/statemend/statemend/fixes"
)

type fixJSON struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	fixes.Doc
	Options []optionJSON `json:"options"`
}

type optionJSON struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	Usage string `json:"usage"`
}

func fixesJSON(p Printer, catalogue []fixes.Fix) error {
	listed := make([]fixJSON, len(catalogue))
	for i, fix := range catalogue {
		listed[i] = fixJSON{Name: fix.Name, Title: fix.Title, Doc: fix.Doc}
		for _, option := range fix.Options {
			listed[i].Options = append(listed[i].Options, optionJSON{option.Name, option.Value, option.Usage})
		}
	}
	return WriteJSON(p, struct {
		FormatVersion int       `json:"format_version"`
		Fixes         []fixJSON `json:"fixes"`
	}{FormatVersion, listed})
}

// FixList prints each fix's name and title.
func FixList(p Printer, catalogue []fixes.Fix) error {
	if p.Format == JSON {
		return fixesJSON(p, catalogue)
	}
	rows := make([][]string, len(catalogue))
	for i, fix := range catalogue {
		rows[i] = []string{fix.Name, fix.Title}
	}
	p.Table([]string{"Fix", "What it does"}, rows)
	return nil
}

// FixManual prints the fixes' own texts, which are Markdown and trusted.
func FixManual(p Printer, catalogue []fixes.Fix) error {
	if p.Format == JSON {
		return fixesJSON(p, catalogue)
	}
	for _, fix := range catalogue {
		sections := [][2]string{{"Symptom", fix.Doc.Symptom}, {"Cause", fix.Doc.Cause}, {"What it writes", fix.Doc.Writes}, {"When it refuses", fix.Doc.Refuses}}
		for _, option := range fix.Options {
			sections = append(sections, [2]string{"`" + strings.TrimSpace(option.Flag()+" "+option.Value) + "`", option.Usage})
		}
		if p.Format == Markdown {
			fmt.Fprintf(p.W, "## %s\n\n%s.\n\n", fix.Name, strings.TrimSuffix(fix.Title, "."))
			for _, section := range sections {
				fmt.Fprintf(p.W, "**%s:** %s\n\n", section[0], section[1])
			}
			continue
		}
		p.Heading(Cyan, fix.Name+":", fix.Title)
		for _, section := range sections {
			p.Gap()
			p.Line(Bold, strings.Trim(section[0], "`"))
			for _, line := range wrap(section[1]) {
				p.Line(Plain, "  "+line)
			}
		}
	}
	return nil
}

func wrap(text string) []string {
	const width = 78
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
