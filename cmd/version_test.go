package cmd

import (
	"runtime/debug"
	"testing"
)

func TestABuildSaysOnlyWhatIsKnown(t *testing.T) {
	checkout := &debug.BuildInfo{
		Main:     debug.Module{Version: "v0.1.1-0.20260102030405-0123456789ab+dirty"},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"}},
	}
	for name, test := range map[string]struct {
		release         string
		info            *debug.BuildInfo
		version, commit string
		modified        bool
	}{
		"release":        {"v1.2.3", checkout, "v1.2.3", "0123456789abcdef", true},
		"checkout":       {"", checkout, checkout.Main.Version, "0123456789abcdef", true},
		"module version": {"", &debug.BuildInfo{Main: debug.Module{Version: "v1.0.0"}}, "v1.0.0", "", false},
		"no information": {"", nil, "(devel)", "", false},
	} {
		if got := describeBuild(test.release, test.info); got.Version != test.version || got.Commit != test.commit || got.Modified != test.modified {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
