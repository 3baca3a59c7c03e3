package redact

// ListedArgument reports whether an argument of an AKS resource is known to hold no secret.
func ListedArgument(name string) bool { return isCommonProperty(name) || isAKSProperty(name) }
