package splice

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Style is how a document lays out values at one depth. The zero Style is compact.
type Style struct {
	Newline    string // empty for a document on one line
	Indent     string
	Depth      int
	EscapeHTML bool
}

// StyleOf reads the style of a document from the start of its top-level object.
func StyleOf(document []byte) Style {
	space := string(document[1:skipSpace(document, 1)])
	end := strings.LastIndexByte(space, '\n')
	if end < 0 {
		return Style{}
	}
	style := Style{Newline: "\n", Indent: strings.ReplaceAll(space[end+1:], "\r", "")}
	if strings.HasSuffix(space[:end], "\r") {
		style.Newline = "\r\n"
	}
	return style
}

// Deeper is the style of values that lie levels further in.
func (s Style) Deeper(levels int) Style {
	s.Depth += levels
	return s
}

// Break is the space that starts a line at this depth.
func (s Style) Break() []byte {
	return []byte(s.Newline + strings.Repeat(s.Indent, s.Depth))
}

// Format lays value out for this depth. Numbers and key order are kept.
func (s Style) Format(value []byte) []byte {
	options := []jsontext.Options{jsontext.EscapeForHTML(s.EscapeHTML), jsontext.EscapeForJS(true)}
	if s.Newline != "" {
		options = append(options, jsontext.WithIndent(s.Indent))
	}
	formatted, err := jsontext.AppendFormat(nil, value, options...)
	if err != nil {
		return value
	}
	return bytes.ReplaceAll(formatted, []byte("\n"), s.Break())
}

func (s Style) colon() string {
	if s.Newline == "" {
		return ":"
	}
	return ": "
}
