package runbook

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/statemend/statemend/internal/input"
)

const (
	compatFile   = "../../testdata/compat/v1/runbook.yaml"
	plainRunbook = "version: 1\ntargets:\n  - state: a.json\n"
)

type mistake struct {
	text, want string
	inSchema   bool // whether a JSON Schema can tell
}

func mistakes() []mistake {
	target := func(text string) string { return "version: 1\ntargets:\n  - " + text + "\n" }
	return []mistake{
		{plainRunbook + "limit: {}", `line 4: a runbook has no key "limit"; did you mean limits?`, true},
		{plainRunbook + "limits:\n  max_remove: 1", `line 5: limits has no key "max_remove"; did you mean max_removed?`, true},
		{plainRunbook + "limits: {max_removed: -1}", "line 4: max_removed is a whole number", true},
		{plainRunbook + "limits: {max_changed: 1.5}", "max_changed is a whole number", true},
		{plainRunbook + "limits: {max_changed: }", "max_changed is a whole number", true},
		{plainRunbook + "limits: {run_program: maybe}", "run_program is true or false", true},
		{plainRunbook + "limits: {require_rehearsal: }", "require_rehearsal is true or false", true},
		{plainRunbook + "limits: 5", "limits must be a mapping", true},
		{plainRunbook + "fixes:\n  - adopt-pool\n  - adopt-pools", `line 6: there is no fix "adopt-pools"; did you mean adopt-pool?`, true},
		{plainRunbook + "fixes: [{adopt-pool: {}}]", "their arguments go under `args:`", true},
		{plainRunbook + "args: {with_dependents: true}", "did you mean with-dependents?", true},
		{plainRunbook + "args: {with-dependents: [a]}", "with-dependents is true or false", true},
		{plainRunbook + "version: 1", "line 4: version is given twice, first on line 1", false},
		{plainRunbook + "  - state: ./a.json", "line 4: target a.json is listed twice, first on line 3", false},
		{plainRunbook + "  - {state: b.json, name: a.json}", "line 4: the target on line 3 is named a.json too", false},
		{target("{dirr: a}"), `line 3: a target has no key "dirr"; did you mean dir?`, true},
		{target("clusters/a"), "a target must be a mapping", true},
		{target("{engine: tofu}"), "needs a dir, a state or a stack", true},
		{target("{dir: }"), "dir takes a name or a path", true},
		{target("{dir: a, stack: []}"), "stack is an empty list", true},
		{target("{dir: a, engine: opentofu}"), "did you mean tofu?", true},
		{target("{dir: a, stack: b, workspace: c}"), "give one of them", true},
		{target("{state: a, dir: b/*}"), "a state file has one program", false},
		{target("{state: '*.json', preview: p.json}"), "are for one target", false},
		{"targets: [{dir: a}]", "add `version: 1`", true},
		{"version: one\ntargets: [{dir: a}]", "version must be the number 1", true},
		{"version: 2\nfleets: []", "newer version 2", true},
		{"version: 1\ntargets: []", "there are no targets", true},
		{"# nothing\n", "it is empty", true},
		{"version: 1\ntargets: [{dir: a", "truncated or not YAML", false},
		{plainRunbook + "---\n" + plainRunbook, "more than one YAML document", false},
		{plainRunbook + "<<<<<<< HEAD\n", "line 4 has a merge conflict marker", false},
		{`{"version": 4, "lineage": "x"}`, "this is a state", true},
		{`{"version": 1, "base": "x", "changes": []}`, "this is a patch", true},
		{`{"format_version": "1.2"}`, "this is a plan", true},
		{"[1]", "this is not a runbook", true},
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for _, c := range mistakes() {
		if _, err := Parse("runbook.yaml", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q, for:\n%s", err, c.want, c.text)
		}
	}
}

func TestVersion1StillOpens(t *testing.T) {
	book, err := Parse("ops/runbook.yaml", []byte(read(t, compatFile)))
	must(t, err)
	on, at := map[string][]string{"with-dependents": {"true"}}, filepath.FromSlash
	equal(t, book, &Runbook{
		Name: "ops/runbook.yaml",
		Targets: []Target{
			{Name: "clusters/*", Dir: at("ops/clusters/*"), Args: on},
			{Name: "platform:dev", Dir: at("ops/platform"), Stack: "dev", Args: on},
			{Name: "platform:prod", Dir: at("ops/platform"), Stack: "prod", Args: on},
			{Name: "network:blue", Dir: at("ops/network"), Engine: "tofu", Workspace: "blue", VarFiles: []string{"blue.tfvars"}, Args: on},
			{
				Name: "legacy", State: at("ops/exports/legacy.json"), Preview: at("ops/exports/preview.json"), Live: []string{at("ops/snapshot.json")},
				Args: map[string][]string{
					"with-dependents": nil, "address": {"extra=azurerm_kubernetes_cluster_node_pool.extra"}, "older-state": {at("ops/exports/older.json")},
				},
			},
		},
		Fixes:  []string{"normalize-ids", "reconcile-deleted-cluster"},
		Limits: Limits{MaxRemoved: new(50), MaxChanged: new(5), RequireRehearsal: new(false), RunProgram: true},
	}, cmpopts.IgnoreUnexported(Target{}))
}

// savedAs returns a text in the ways that people save it.
func savedAs(t *testing.T, text string) map[string][]byte {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(crlf))
	must(t, err)
	var zipped bytes.Buffer
	must(t, input.Gzip.Compress(&zipped, strings.NewReader(text)))
	return map[string][]byte{"BOM": []byte("\ufeff" + text), "CRLF": []byte(crlf), "UTF-16": wide, "gzip": zipped.Bytes()}
}

