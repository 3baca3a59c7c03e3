package pulumi

import (
	"cmp"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

// Runtime is the runtime of the project that dir lies in, such as nodejs, or "".
func Runtime(dir string) string {
	dir, _ = filepath.Abs(dir)
	if dir = FindProject(dir); dir == "" {
		return ""
	}
	data, _ := os.ReadFile(projectFile(dir))
	// It is either a name, or a mapping with one. The form that does not fit stays empty.
	var short struct{ Runtime string }
	var long struct{ Runtime struct{ Name string } }
	_, _ = yaml.Unmarshal(data, &short), yaml.Unmarshal(data, &long)
	return cmp.Or(short.Runtime, long.Runtime.Name)
}
