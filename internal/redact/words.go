package redact

import "strings"

// Words hides each word of a line of free text that has the form of a secret.
func Words(line string) string {
	words := strings.Split(line, " ")
	for i, word := range words {
		if SecretText(word) && !strings.Contains(word, "/subscriptions/") {
			words[i] = "(hidden)"
		}
	}
	return strings.Join(words, " ")
}
