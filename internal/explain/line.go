package explain

import (
	"regexp"
	"strings"
)

var (
	// Colours, as terminals get them, as a log viewer spells them, and in Pulumi's own markup.
	colour = regexp.MustCompile(`(?:\x1b|\\u001b|\^\[|␛|\x{fffd})\[[0-9;?]*[A-Za-z]|<\{%[^%]*%\}>`)

	clock = `(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?`
	// What `gh run view --log` puts before the time.
	jobAndStep = mustCompile(`^([^\t]*\t[^\t]*\t)\x{feff}?` + clock)
	// What CI systems and wrappers put before each line.
	linePrefix = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\x{feff}?\[?` + clock + `\]?(?: \d\d[OE]\+?)?(?: |$)`, // perhaps with GitLab's stream
		`##\[\w+\]`,
		`::(?:error|warning|debug)[^:]*::`,
		`STD(?:OUT|ERR) +(?:\[[^\]]*\] )?(?:terraform|tofu): ?`, // Terragrunt
		`\s*std(?:out|err): `, // Pulumi's automation API
	}, "|") + `)+`)

	// The margin of Terraform's box, also after a wrong code page or a change to ASCII.
	margin    = mustCompile(`^(\s*(?:│|â”‚|Γöé|\|)\s?)`)
	boxCorner = regexp.MustCompile(`^\s*(?:[╷╵]|â•[·µ]|Γò[╖╡])\s*$`)

	whitespace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
)

// A line is one line of a log as the engine wrote it.
type line struct {
	number int // from 1
	text   string
}

// cleanLines takes off all that terminals and CI systems add.
func cleanLines(log string) []line {
	var lines []line
	for i, text := range strings.Split(whitespace.Replace(log), "\n") {
		if strings.ContainsAny(text, "\x1b\\^␛\ufffd<") { // much quicker than the pattern
			text = colour.ReplaceAllString(text, "")
		}
		text = text[len(jobAndStep.first(text)):]
		prefix := linePrefix.FindString(text)
		text = text[len(prefix):]
		if strings.Contains(prefix, "::") { // a workflow command holds a whole message
			text = strings.ReplaceAll(text, "%0A", "\n")
		}
		for part := range strings.SplitSeq(text, "\n") {
			lines = append(lines, line{i + 1, part[len(margin.first(part)):]})
		}
	}
	return lines
}
