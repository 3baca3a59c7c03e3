package render

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct {
		escape     func(string) string
		text, want string
	}{
		{Safe, "a\x1b[2J\r\n\u202e\u009b", `a\u001b[2J\u000d\u000a\u202e\u009b`},
		{Safe, "café \x9b", "café \ufffd"},
		{Escape, "<b>&[a](b)|*_x_*", `&#60;b&#62;&#38;\[a\](b)\|\*\_x\_\*`},
		{Escape, "node_pool-1", "node_pool-1"},
		{Escape, "@all https://h www.h", "@<!-- -->all https:<!-- -->//h www.<!-- -->h"},
		{Escape, "    - item", `\- item`},
		{Escape, "12. item", `12\. item`},
		{Escape, "1.30 is new", "1.30 is new"},
		{Code, "`a``", "``` `a`` ```"},
	} {
		if got := c.escape(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func TestABlockCannotBeClosedFromInside(t *testing.T) {
	var text strings.Builder
	Printer{W: &text, Format: Markdown}.Block("diff", []string{"```", "a\n````"})
	if want := "`````diff\n```\na\\u000a````\n`````\n\n"; text.String() != want {
		t.Errorf("got %q, want %q", text.String(), want)
	}
}
