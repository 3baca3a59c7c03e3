package surgery_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/surgery"
	"github.com/statemend/statemend/internal/testbed"
	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// load reads a recorded case, after replacing each of some texts with the one that follows it.
func load(t *testing.T, name string, replacements ...string) *state.Document {
	t.Helper()
	path := testbed.Testdata("cases", "terraform", name, "terraform.tfstate")
	if strings.HasSuffix(name, ".json") {
		path = testbed.Testdata("cases", "pulumi", name)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(replacements, 2) {
		if !bytes.Contains(data, []byte(pair[0])) {
			t.Fatalf("%s lacks %s", name, pair[0])
		}
		data = bytes.ReplaceAll(data, []byte(pair[0]), []byte(pair[1]))
	}
	return stacks.Parse(t, data)
}

func unlocked(doc *state.Document) *state.Document {
	return doc.WithPassphrase(func() (string, error) { return testbed.Passphrase, nil })
}

// brief drops what a case's addresses have in common.
func brief(address string) string {
	if strings.HasPrefix(address, "urn:") {
		return address[strings.LastIndex(address, "::")+2:]
	}
	return strings.NewReplacer("azurerm_kubernetes_cluster_node_", "", "azurerm_kubernetes_", "", "azurerm_resource_", "").Replace(address)
}

// want checks a result against the words that it should be, or an error against "! text".
func want(t *testing.T, what string, got []string, err error, wanted string) {
	t.Helper()
	if text, fails := strings.CutPrefix(wanted, "! "); fails {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: got %q, %v; want an error with %q", what, got, err, text)
		}
	} else if err != nil || strings.Join(got, " ") != wanted {
		t.Errorf("%s: got %q, %v; want %s", what, strings.Join(got, " "), err, wanted)
	}
}

// opsOf describes the ops of changes, after checking that they make a patch.
func opsOf(doc, source *state.Document, changes []patch.Change, err error) ([]string, error) {
	if err == nil {
		_, _, err = patch.New(doc, changes, source)
	}
	var words []string
	for _, change := range changes {
		for _, op := range change.Ops {
			kind := strings.TrimSuffix(string(op.Kind), "-resource")
			parts := slices.DeleteFunc([]string{kind, brief(op.Address().String()), op.Path.String(), brief(op.To)}, func(part string) bool { return part == "" })
			words = append(words, strings.Join(parts, ":"))
		}
	}
	return words, err
}

const (
	healthy, twin, pending = "healthy/export.json", "delete-twin/export.json", "pending-create/export.json"
	sealed, revealed       = "secrets/export.json", "secrets/export-show-secrets.json"
	plain, module, deposed = "01-healthy", "01-healthy-module", "08-deposed-pool"

	demo = `module.aks["demo"]`
)

func TestSelect(t *testing.T) {
	for _, c := range [][3]string{
		{twin, "batch", "batch"},
		{twin, "batch#delete", "batch#delete"},
		{twin, "AgentPool::batch", "batch"},
		{twin, "ba*", "batch batch#delete"},
		{twin, "*#delete", "batch#delete"},
		{twin, "*:AgentPool::*", "gpuspot batch batch#delete"},
		{twin, "atch", "! the nearest are:\n  'urn:"},
		{twin, "batch#old", "! ::batch#delete"},
		{twin, "zzz", "! statemend list"},
		{twin, "", "! statemend list"},
		{pending, "batch", "batch#pending"},
		{deposed, "extra", "pool.extra"},
		{deposed, "extra#77d3660b", "pool.extra#77d3660b"},
		{deposed, "extra#deposed", "pool.extra#77d3660b"},
		{deposed, "azurerm_kubernetes_cluster_node_pool.extra (deposed object 77d3660b)", "pool.extra#77d3660b"},
		{deposed, "main", "! could mean 2 entries"},
		{module, "workload", "terraform_data.workload[0] terraform_data.workload[1]"},
		{module, "workload[1]", "terraform_data.workload[1]"},
		{module, `this["gpu.spot"]`, demo + `.pool.this["gpu.spot"]`},
		{module, "azurerm_kubernetes_cluster.this", demo + ".cluster.this"},
		{module, "module.aks", demo + ".cluster.this " + demo + `.pool.this["gpu.spot"] ` + demo + `.pool.this["user"]`},
		{module, "module.ak", "! nothing in the state matches"},
	} {
		found, err := surgery.Select(load(t, c[0]), c[1])
		var names []string
		for _, r := range found {
			names = append(names, brief(r.Address.String()))
		}
		want(t, c[1], names, err, c[2])
	}
}

