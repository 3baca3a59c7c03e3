package explain

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
)

// A record is any of the engines' JSON outputs: a line of Terraform's log or
// of Pulumi's events, or the whole of `validate -json` or `preview --json`.
type record struct {
	Level      string      `json:"@level"`
	Message    string      `json:"@message"`
	Diagnostic *diagnostic `json:"diagnostic"`
	Change     struct {
		Action   string `json:"action"`
		Resource struct {
			Address string `json:"addr"`
		} `json:"resource"`
	} `json:"change"`

	Sequence *int        `json:"sequence"`
	Event    *diagnostic `json:"diagnosticEvent"`

	Diagnostics []diagnostic `json:"diagnostics"`
	Steps       []struct{}   `json:"steps"`
	Plan        *struct{}    `json:"planned_values"`
}

type diagnostic struct {
	Severity string `json:"severity"`

	URN     string `json:"urn"`
	Message string `json:"message"`

	Address string `json:"address"`
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
	Snippet struct {
		Context string `json:"context"`
	} `json:"snippet"`
}

// engineJSON reads the record that starts at the first line. count is how many
// lines it takes, and 0 for other text, such as a reply that an error quotes.
func engineJSON(lines []line) (messages []message, count int) {
	text := lines[0].text
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	if !strings.HasPrefix(text, indent+"{") {
		return nil, 0
	}
	count = 1
	if strings.TrimSpace(text) == "{" {
		texts := []string{text}
		for count < len(lines) && !strings.HasPrefix(lines[count].text, indent+"{") && !strings.HasPrefix(texts[count-1], indent+"}") {
			texts, count = append(texts, lines[count].text), count+1
		}
		text = strings.Join(texts, "\n")
	}
	var r record
	if json.Unmarshal([]byte(text), &r) != nil || r.Level == "" && r.Sequence == nil && r.Event == nil && r.Diagnostics == nil && r.Steps == nil && r.Plan == nil {
		return nil, 0
	}
	for _, d := range append(r.Diagnostics, *cmp.Or(r.Diagnostic, r.Event, &diagnostic{})) {
		if m := d.message(lines[0].number); m.level >= warning {
			messages = append(messages, m)
		}
	}
	switch address := r.Change.Resource.Address; {
	case r.Diagnostic == nil && r.Level == "error":
		messages = append(messages, message{level: failure, line: lines[0].number, text: joined(r.Message)})
	case r.Change.Action == "replace":
		messages = append(messages, message{level: planned, line: lines[0].number, resource: address, text: "# " + address + " must be replaced"})
	}
	return messages, count
}

// message words a diagnostic as the engine prints it, so that one pattern serves both forms.
func (d diagnostic) message(line int) message {
	m := message{line: line, resource: cmp.Or(d.Address, d.URN)}
	switch d.Severity {
	case "error":
		m.level = failure
	case "warning":
		m.level = warning
	}
	if d.Summary == "" && d.Detail == "" {
		m.text = joined(d.Severity+":", strings.TrimPrefix(colour.ReplaceAllString(d.Message, ""), d.Severity+":"))
		return m
	}
	place := "in " + d.Snippet.Context + ":"
	if d.Address != "" {
		place = "with " + d.Address + ", on " + place
	}
	m.text = joined("Error:", d.Summary, place, d.Detail)
	return m
}
