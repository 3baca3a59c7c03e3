package redact

import "github.com/statemend/statemend/state"

// MayHoldSecret reports whether a property's name, or any name or string within its value, looks like a secret.
func MayHoldSecret(name string, value state.Value) bool {
	for key, member := range value.Members() {
		if MayHoldSecret(key, member) {
			return true
		}
	}
	for _, element := range value.Elements() {
		if MayHoldSecret("", element) {
			return true
		}
	}
	return value.IsSecret() || SecretName(name) || SecretText(value.Text())
}
