package native

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"

// Secret marks a value as secret, as programs and providers do.
func Secret(v any) Object { return Object{sig.Key: sig.Secret, "value": v} }

func isSecret(v any) bool { return object(v)[sig.Key] == sig.Secret }

func unwrap(v any) any {
	for isSecret(v) {
		v = object(v)["value"]
	}
	return v
}

// Plain copies a value without any of its secret marks.
func Plain(v any) any {
	switch v := unwrap(v).(type) {
	case Object:
		plain := Object{}
		for key, member := range v {
			plain[key] = Plain(member)
		}
		return plain
	case []any:
		plain := make([]any, len(v))
		for i, element := range v {
			plain[i] = Plain(element)
		}
		return plain
	default:
		return v
	}
}
