package render

import (
	"fmt"
	"strings"
	"unicode"
)

// Safe returns text as one line in which control characters are spelled out.
func Safe(text string) string { return escapeUnprintable(text, func(rune) bool { return false }) }

// escapeUnprintable also breaks up what a CI runner would obey anywhere in a line of its log.
func escapeUnprintable(text string, keep func(rune) bool) string {
	if strings.Contains(text, "##") {
		text = strings.NewReplacer("##vso[", `##vso\u005b`, "##[", `##\u005b`).Replace(text)
	}
	isHidden := func(r rune) bool { return !unicode.IsGraphic(r) && !keep(r) }
	if !strings.ContainsFunc(text, isHidden) {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	var safe strings.Builder
	for _, r := range text {
		if isHidden(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Escape returns text as one line of Markdown that shows exactly that text.
func Escape(text string) string {
	var escaped strings.Builder
	text = strings.TrimLeft(Safe(text), " ") // Four spaces would start a code block.
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	for i, r := range text {
		switch {
		case i == 0 && strings.ContainsRune("-+=", r), i > 0 && i == digits && (r == ')' || strings.HasPrefix(text[i:], ". ")):
			escaped.WriteString(`\` + string(r)) // It would start a list or a rule.
		case r == '<' || r == '>' || r == '&':
			fmt.Fprintf(&escaped, "&#%d;", r)
		case r == '@' || r == ':' && strings.HasPrefix(text[i:], "://") || r == '.' && strings.HasSuffix(text[:i], "www"):
			// An empty comment keeps a mention or an address from becoming a link.
			escaped.WriteString(string(r) + "<!-- -->")
		case strings.ContainsRune("\\`*[]|~#$", r) || r == '_' && !isInsideWord(text, i):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isInsideWord(text string, i int) bool {
	isWord := func(b byte) bool {
		return b < unicode.MaxASCII && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
	}
	return i > 0 && i+1 < len(text) && isWord(text[i-1]) && isWord(text[i+1])
}

// Code returns text as a Markdown code span.
func Code(text string) string {
	text = Safe(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func fenceFor(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
