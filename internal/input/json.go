package input

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/statemend/statemend/internal/splice"
)

var (
	// A line that opens JSON, unlike "[WARN] …" or "{placeholder}".
	jsonLine       = regexp.MustCompile(`(?m)^[ \t]*(?:\x1b\[[0-9;]*m)*(\{\s*(?:["}<]|\z)|\[\s*(?:[{\]]|\z))`)
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |\r?$)`)
	// What the rest of a document looks like after a stray closing brace.
	jsonRemains = regexp.MustCompile(`\A[ \t]*[^\s\x1b]|\A\s*[,"}\]]`)
)

// JSON returns the one JSON value in data, validated.
func JSON(data []byte) ([]byte, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	span, err := Scan(text, (*splice.Scanner).Value)
	if err != nil {
		return nil, err
	}
	return span.In(text), nil
}

// JSONValues is JSON for input that may hold several values, one after
// another, such as an event stream. Lines between them are skipped.
func JSONValues(data []byte) ([][]byte, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	var values [][]byte
	for at := 0; len(values) == 0 || nextJSON(text, at) >= 0; {
		span, err := scanFrom(text, at, (*splice.Scanner).Value)
		if err != nil {
			return nil, err
		}
		values, at = append(values, span.In(text)), span.End
	}
	return values, nil
}

// Scan finds the one JSON value in text, between any lines that a command
// printed around it, and has scan go through it.
func Scan(text []byte, scan func(*splice.Scanner) (splice.Span, error)) (splice.Span, error) {
	span, err := scanFrom(text, 0, scan)
	if err != nil {
		return span, err
	}
	if second := nextJSON(text, span.End); second >= 0 {
		return span, diagnose(text, splice.ErrorAt(text, second, "a second JSON document starts here; keep only one"))
	}
	return span, diagnose(text[:span.Start], nil)
}

func scanFrom(text []byte, at int, scan func(*splice.Scanner) (splice.Span, error)) (splice.Span, error) {
	start := nextJSON(text, at)
	switch {
	case start < 0 && len(bytes.TrimSpace(text)) == 0:
		return splice.Span{}, errors.New("the file is empty; the command that should have filled it probably failed")
	case start < 0 && bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return splice.Span{}, errors.New("this is a zip archive, such as a saved Terraform plan; `terraform show -json FILE` gives a plan's JSON")
	case start < 0:
		return splice.Span{}, diagnose(text, errors.New("the file holds no JSON"))
	}
	span, err := scan(splice.NewScanner(text, start))
	if err != nil {
		return span, diagnose(text, err)
	}
	rest := text[span.End:]
	if jsonRemains.Match(rest) && nextJSON(text, span.End) < 0 {
		return span, diagnose(text, splice.ErrorAt(text, span.End, "text follows the end of the JSON; look for a stray closing brace"))
	}
	return span, nil
}

func nextJSON(text []byte, at int) int {
	match := jsonLine.FindSubmatchIndex(text[at:])
	if match == nil {
		return -1
	}
	return at + match[2]
}

// diagnose prefers the likelier story, a merge left unfinished, to err.
func diagnose(text []byte, err error) error {
	if !bytes.Contains(text, []byte("<<<<<<<")) {
		return err
	}
	if marker := conflictMarker.FindIndex(text); marker != nil {
		return fmt.Errorf("%w; take one side whole, with `git checkout --ours FILE` or `--theirs`",
			splice.ErrorAt(text, marker[0], "merge conflict markers"))
	}
	return err
}
