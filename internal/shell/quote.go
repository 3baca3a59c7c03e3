// Package shell writes commands that are safe to paste, whatever a state's names hold.
package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Join quotes each word as a POSIX shell needs it, and joins them with spaces.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Quote returns word in a form that a shell reads as exactly that one word.
func Quote(word string) string {
	isSpecial := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:=,@+%", r)
	}
	if word != "" && !strings.ContainsFunc(word, isSpecial) {
		return word
	}
	if utf8.ValidString(word) && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// A control character must reach neither the terminal nor a second line.
	var escaped strings.Builder
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return "$'" + escaped.String() + "'"
}
