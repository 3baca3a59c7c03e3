package state

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/statemend/statemend/internal/splice"
)

// A Path leads from a resource's entry to a value in it, as in
// inputs.agentPoolProfiles[name=spot].nodeLabels["a.b/c"].
type Path []Segment

// A Segment is one step of a Path.
type Segment struct {
	kind  segmentKind
	text  string
	index int
}

type segmentKind uint8

const (
	byKey segmentKind = iota
	byIndex
	byName
)

// Keys is the path through nested objects.
func Keys(keys ...string) Path { return Path(nil).Key(keys...) }

// Key extends the path by an object's members.
func (p Path) Key(keys ...string) Path {
	p = slices.Clip(p)
	for _, key := range keys {
		p = append(p, Segment{kind: byKey, text: key})
	}
	return p
}

// Index extends the path by a list's element.
func (p Path) Index(index int) Path {
	return append(slices.Clip(p), Segment{kind: byIndex, index: index})
}

// Named extends the path by the one element of a list that has this name.
func (p Path) Named(name string) Path {
	return append(slices.Clip(p), Segment{kind: byName, text: name})
}

// Key is the member that the segment selects, or "" if it selects an element.
func (s Segment) Key() string {
	if s.kind != byKey {
		return ""
	}
	return s.text
}

// HasPrefix reports whether p is prefix or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

func isBare(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`.[]"=\`, r)
	})
}

func (p Path) String() string {
	var text strings.Builder
	for i, s := range p {
		switch {
		case s.kind == byIndex:
			fmt.Fprintf(&text, "[%d]", s.index)
		case s.kind == byName && isBare(s.text):
			fmt.Fprintf(&text, "[name=%s]", s.text)
		case s.kind == byName:
			fmt.Fprintf(&text, "[name=%s]", splice.Quote(s.text))
		case !isBare(s.text):
			fmt.Fprintf(&text, "[%s]", splice.Quote(s.text))
		case i > 0:
			text.WriteString("." + s.text)
		default:
			text.WriteString(s.text)
		}
	}
	return text.String()
}

var pathSegment = regexp.MustCompile(`^(?:\.([^.\[\]"]+)|\.?\[(?:(\d{1,9})|(name=)?("(?:[^"\\]|\\.)*")|name=([^\]"]+))\])`)

// ParsePath reads the form that String writes.
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := "." + strings.TrimPrefix(text, "."); rest != ""; {
		match := pathSegment.FindStringSubmatch(rest)
		if match == nil || !utf8.ValidString(match[0]) || match[4] != "" && !splice.Valid([]byte(match[4])) {
			return nil, fmt.Errorf(`cannot read the path %q at %q: write keys as a.b or a["b.c"], and elements as [0] or [name=x]`, text, rest)
		}
		key, digits, named, quoted, name := match[1], match[2], match[3] != "", splice.Unquote([]byte(match[4])), match[5]
		switch {
		case digits != "":
			index, _ := strconv.Atoi(digits)
			path = path.Index(index)
		case named || name != "":
			path = path.Named(name + string(quoted))
		default:
			path = path.Key(key + string(quoted))
		}
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// MarshalJSON writes a key as a string, an index as a number and a name as {"name": …}.
func (s Segment) MarshalJSON() ([]byte, error) {
	switch s.kind {
	case byIndex:
		return strconv.AppendInt(nil, int64(s.index), 10), nil
	case byName:
		return fmt.Appendf(nil, `{"name":%s}`, splice.Quote(s.text)), nil
	default:
		return splice.Quote(s.text), nil
	}
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Segment) UnmarshalJSON(data []byte) error {
	value := Value{data}
	index, isNumber := value.Int()
	switch {
	case value.IsText():
		*s = Segment{kind: byKey, text: value.Text()}
	case isNumber && index >= 0:
		*s = Segment{kind: byIndex, index: index}
	case value.Len() == 1 && value.Get("name").IsText():
		*s = Segment{kind: byName, text: value.Get("name").Text()}
	default:
		return errors.New(`a path segment is a key, an index or {"name": …}`)
	}
	return nil
}

// find returns the position and the span of what the segment selects in
// container, or -1. A name that several elements bear is an error.
func (s Segment) find(container []byte) (int, splice.Span, error) {
	if s.kind == byKey {
		index, item := splice.Find(container, s.text)
		return index, item.Value, nil
	}
	found, span, index := -1, splice.Span{}, 0
	if !splice.IsArray(container) {
		return found, span, nil
	}
	for item := range splice.Items(container) {
		switch {
		case s.kind == byIndex && index == s.index:
			return index, item.Value, nil
		case s.kind == byName && (Value{item.Value.In(container)}).Get("name").Text() == s.text:
			if found >= 0 {
				return -1, span, fmt.Errorf("several elements are named %q; select one by its index", s.text)
			}
			found, span = index, item.Value
		}
		index++
	}
	return found, span, nil
}
