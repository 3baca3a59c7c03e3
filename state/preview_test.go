package state_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/statemend/statemend/state"
)

func recordedPreview(t *testing.T, name string) *state.Preview {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../testdata/cases", name))
	if err != nil {
		t.Fatal(err)
	}
	return previewOf(t, string(data))
}

func previewOf(t *testing.T, text string) *state.Preview {
	t.Helper()
	preview, err := state.ParsePreview("preview", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return preview
}

// outlineOf has each step that changes something, and then the preview's flags.
func outlineOf(p *state.Preview) string {
	var parts []string
	for _, step := range p.Steps {
		if step.Action != state.Same {
			parts = append(parts, fmt.Sprint(step.Action, " ", state.Address{Name: step.Address.Short(), Variant: step.Address.Variant}))
		}
	}
	for _, flag := range []struct {
		name string
		isOn bool
	}{{"failed", p.Failed}, {"partial", p.Partial}, {"no sames", !p.ListsUnchanged}, {"no doomed", !p.ListsDoomed}} {
		if flag.isOn {
			parts = append(parts, flag.name)
		}
	}
	return strings.Join(parts, ", ")
}

func TestRecordedPreviews(t *testing.T) {
	const replaced = "replace cluster, replace apps, replace token"
	for name, want := range map[string]string{
		"terraform/01-healthy-module/plan.json":                     "",
		"terraform/08-deposed-same-id/plan.json":                    "delete extra#77d3660b",
		"terraform/09-id-casing/plan.json":                          "failed, partial, no sames",
		"terraform/08-tainted-cluster/plan.json":                    "replace main, create spot, create user, create bootstrap",
		"pulumi/healthy/preview-no-change.json":                     "no sames, no doomed",
		"pulumi/healthy/preview-replace.json":                       replaced + ", no sames, no doomed",
		"pulumi/healthy/preview-replace-steps.json":                 replaced + ", no sames",
		"pulumi/healthy/preview-replace-events.ndjson":              replaced,
		"pulumi/delete-twin-same-id/preview-replacement-steps.json": "delete cluster#delete, no sames",
	} {
		if got := outlineOf(recordedPreview(t, name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPreviewSteps(t *testing.T) {
	digest := func(steps ...string) string {
		return strings.ReplaceAll(`{"changeSummary":{},"steps":[`+strings.Join(steps, ",")+`]}`, "URN", "urn:pulumi:dev::p::a:b:C::x")
	}
	op := func(op, old string) string { return `{"op":"` + op + `","urn":"URN","oldState":{` + old + `}}` }
	plan := func(rest, actions string) string {
		return `{"format_version":"1.2",` + rest + `"resource_changes":[{"address":"a_b.x","mode":"managed","change":{` + actions + `}}]}`
	}
	prior := func(module string) string { return `"prior_state":{"values":{"root_module":` + module + `}},` }
	const untouched = `"actions":["no-op"]`
	for name, c := range map[string]struct{ text, want string }{
		"refresh":              {digest(op("refresh", ""), op("update", "")), "update x, no doomed"},
		"import, then update":  {digest(op("import", ""), op("update", `"id":"1"`)), "import x, no doomed"},
		"retained":             {digest(op("delete", `"retainOnDelete":true`)), "forget x, no doomed"},
		"retained replacement": {digest(op("replace", `"retainOnDelete":true`)), "create x, no doomed"},
		"a twin beside a replacement": {
			digest(op("replace", `"id":"1"`), op("delete-replaced", `"id":"0"`), op("delete-replaced", `"id":"1"`), op("delete-replaced", `"id":"1"`)),
			"replace x, delete x#delete, delete x#delete-2"},
		"events in a list":   {`[{"sequence":0},{"sequence":1,"summaryEvent":{"resourceChanges":{}}}]`, ""},
		"events cut short":   {`{"sequence":0,"preludeEvent":{}}`, "partial"},
		"create first":       {plan("", `"actions":["create","delete"]`), "replace x"},
		"import block":       {plan("", untouched+`,"importing":{"id":"1"}`), "import x"},
		"removed block":      {plan("", `"actions":["forget"]`), "forget x"},
		"data source":        {strings.Replace(plan("", `"actions":["delete"]`), "managed", "data", 1), "read x"},
		"targeted by tofu":   {plan(prior(`{"resources":[{"address":"a_b.y","mode":"managed"}]}`), untouched), "partial, no sames"},
		"addresses of 0.12":  {strings.Replace(plan(prior(`{"child_modules":[{"address":"module.m","resources":[{"address":"a_b.y","index":0,"mode":"managed"}]}]}`), untouched), "a_b.x", "module.m.a_b.y[0]", 1), ""},
		"refresh-only":       {`{"format_version":"1.2",` + prior(`{"resources":[{"address":"a_b.y","mode":"managed"}]}`) + `"errored":false}`, "no sames"},
		"noise and CRLF":     {"\ufeffwarning: old CLI\r\n" + plan("", `"actions":["update"]`) + "\r\n", "update x"},
		"deferred resources": {plan(`"deferred_changes":[{}],`, untouched), "partial"},
	} {
		if got := outlineOf(previewOf(t, c.text)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPreviewValues(t *testing.T) {
	tf := recordedPreview(t, "terraform/06-cluster-replace/plan.json")
	cluster := tf.Step(state.Address{Name: "azurerm_kubernetes_cluster.main"})
	if !cluster.Before.Get("kube_config_raw").IsSecret() || !cluster.After.Get("fqdn").IsUnknown() || cluster.After.Get("dns_prefix").Text() != "aksdemo2" {
		t.Error("Terraform's secrets, unknowns and plain values are not told apart")
	}
	if got := fmt.Sprint(cluster.ReplacePaths, cluster.DependsOn); got != "[dns_prefix] [azurerm_resource_group.main]" {
		t.Errorf("replace paths and dependencies are %s", got)
	}
	pulumiCluster := state.Address{Name: "urn:pulumi:dev::aks::acme:index:Platform$azure-native:containerservice:ManagedCluster::cluster"}
	for _, name := range []string{"preview-replace.json", "preview-replace-events.ndjson"} {
		paths := recordedPreview(t, "pulumi/healthy/"+name).Step(pulumiCluster).ReplacePaths
		if fmt.Sprint(paths) != "[agentPoolProfiles[1].maxPods]" {
			t.Errorf("%s: the replace paths are %v", name, paths)
		}
	}
	if !recordedPreview(t, "pulumi/secrets/preview-reordered.json").Step(pulumiCluster).After.Get("servicePrincipalProfile", "secret").IsSecret() {
		t.Error("Pulumi's secret is not marked")
	}
}

func TestPreviewLookalikes(t *testing.T) {
	for text, want := range map[string]string{
		``:                                     "empty",
		`{"steps":[`:                           "pulumi preview --json",
		`{"@level":"info"}`:                    "the log of `terraform plan -json`",
		`{"format_version":"1.0","values":{}}`: "of a state",
		`{"version":3,"deployment":{}}`:        "goes with --state",
		`{"encrypted_data":""}`:                "encrypted",
		`{"format_version":"2.0","errored":false}`: "upgrade statemend",
		`{"steps":{}}`: "damaged",
		`{"steps":[{"op":"shred","urn":"urn:x"}]}`:                                                         "known operation",
		`{"format_version":"1.2","resource_changes":[{"address":"a_b.x","change":{"actions":["shred"]}}]}`: "not a known one",
		`{"format_version":"1.2","resource_changes":[{"address":"a_b.x"}]}`:                                "damaged",
		`[]`: "not a preview",
	} {
		if _, err := state.ParsePreview("file", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryPreviewBelongsToItsState(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/cases/*/*/p[lr][ae][nv]*json")
	if len(paths) == 0 {
		t.Fatal("no previews are recorded")
	}
	for _, path := range paths {
		preview, file := recordedPreview(t, strings.TrimPrefix(filepath.ToSlash(path), "../testdata/cases/")), "terraform.tfstate"
		if preview.Engine == state.Pulumi {
			file = "export.json"
		}
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), file))
		if err != nil {
			t.Fatal(err)
		}
		other := strings.NewReplacer("rg-demo", "rg-other", "RG-DEMO", "rg-other", "urn:pulumi:dev", "urn:pulumi:prod").Replace(string(data))
		for text, belongs := range map[string]bool{string(data): true, other: false} {
			doc, err := state.Parse(file, []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			if err := preview.BelongsTo(doc); (err == nil) != belongs {
				t.Errorf("%s: want belonging to be %v, got %v", path, belongs, err)
			}
		}
	}
}
