package splice

import "bytes"

// Respell returns a run of whole tokens with each string spelled in the one
// shortest way, since tools differ in which characters they escape.
func Respell(tokens []byte) []byte {
	if !hasOptionalEscape(tokens) {
		return tokens
	}
	respelled := make([]byte, 0, len(tokens))
	for {
		start := bytes.IndexByte(tokens, '"')
		if start < 0 {
			return append(respelled, tokens...)
		}
		end := skipString(tokens, start)
		text := tokens[start:end]
		if hasOptionalEscape(text) {
			text = Quote(string(Unquote(text)))
		}
		respelled, tokens = append(append(respelled, tokens[:start]...), text...), tokens[end:]
	}
}

func hasOptionalEscape(text []byte) bool {
	return bytes.Contains(text, []byte(`\u`)) || bytes.Contains(text, []byte(`\/`))
}
