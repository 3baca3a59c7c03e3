package aks

import (
	"regexp"

	"github.com/statemend/statemend/state"
)

var tokenVersion = regexp.MustCompile(`[/_]v(\d{4})(\d\d)(\d\d)(preview)?:`)

// NativeMajor is the major version of the azure-native provider behind an
// entry. Where the state records none, it is told from what the provider wrote.
func NativeMajor(doc *state.Document, r *state.Resource) int {
	if version, ok := ParseVersion(releaseOf(doc.ProviderVersion(r))); ok {
		return max(version.Major, 1)
	}
	outputs := r.Outputs()
	switch {
	case !outputs.Get("__inputs").Exists():
		return 3
	case outputs.Get("type").Text() == "VirtualMachineScaleSets":
		return 1
	default:
		return 2
	}
}

var release = regexp.MustCompile(`^\d+\.\d+\.\d+`)

func releaseOf(version string) string { return release.FindString(version) }

// APIVersion is the ARM API version at which azure-native reads an entry.
func APIVersion(doc *state.Document, r *state.Resource) string {
	if recorded := r.Outputs().Get("azureApiVersion").Text(); recorded != "" {
		return recorded
	}
	if parts := tokenVersion.FindStringSubmatch(r.Type); parts != nil {
		version := parts[1] + "-" + parts[2] + "-" + parts[3]
		if parts[4] != "" {
			version += "-preview"
		}
		return version
	}
	provider, _ := ParseVersion(releaseOf(doc.ProviderVersion(r)))
	switch major := NativeMajor(doc, r); {
	case major == 1:
		return "2021-03-01"
	case major == 2:
		return "2023-04-01"
	case provider.Compare(Version{3, 28, -1}) >= 0:
		return "2025-09-01"
	default:
		return "2024-10-01"
	}
}
