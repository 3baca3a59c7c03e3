package explain

import (
	"regexp"
	"slices"
	"strings"
)

// A level says how much a message counts.
type level int

const (
	prose   level = iota // any other text, which counts only in a log without errors, such as a pasted fragment
	planned              // what a plan says of one resource
	warning
	failure
)

// A message is one error, warning or other paragraph of a log.
type message struct {
	level level
	line  int
	// resource is a Terraform address, a URN, or TYPE::NAME where Pulumi gives no more.
	resource string
	text     string // joined by single spaces; it may quote any secret
}

const (
	token     = `[\w-]+:[\w/.-]*:[\w.]+`
	instance  = `(?:[\w.-]|\["(?:[^"\\]|\\.)*"\]|\[\d+\])+`
	urnSource = `urn:pulumi:[^\s:]+::[^\s:]+::[^\s"']+?::[^\s"',\]]+`
)

var (
	opening       = mustCompile(`^\s*(?:Error|error|ERROR|panic|(Warning|warning)):(?:\s|$)`)
	bareOpening   = mustCompile(`^\s*(?:Error|Failed to) (?:load|refresh|sav|lock|acquir|inspect|writ|read)\w* .*state`) // as state commands fail
	pulumiHeading = mustCompile(`^\s*(` + token + `) \((.+)\):(.*)$`)
	pulumiRow     = mustCompile(`^[\s~+<>=*├└─│-]*(` + token + `)(?:: \(|\s+(\S+))`)
	pulumiURN     = mustCompile(`^\s*\[urn=(.+)\]\s*$`)
	rowError      = regexp.MustCompile(` error: `)
	planHeading   = mustCompile(`^\s*# (` + instance + `) (?:\(deposed object \w+\) )?(?:will be|must be|is tainted|has )`)
	// Lines that belong to no message.
	closing = mustCompile(`^\s*(?:(?:Diagnostics|Resources|Outputs|Duration|Changes to Outputs):.{0,12}$|Plan: \d|Releasing state lock|` +
		instance + `: (?:Still |Refreshing state|Read(?:ing| complete)|(?:Creat|Modify|Destroy)ing\.\.\.|\w+ complete after))`)
)

// A reader cuts a log into messages.
type reader struct {
	messages []message
	open     []string // the lines of the last message, while it lasts
	section  string   // the resource under whose heading Pulumi lists diagnostics
}

func readMessages(log string) []message {
	var r reader
	lines := cleanLines(log)
	for i := 0; i < len(lines); i++ {
		if found, count := engineJSON(lines[i:]); count > 0 {
			r.close()
			r.messages, i = append(r.messages, found...), i+count-1
		} else {
			r.read(lines[i])
		}
	}
	r.close()
	nameResources(r.messages)
	return r.messages
}

func (r *reader) read(l line) {
	inError := r.open != nil && r.last().level >= warning
	if heading := pulumiHeading.find(l.text); heading != nil {
		r.section = heading[1] + "::" + heading[2]
		r.close()
		l.text = heading[3]
	}
	switch start, row, plan := opening.find(l.text), pulumiRow.find(l.text), planHeading.find(l.text); {
	case start != nil && start[1] != "":
		r.begin(warning, l, r.section)
	case start != nil || !inError && bareOpening.matches(l.text):
		r.begin(failure, l, r.resourceInProgress(l))
	case plan != nil:
		r.begin(planned, l, plan[1])
	case row != nil && (!inError || r.section == ""):
		r.section = ""
		if at := rowError.FindStringIndex(l.text); at != nil {
			r.begin(failure, line{l.number, l.text[at[0]:]}, row[1]+"::"+row[2])
		} else {
			r.begin(planned, l, strings.TrimSuffix(row[1]+"::"+row[2], "::"))
		}
	case boxCorner.MatchString(l.text) || closing.matches(l.text):
		r.section = ""
		r.close()
	case strings.TrimSpace(l.text) == "":
		if r.open != nil && r.last().level < warning && r.last().resource == r.section {
			r.close()
		}
	case r.open == nil:
		r.begin(prose, l, r.section)
	default:
		if urn := pulumiURN.find(l.text); urn != nil && r.last().level == planned {
			r.last().resource = urn[1]
		}
		r.open = append(r.open, l.text)
	}
}

// resourceInProgress is the resource that an error is about, by what stands just above it.
func (r *reader) resourceInProgress(l line) string {
	if r.section == "" && r.open != nil && r.last().level == planned && strings.Contains(r.last().resource, "::") &&
		strings.HasPrefix(strings.TrimSpace(l.text), "error") {
		return r.last().resource
	}
	return r.section
}

func (r *reader) last() *message { return &r.messages[len(r.messages)-1] }

func (r *reader) begin(level level, l line, resource string) {
	r.close()
	r.messages, r.open = append(r.messages, message{level: level, line: l.number, resource: resource}), []string{l.text}
}

func (r *reader) close() {
	if r.open != nil {
		r.last().text, r.open = joined(r.open...), nil
	}
}

func joined(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

var (
	urn = regexp.MustCompile(urnSource)
	// Where Terraform names the resource, the most exact way first.
	terraformSubjects = []pattern{
		mustCompile(`\bwith (` + instance + `), on `),
		mustCompile(`(?:To work with|current state of|for|^Error: Resource|\bResource|\bInstance|\*) ((?:module\.` + instance + `\.)?(?:data\.)?[a-z0-9]+_\w+\.` + instance + `)(?: |:|$)`),
		mustCompile(`\bin (?:resource|(data)) "(\w+)" "([\w-]+)"`),
	}
)

// nameResources gives each message the resource that its own words name, and
// completes Pulumi's short names with the URNs that the log holds.
func nameResources(messages []message) {
	urns := map[string][]string{}
	for i := range messages {
		m := &messages[i]
		found := urn.FindAllString(m.text+" "+m.resource, -1)
		for j := range found {
			found[j] = strings.TrimRight(strings.TrimSuffix(found[j], "'s"), ".:;)`")
			if short := shortName(found[j]); !slices.Contains(urns[short], found[j]) {
				urns[short] = append(urns[short], found[j])
			}
		}
		if isStack := strings.Contains(m.resource, "pulumi:pulumi:Stack::"); len(found) > 0 && (m.resource == "" || isStack) {
			m.resource = found[0]
		} else if m.resource == "" {
			m.resource = terraformSubject(m.text)
		}
	}
	for i, m := range messages {
		if full := urns[m.resource]; len(full) == 1 {
			messages[i].resource = full[0]
		}
	}
}

func terraformSubject(text string) string {
	for _, subject := range terraformSubjects {
		if match := subject.find(text); match != nil {
			return strings.Trim(strings.Join(match[1:], "."), ".")
		}
	}
	return ""
}

// shortName is a URN's TYPE::NAME, and any other address as it is.
func shortName(address string) string {
	parts := strings.SplitN(address, "::", 4)
	if len(parts) < 4 || !strings.HasPrefix(address, "urn:") {
		return address
	}
	return parts[2][strings.LastIndex(parts[2], "$")+1:] + "::" + parts[3]
}