func TestList(t *testing.T) {
	for _, c := range []struct {
		name   string
		filter surgery.Filter
		want   string
	}{
		{twin, surgery.Filter{Types: []string{"agentpool"}}, "gpuspot[] batch[] batch#delete[pending-delete]"},
		{twin, surgery.Filter{Statuses: []string{"pending"}}, "batch#delete[pending-delete]"},
		{pending, surgery.Filter{Statuses: []string{"pending"}}, "batch#pending[pending creating]"},
		{"v4/export.json", surgery.Filter{Statuses: []string{"tainted", "protected"}}, "rg[protected] gpuspot[tainted]"},
		{deposed, surgery.Filter{Statuses: []string{"deposed"}}, "pool.extra#77d3660b[deposed]"},
		{deposed, surgery.Filter{Patterns: []string{"main"}}, "cluster.main[] group.main[]"},
		{module, surgery.Filter{Patterns: []string{"module.aks"}, Types: []string{"*_cluster"}}, demo + ".cluster.this[]"},
		{module, surgery.Filter{Statuses: []string{"taint"}}, "! did you mean tainted"},
	} {
		rows, err := surgery.List(load(t, c.name), c.filter, false)
		var got []string
		for _, row := range rows {
			got = append(got, fmt.Sprint(brief(row.Address), row.Status))
		}
		want(t, fmt.Sprint(c.filter), got, err, c.want)
	}
}

func TestGet(t *testing.T) {
	for _, c := range []struct {
		doc           *state.Document
		address, path string
		show          bool
		want          string
	}{
		{load(t, sealed), "cluster", "agentPoolProfiles[name=apps].vmSize", false, `"Standard_D4s_v5"`},
		{load(t, sealed), "cluster", "provisioningState", false, `"Succeeded"`},
		{load(t, sealed), "batch", "type", false, `"VirtualMachineScaleSets"`},
		{load(t, sealed), "batch", ".type", false, `"azure-native:containerservice:AgentPool"`},
		{load(t, sealed), "cluster", "dnsPrefx", false, "! the nearest is inputs.dnsPrefix"},
		{load(t, revealed), "cluster", "outputs.__inputs.dnsPrefix", false, `"(secret)"`},
		{load(t, sealed), "cluster", "outputs.__inputs.dnsPrefix", true, "! sealed"},
		{load(t, sealed), "cluster", "dnsPrefix", true, `"demo"`},
		{unlocked(load(t, sealed)), "cluster", "outputs.__inputs.dnsPrefix", true, `"demo"`},
		{load(t, plain), "azurerm_kubernetes_cluster.main", "kube_config[0].password", false, `"(secret)"`},
		{load(t, plain), "azurerm_kubernetes_cluster.main", "default_node_pool.0.name", false, `"system"`},
		{load(t, plain), "spot", "/node_labels/kubernetes.azure.com~1scalesetpriority", false, `"spot"`},
		{load(t, sealed), "cluster", "/inputs/agentPoolProfiles/1/name", false, `"apps"`},
		{load(t, plain), "spot", "priority", false, `"Spot"`},
	} {
		value, err := surgery.Get(c.doc, c.address, c.path, c.show)
		want(t, c.path, []string{string(value.JSON())}, err, c.want)
	}
}

