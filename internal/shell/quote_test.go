package shell

import "testing"

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{
		"":                  "''",
		"--state=a/b.json":  "--state=a/b.json",
		`module.a["b"]`:     `'module.a["b"]'`,
		"a$b::c":            "'a$b::c'",
		"it's `x`; y":       "'it'\\''s `x`; y'",
		"~":                 "'~'",
		"café":              "'café'",
		"a\n\x1b'\\":        `$'a\012\033\047\134'`,
		"\u202e":            `$'\342\200\256'`,
		"not UTF-8: \x9b2J": `$'not UTF-8: \2332J'`,
	} {
		if got := Quote(word); got != want {
			t.Errorf("Quote(%q) = %s, want %s", word, got, want)
		}
	}
}