func TestRunbooksAsPeopleSaveThem(t *testing.T) {
	const oneLine = `{"version":1,"targets":[{"state":"a.json"}]}`
	want, err := Parse("r", []byte(plainRunbook))
	must(t, err)
	forms := savedAs(t, plainRunbook)
	forms["JSON"], forms["noise"] = []byte(oneLine), []byte("WARNING: an update is available\n"+oneLine+"\ndone\n")
	forms["markers"] = []byte("---\n" + plainRunbook + "---\n")
	forms["alias"] = []byte("version: 1\nargs: &none {}\ntargets: [{state: a.json, args: *none}]")
	for name, data := range forms {
		t.Run(name, func(t *testing.T) {
			book, err := Parse("r", data)
			must(t, err)
			equal(t, book, want, cmpopts.IgnoreUnexported(Target{}))
		})
	}
}

func TestPatterns(t *testing.T) {
	f := newFleet(t)
	for _, name := range []string{
		"clusters/b/main.tf", "clusters/a/Pulumi.yaml", "clusters/docs/README.md", "clusters/README.md", "clusters/.hidden/main.tf",
		"deep/x/y/main.tf", "deep/x/y/.terraform/modules/m/main.tf", "deep/x/node_modules/p/Pulumi.yaml", "odd[1]/s.json", "states/1.json", "states/sub.json/file",
	} {
		f.write(name, "")
	}
	book := f.parse(`targets:
  - dir: clusters/*
  - {dir: clusters/b, args: {with-dependents: true}}
  - {dir: "deep/**", workspace: [blue, green]}
  - state: states/*.json
  - state: "odd[1]/s.json"
  - state: none/*.json
  - stack: acme/aks/prod`)
	var got []string
	for _, target := range book.Targets {
		got = append(got, fmt.Sprint(target.Name, " ", len(target.Args), target.skip != "", target.problem != nil))
	}
	equal(t, got, []string{
		"clusters/a 0 false false", "clusters/b 1 false false", "clusters/docs 0 true false", "deep/x/y:blue 0 false false", "deep/x/y:green 0 false false",
		"states/1.json 0 false false", "odd[1]/s.json 0 false false", "none/*.json 0 false true", ".:acme/aks/prod 0 false false",
	})
}

func TestEachTargetHasOneShardForEver(t *testing.T) {
	shardOf := func(name string) (indexes []int) {
		for index := 1; index <= 4; index++ {
			if (Shard{index, 4}).Has(name) {
				indexes = append(indexes, index)
			}
		}
		return indexes
	}
	sizes := map[int]int{}
	for i := range 200 {
		indexes := shardOf(fmt.Sprint("clusters/", i))
		equal(t, len(indexes), 1)
		sizes[indexes[0]]++
	}
	equal(t, sizes, map[int]int{1: 45, 2: 51, 3: 50, 4: 54})
	for _, text := range []string{"0/4", "5/4", "1", "1/0", "a/b", "-1/-1", "1/2/3"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%s is taken for a shard", text)
		}
	}
}