func TestSet(t *testing.T) {
	const cluster = "azurerm_kubernetes_cluster.main"
	for _, c := range [][5]string{
		{healthy, "batch", "count", "5", "set:batch:inputs.count"},
		{healthy, "batch", "outputs.count", "5", "set:batch:outputs.count"},
		{healthy, "batch", "retainOnDelete", "true", "set:batch:retainOnDelete"},
		{healthy, "batch", "mode", `"User"`, ""},
		{healthy, "batch", "mode", "User", "! needs its quotes"},
		{healthy, "batch", "urn", `"x"`, "! edit mv"},
		{healthy, "batch", "parent", `"urn:pulumi:dev::aks::a:b:C::gone"`, "! the result would be broken"},
		{revealed, "cluster", "servicePrincipalProfile.secret", `""`, "! marked as secret"},
		{revealed, "cluster", "servicePrincipalProfile", `{}`, "! marked as secret"},
		{revealed, "token", "stringData.x", `"y"`, "! marked as secret"},
		{healthy, "token", "data.x", `"y"`, "! looks like a secret"},
		{healthy, "cluster", "windowsProfile.adminPassword", `"hunter2"`, "! looks like a secret"},
		{healthy, "cluster", "windowsProfile", `{"adminPassword":"hunter2"}`, "! looks like a secret"},
		{healthy, "web", "spec.env", `[{"name":"DB_PASSWORD","value":"hunter2"}]`, "! looks like a secret"},
		{healthy, "cluster", "tags.db", `"postgres://u:hunter2@host/db"`, "! looks like a secret"},
		{healthy, "cluster", "enableSecretRotation", `true`, "set:cluster:inputs.enableSecretRotation"},
		{sealed, "batch", "count", "5", "! is sealed"},
		{plain, cluster, "default_node_pool[0].name", `"other"`, "set:cluster.main:attributes.default_node_pool[0].name"},
		{plain, cluster, "default_node_pool.0.name", `"other"`, "set:cluster.main:attributes.default_node_pool[0].name"},
		{plain, cluster, "tags.0", `"a key"`, "set:cluster.main:attributes.tags.0"},
		{plain, cluster, "kube_config.0.host", `"h"`, "! marked as secret"},
		{plain, cluster, "schema_version", `1`, "set:cluster.main:schema_version"},
		{plain, cluster, "kube_config[0].host", `"h"`, "! marked as secret"},
		{plain, cluster, "kube_admin_config", `[{"host":"h"}]`, "! marked as secret"},
		{plain, cluster, "sensitive_attributes", `[]`, "! which values"},
	} {
		doc := load(t, c[0])
		changes, err := surgery.Set(doc, c[1], c[2], c[3])
		got, err := opsOf(doc, nil, changes, err)
		want(t, c[2], got, err, c[4])
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the refusal quotes the value: %v", err)
		}
	}
}

func TestRemove(t *testing.T) {
	all, alone := surgery.RemoveOptions{WithDependents: true}, surgery.RemoveOptions{KeepDependents: true}
	for _, c := range []struct {
		doc     *state.Document
		pattern string
		options surgery.RemoveOptions
		want    string
	}{
		{load(t, healthy), "k8s", surgery.RemoveOptions{}, "! --with-dependents"},
		{load(t, healthy), "k8s", all, "remove:k8s remove:apps remove:token remove:web"},
		{load(t, healthy), "*kubernetes*", surgery.RemoveOptions{}, "remove:k8s remove:apps remove:token remove:web"},
		{load(t, "v4/export.json"), "rg", all, "! --allow-protected"},
		{load(t, plain), "azurerm_kubernetes_cluster.main", alone, "remove:cluster.main"},
		{load(t, "v4/export.json"), "batch", alone, "remove:batch unset:web:replaceWith"},
		{load(t, healthy), "k8s", alone, "! is the provider of"},
		{load(t, twin), "batch#delete", surgery.RemoveOptions{}, "remove:batch#delete"},
		{load(t, pending), "batch", surgery.RemoveOptions{}, "drop-pending:batch"},
		{load(t, pending), "cluster", all, "remove:cluster remove:gpuspot drop-pending:batch"},
		{load(t, deposed), "extra#77d3660b", surgery.RemoveOptions{}, "remove:pool.extra#77d3660b"},
		{load(t, plain), "azurerm_kubernetes_cluster.main", surgery.RemoveOptions{}, "! node_pool.spot"},
		{twoClusters(t), `module.m["a"].c.main`, all, `remove:module.m["a"].c.main remove:module.m["a"].pool.p remove:role.r["a"]`},
		{twoClusters(t), `module.m["a"]`, surgery.RemoveOptions{}, `! role.r["a"]`},
	} {
		changes, err := surgery.Remove(c.doc, []string{c.pattern}, c.options)
		got, err := opsOf(c.doc, nil, changes, err)
		want(t, c.pattern, got, err, c.want)
	}
}

