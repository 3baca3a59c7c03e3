package explain

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// A pattern is a regular expression that runs only on text which has the words
// that any match must hold. Looking for those is a hundred times quicker, and
// most of a long log has none.
type pattern struct {
	expression *regexp.Regexp
	mayMatch   func(text string) bool
}

func mustCompile(source string) pattern {
	return newPattern(regexp.MustCompile(source), false)
}

// compileCaseless returns a pattern that ignores case, and must be given text in lower case.
func compileCaseless(source string) (pattern, error) {
	expression, err := regexp.Compile("(?i)" + source)
	if err != nil {
		return pattern{}, err
	}
	return newPattern(expression, true), nil
}

func newPattern(expression *regexp.Regexp, caseless bool) pattern {
	tree, _ := syntax.Parse(expression.String(), syntax.Perl) // It has compiled.
	return pattern{expression, wordsOf(tree, caseless)}
}

func wordsOf(node *syntax.Regexp, caseless bool) func(string) bool {
	var parts []func(string) bool
	for _, sub := range node.Sub {
		parts = append(parts, wordsOf(sub, caseless))
	}
	switch word := string(node.Rune); {
	case node.Op == syntax.OpLiteral && (caseless || node.Flags&syntax.FoldCase == 0):
		if caseless {
			word = strings.ToLower(word)
		}
		return func(text string) bool { return strings.Contains(text, word) }
	case node.Op == syntax.OpAlternate:
		return func(text string) bool {
			return slices.ContainsFunc(parts, func(holds func(string) bool) bool { return holds(text) })
		}
	case node.Op == syntax.OpConcat, node.Op == syntax.OpCapture, node.Op == syntax.OpPlus:
		return func(text string) bool {
			return !slices.ContainsFunc(parts, func(holds func(string) bool) bool { return !holds(text) })
		}
	default:
		return func(string) bool { return true }
	}
}

func (p pattern) matches(text string) bool {
	return p.mayMatch(text) && p.expression.MatchString(text)
}

// find returns the first match and its groups, or nil.
func (p pattern) find(text string) []string {
	if !p.mayMatch(text) {
		return nil
	}
	return p.expression.FindStringSubmatch(text)
}

// first returns the first group of the first match, or "".
func (p pattern) first(text string) string {
	if match := p.find(text); match != nil {
		return match[1]
	}
	return ""
}
