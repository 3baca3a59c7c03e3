package state

import (
	"regexp"
	"strconv"
	"strings"
)

// SplitProvider splits a Pulumi provider reference into its URN and its id.
func SplitProvider(reference string) (urn, id string) {
	at := strings.LastIndex(reference, "::")
	if at < 0 {
		return reference, ""
	}
	return reference[:at], reference[at+2:]
}

var defaultProviderName = regexp.MustCompile(`::default_(\d+)_(\d+)_(\d+)\w*$`)

// ProviderVersion is the version of a Pulumi resource's provider, or "" if
// the state does not record it.
func (d *Document) ProviderVersion(r *Resource) string {
	name, _ := SplitProvider(r.Provider)
	return providerVersion(name, d.Find(Address{Name: name}))
}

func providerVersion(name string, provider *Resource) string {
	if provider != nil {
		inputs := provider.Inputs()
		// A parameterised package has a version of its own; the plugin's is kept aside.
		for _, version := range []Value{inputs.Get("__internal", "version"), inputs.Get("version")} {
			if version.Text() != "" {
				return strings.TrimPrefix(version.Text(), "v")
			}
		}
	}
	if parts := defaultProviderName.FindStringSubmatch(name); parts != nil {
		return strings.Join(parts[1:], ".")
	}
	return ""
}

func majorOf(version string) int {
	text, _, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(text)
	return major
}