// twoClusters has two instances of a module, which `dependencies` does not tell apart.
func twoClusters(t *testing.T) *state.Document {
	const block = `{"module":%q,"mode":"managed","type":%q,"name":%q,"provider":"p","instances":[%s]}`
	const depends = `"dependencies":["module.m.c.main"]`
	var blocks, roles []string
	for _, key := range []string{"a", "b"} {
		module := `module.m["` + key + `"]`
		blocks = append(blocks, fmt.Sprintf(block, module, "c", "main", `{"attributes":{"id":"/c/`+key+`"}}`), fmt.Sprintf(block, module, "pool", "p", "{"+depends+"}"))
		roles = append(roles, fmt.Sprintf(`{"index_key":%q,"attributes":{"scope":"/c/%s"},%s}`, key, key, depends))
	}
	blocks = append(blocks, fmt.Sprintf(block, "", "role", "r", strings.Join(roles, ",")))
	return stacks.Parse(t, []byte(`{"version":4,"serial":1,"resources":[`+strings.Join(blocks, ",")+`]}`))
}

func TestMove(t *testing.T) {
	const stack = "urn:pulumi:dev::aks::"
	for _, c := range [][5]string{
		{healthy, "apps", "ns", "", "move:apps:ns"},
		{healthy, "apps", "", "rg", "set:apps:parent move:apps:apps move:token:token"},
		{healthy, "rg", "", "platform", "set:rg:parent sort-resources move:rg:rg"},
		{healthy, "batch", stack + "azure-native:containerservice:AgentPool::batch", "", "set:batch:parent move:batch:batch"},
		{healthy, "apps", stack + "azure-native:resources:ResourceGroup$kubernetes:core/v1:Namespace::ns", "", "set:apps:parent move:apps:ns move:token:token"},
		{healthy, "web", stack + "acme:index:Platform$azure-native:containerservice:AgentPool$kubernetes:apps/v1:Deployment::web", "", "! fits 2 parents"},
		{healthy, "web", stack + "acme:index:Platform$a:b:C$kubernetes:apps/v1:Deployment::web", "", "! the state has none"},
		{deposed, "extra", "jobs", "", "move:pool.extra:pool.jobs"},
		{module, `this["user"]`, `apps["a.b"]`, "", "move:" + demo + `.pool.this["user"]:` + demo + `.pool.apps["a.b"]`},
		{healthy, "apps", "", "token", "! its own descendant"},
		{healthy, "cluster", "", "web", "! cycle"},
		{healthy, "batch", "gpuspot", "", "! in the state already"},
		{healthy, "aks-dev", "x", "", "! pulumi stack rename"},
		{healthy, "batch", "urn:pulumi:prod::aks::acme:index:Platform$azure-native:containerservice:AgentPool::batch", "", "! belongs to aks/prod"},
		{twin, "batch#delete", "x", "", "! leave out #delete"},
		{pending, "platform", "", "rg", "set:platform:parent move:platform:platform move:cluster:cluster move:gpuspot:gpuspot move:batch:batch"},
		{deposed, "extra", "azurerm_kubernetes_cluster_node_pool.e[0]", "", "move:pool.extra:pool.e[0]"},
		{deposed, "extra", "module.m", "", "move:pool.extra:module.m.pool.extra"},
		{deposed, "extra", "azurerm_subnet.s", "", "! keeps the type"},
		{module, "workload", "terraform_data.w", "", "move:terraform_data.workload[0]:terraform_data.w[0] move:terraform_data.workload[1]:terraform_data.w[1]"},
		{module, "workload", "terraform_data.w[0]", "", "! name one"},
		{module, "workload[1]", "terraform_data.workload[0]", "", "! in the state already"},
		{module, "module.aks", "module.b[0]", "", "! without a key"},
		{module, `module.aks["*"]`, "module.b", "", "! no glob"},
		{module, demo, "module.b", "", "move:" + demo + ".cluster.this:module.b.cluster.this move:" + demo + `.pool.this["gpu.spot"]:module.b.pool.this["gpu.spot"] move:` +
			demo + `.pool.this["user"]:module.b.pool.this["user"]`},
	} {
		doc := load(t, c[0])
		changes, err := surgery.Move(doc, c[1], c[2], c[3])
		got, err := opsOf(doc, nil, changes, err)
		want(t, strings.Join(c[1:4], " "), got, err, c[4])
	}
}

