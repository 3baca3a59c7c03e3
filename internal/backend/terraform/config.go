package terraform

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclparse"

	"github.com/statemend/statemend/internal/backend/process"
)

const lockFileName = ".terraform.lock.hcl"

var (
	configName = regexp.MustCompile(`^[^.].*\.(tf|tofu)(\.json)?$`)
	tofuName   = regexp.MustCompile(`\.tofu(\.json)?$`)
)

// IsProgram reports whether dir holds Terraform or OpenTofu configuration.
func IsProgram(dir string) bool { return len(configFiles(dir)) > 0 }

func configFiles(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && configName.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// detectTool goes by what only OpenTofu understands, then by who wrote the lock file,
// then by which tool is installed.
func detectTool(ctx context.Context, o Options, env process.Env) Tool {
	lock, _ := os.ReadFile(filepath.Join(o.Dir, lockFileName))
	_, pinErr := os.Stat(filepath.Join(o.Dir, ".opentofu-version"))
	switch {
	case usesEncryption(o.Dir, env), slices.ContainsFunc(configFiles(o.Dir), tofuName.MatchString), pinErr == nil,
		strings.Contains(string(lock), `"tofu init"`), strings.Contains(string(lock), "registry.opentofu.org/"):
		return OpenTofu
	case len(lock) == 0 && o.Fetch == "" && !Terraform.installed(ctx) && OpenTofu.installed(ctx):
		return OpenTofu
	}
	return Terraform
}

// usesEncryption reports whether OpenTofu is told to encrypt anything in dir.
func usesEncryption(dir string, env process.Env) bool {
	if strings.TrimSpace(env[encryptionVariable]) != "" {
		return true
	}
	for _, path := range configFiles(dir) {
		for _, settings := range blocks(parseConfig(path), "terraform") {
			if len(blocks(settings.Body, "encryption")) > 0 {
				return true
			}
		}
	}
	return false
}

// lockedMajor returns the major version at which the lock file holds a provider, or "".
func lockedMajor(dir, provider string) string {
	for _, block := range blocks(parseConfig(filepath.Join(dir, lockFileName)), "provider", "source") {
		content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "version"}}})
		var locked string
		if attribute := content.Attributes["version"]; attribute != nil && strings.HasSuffix(block.Labels[0], "/"+provider) {
			_ = gohcl.DecodeExpression(attribute.Expr, nil, &locked)
			major, _, _ := strings.Cut(locked, ".")
			return major
		}
	}
	return ""
}

// parseConfig returns as much of a file as parses; the engine reports the rest.
func parseConfig(path string) hcl.Body {
	parser := hclparse.NewParser()
	parse := parser.ParseHCLFile
	if strings.HasSuffix(path, ".json") {
		parse = parser.ParseJSONFile
	}
	if file, _ := parse(path); file != nil && file.Body != nil {
		return file.Body
	}
	return hcl.EmptyBody()
}

func blocks(body hcl.Body, kind string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: kind, LabelNames: labels}}})
	return content.Blocks
}
