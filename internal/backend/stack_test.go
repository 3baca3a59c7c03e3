//go:build unix

package backend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/backend/mirror"
)

func TestOpeningSaysWhatIsMissing(t *testing.T) {
	const project = "name: aks\nruntime: go\n"
	for name, c := range map[string]struct {
		files   map[string]string
		prints  map[string]string // what each installed CLI answers
		options StackOptions
		want    string
	}{
		"no program":        {want: "pass --dir DIR or --state FILE"},
		"both engines":      {files: map[string]string{"main.tf": "", "Pulumi.yaml": project}, want: "choose with --engine"},
		"unknown engine":    {options: StackOptions{Engine: "cdk"}, want: "pulumi, terraform or tofu"},
		"stack for tf":      {files: map[string]string{"main.tf": ""}, options: StackOptions{Stack: "dev"}, want: "named with --workspace"},
		"workspace, Pulumi": {files: map[string]string{"Pulumi.yaml": project}, options: StackOptions{Workspace: "dev"}, want: "named with --stack"},
		"no terraform":      {files: map[string]string{"main.tf": ""}, want: "--fetch-terraform"},
		"no tofu":           {files: map[string]string{"main.tofu": ""}, want: "needs tofu, which is not on PATH; install it"},
		"no pulumi":         {files: map[string]string{"Pulumi.yaml": project}, want: "needs pulumi, which is not on PATH; install it"},
		"old terraform": {
			files: map[string]string{"main.tf": ""}, prints: map[string]string{"terraform": "Terraform v0.12.31"},
			want: "is version 0.12.31, and statemend needs 1.0.0 or later; run again with --fetch-terraform",
		},
		"old pulumi": {
			files: map[string]string{"Pulumi.yaml": project}, prints: map[string]string{"pulumi": "v3.20.0"},
			want: "is version 3.20.0, and statemend needs 3.61.0 or later; install it",
		},
		"no login": {files: map[string]string{"Pulumi.yaml": project}, prints: map[string]string{"pulumi": "v3.277.0"}, want: "run `pulumi login`"},
		"short name outside a project": {
			prints: map[string]string{"pulumi": "v3.277.0"}, options: StackOptions{Engine: "pulumi", Stack: "dev"}, want: "--stack org/project/stack",
		},
	} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			t.Setenv("HOME", bin)
			for _, name := range []string{"PULUMI_HOME", "PULUMI_CREDENTIALS_PATH", "PULUMI_BACKEND_URL", "PULUMI_ACCESS_TOKEN", "PULUMI_STACK", "TF_ENCRYPTION"} {
				t.Setenv(name, "")
			}
			for cli, answer := range c.prints {
				if err := os.WriteFile(filepath.Join(bin, cli), []byte("#!/bin/sh\necho '"+answer+"'\n"), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			c.options.Dir = t.TempDir()
			for file, content := range c.files {
				if err := mirror.WriteFile(filepath.Join(c.options.Dir, file), []byte(content)); err != nil {
					t.Fatal(err)
				}
			}
			if _, _, err := OpenStack(t.Context(), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