func TestAMoveSearchesSealedSecretsOrSaysThatItCannot(t *testing.T) {
	doc := unlocked(load(t, sealed))
	rg, _ := surgery.Resolve(doc, "rg")
	batch, _ := surgery.Resolve(doc, "batch")
	editor := doc.Edit()
	// This puts the reference into the sealed copy of the inputs too.
	reference := map[string]string{"4dabf18193072939515e22adb298388d": "5cf8f73096256a8f31e491e813e4eb8e", "urn": rg.Address.Name}
	if err := editor.Set(batch.Address, state.Keys("inputs", "group"), state.ValueOf(reference)); err != nil {
		t.Fatal(err)
	}
	locked := stacks.Parse(t, editor.Done().Bytes())
	if changes, err := surgery.Move(locked, "rg", "group", ""); err != nil || !strings.Contains(changes[0].Advice, "could not be searched") {
		t.Errorf("got %+v, %v", changes, err)
	}
	doc = unlocked(locked)
	changes, err := surgery.Move(doc, "rg", "group", "")
	if err != nil || strings.Contains(changes[0].Advice, "could not be searched") {
		t.Fatalf("got %+v, %v", changes, err)
	}
	moved, _ := throughFile(t, doc, changes, nil)
	value, err := surgery.Get(moved, "batch", "outputs.__inputs.group.urn", true)
	want(t, "the sealed reference", []string{brief(value.Text())}, err, "group")

	p, _, err := patch.New(doc, changes, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Apply(locked, nil); !errors.Is(err, state.ErrSealed) {
		t.Errorf("applied without the key: %v", err)
	}
}

func TestFrom(t *testing.T) {
	otherSalt := []string{`"salt": "v1:`, `"salt": "v1:AAAA`}
	resealed := []string{`"ciphertext": "v1:`, `"ciphertext": "v1:AAAA`}
	cluster := func(ops ...patch.Op) *state.Document {
		doc := load(t, healthy)
		r, _ := surgery.Resolve(doc, "cluster")
		for i := range ops {
			ops[i].Resource = r.Address.Name
		}
		next, _ := throughFile(t, doc, []patch.Change{{Ops: ops}}, nil)
		return next
	}
	pools, anywhere := state.Keys("inputs", "agentPoolProfiles"), state.Address{}
	for name, c := range map[string]struct {
		current, wanted *state.Document
		want            string
	}{
		"another lineage":    {load(t, plain), load(t, module), "! the file holds Terraform state"},
		"another stack":      {load(t, healthy), load(t, healthy, "urn:pulumi:dev::", "urn:pulumi:prod::"), "! aks/prod"},
		"another engine":     {load(t, healthy), load(t, plain), "! the file holds"},
		"misspelt resources": {load(t, healthy), load(t, healthy, `"resources": [`, `"resorces": [`), "! no resources"},
		"a broken copy":      {load(t, healthy), load(t, healthy, `"urn": "urn:pulumi:dev::aks::acme:index:Platform::platform"`, `"urn": "urn:pulumi:dev::aks::acme:index:Platform::p"`), "! would be broken"},
		"re-encrypted":       {unlocked(load(t, sealed)), load(t, revealed), ""},
		"a readable value":   {load(t, plain), load(t, plain, `"priority": "Spot"`, `"priority": "Regular"`), "set:pool.spot:attributes.priority"},
		"a hidden value":     {load(t, healthy), load(t, healthy, `"owner": "`, `"owner": "x`), "copy:cluster"},
		"named elements": {load(t, healthy), cluster(patch.Unset(anywhere, pools.Named("apps")), patch.Set(anywhere, pools.Index(1), state.ValueOf(map[string]string{"name": "new"}))),
			"unset:cluster:inputs.agentPoolProfiles[name=apps] set:cluster:inputs.agentPoolProfiles[1]"},
		"an order of elements":                {load(t, healthy), cluster(patch.Reorder(anywhere, pools, []string{"apps", "system"})), "reorder:cluster:inputs.agentPoolProfiles"},
		"another provider":                    {load(t, module), load(t, module, "terraform.io/builtin/terraform", "example.test/acme/terraform"), "copy:terraform_data.workload[0] copy:terraform_data.workload[1]"},
		"a root output":                       {load(t, module), load(t, module, `"fqdn": {`, `"host": {`), "set-root:outputs.fqdn copy-root:outputs.host"},
		"a pending operation":                 {load(t, pending), load(t, pending, `"pending_operations"`, `"ignored"`), "drop-pending:batch"},
		"one that is back":                    {load(t, pending, `"pending_operations"`, `"ignored"`), load(t, pending), "copy-root:pending_operations"},
		"another salt, and no secret to copy": {load(t, sealed), load(t, sealed, append(otherSalt, `"ignoreChanges": [`, `"ignoreChanges": ["x",`)...), "set:gpuspot:ignoreChanges"},
		"another salt, and secrets to copy":   {load(t, sealed), load(t, sealed, append(otherSalt, resealed...)...), "! another key"},
		"clear secrets for a checkpoint":      {load(t, "secrets/checkpoint.json"), load(t, revealed), "! in clear"},
	} {
		changes, err := surgery.From(c.current, c.wanted)
		got, err := opsOf(c.current, c.wanted, changes, err)
		want(t, name, got, err, c.want)
	}
}

func TestFromRefillsAnEmptiedStackWithItsKey(t *testing.T) {
	backup := load(t, sealed)
	for _, emptied := range []*state.Document{load(t, "empty/export.json"), stacks.Parse(t, []byte(`{"version":3,"deployment":null}`))} {
		changes, err := surgery.From(emptied, backup)
		if err != nil {
			t.Fatal(err)
		}
		result, file := throughFile(t, emptied, changes, backup)
		if report := differences(t, stacks.Parse(t, result.Bytes()), backup); !report.IsEmpty() || result.Violations() != nil || bytes.Contains(file, []byte(`"v1:`)) {
			t.Errorf("the result differs by %+v, breaks %v, and comes from\n%s", report, result.Violations(), file)
		}
	}
}

func TestFromRestoresAnOrderOnlyWhereOneIsBroken(t *testing.T) {
	sound := load(t, healthy)
	reordered := func(swap, with int) *state.Document {
		var entries []state.Value
		for _, r := range sound.Resources() {
			entries = append(entries, r.Entry())
		}
		entries[swap], entries[with] = entries[with], entries[swap]
		return stacks.Parse(t, sound.Root().With(state.Keys("deployment", "resources"), state.ValueOf(entries)).JSON())
	}
	for wanted, current := range map[string]*state.Document{"": reordered(5, 6), "sort-resources": reordered(0, 6)} {
		changes, err := surgery.From(current, sound)
		got, err := opsOf(current, sound, changes, err)
		want(t, "order", got, err, wanted)
	}
}
