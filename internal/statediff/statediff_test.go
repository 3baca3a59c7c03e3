package statediff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/statediff"
	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func pulumi(fields string) string {
	fields = strings.ReplaceAll(fields, "SECRET", `"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270"`)
	return `{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:s::p::t::r","type":"azure-native:containerservice:ManagedCluster",` + fields + `}]}}`
}

func terraform(fields, outputs string) string {
	return `{"version":4,"serial":1,"outputs":{` + outputs + `},"resources":[{"type":"azurerm_kubernetes_cluster","name":"r","instances":[{` + fields + `}]}]}`
}

func describe(report statediff.Report) string {
	changes := report.Root
	for _, entry := range report.Resources {
		changes = append(changes, entry.Changes...)
	}
	var lines []string
	for _, c := range changes {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s %s", c.Kind, c.At, c.Old.JSON(), c.New.JSON())), " "))
	}
	return strings.Join(lines, "; ")
}

func TestCompare(t *testing.T) {
	const marksName = `,"sensitive_attributes":[[{"type":"get_attr","value":"name"}]]`
	for name, c := range map[string][3]string{
		"spelling":             {pulumi(`"inputs":{"a":1.0,"b":"\u0026","c":null,"d":{"e":[]}}`), pulumi(`"inputs":{"c":[],"b":"&","a":1}`), ""},
		"bookkeeping":          {pulumi(`"protect":false,"modified":"1","dependencies":["a","b"]`), pulumi(`"dependencies":["b","a"],"modified":"2"`), ""},
		"zero is not empty":    {pulumi(`"inputs":{"count":0}`), pulumi(`"inputs":{}`), "remove inputs.count 0"},
		"false is not empty":   {pulumi(`"inputs":{}`), pulumi(`"inputs":{"on":false}`), "add inputs.on false"},
		"an unnamed list":      {pulumi(`"inputs":{"zones":["1"]}`), pulumi(`"inputs":{"zones":["1","2"]}`), `change inputs.zones ["1"] ["1","2"]`},
		"a hidden value":       {pulumi(`"inputs":{"x":"s3cret"}`), pulumi(`"inputs":{"x":"other"}`), `change inputs.x "(hidden)" "(hidden, changed)"`},
		"a hidden name":        {pulumi(`"inputs":{"x":[{"name":"s3cret","on":true}]}`), pulumi(`"inputs":{"x":[{"name":"s3cret","on":false}]}`), "change inputs.x[0].on true false"},
		"two ciphertexts":      {pulumi(`"inputs":{"x":{SECRET,"ciphertext":"a"}}`), pulumi(`"inputs":{"x":{SECRET,"ciphertext":"b"}}`), "sealed inputs.x"},
		"one ciphertext":       {pulumi(`"inputs":{"x":{SECRET,"ciphertext":"a"}}`), pulumi(`"inputs":{"x":{"ciphertext":"a",SECRET}}`), ""},
		"a secret's key order": {pulumi(`"inputs":{"x":{SECRET,"plaintext":"{\"a\":1,\"b\":2}"}}`), pulumi(`"inputs":{"x":{SECRET,"plaintext":"{\"b\":2,\"a\":1}"}}`), ""},
		"a changed secret":     {pulumi(`"inputs":{"x":{SECRET,"plaintext":"{\"s3cret\":1}"}}`), pulumi(`"inputs":{"x":{SECRET,"plaintext":"2"}}`), `change inputs.x "(secret)" "(secret, changed)"`},
		"a lost mark":          {pulumi(`"inputs":{"name":{SECRET,"plaintext":"\"s3cret\""}}`), pulumi(`"inputs":{"name":"s3cret"}`), `change inputs.name "(secret)" "(hidden)"`},
		"named elements": {
			pulumi(`"inputs":{"agentPoolProfiles":[{"name":"a","count":1},{"name":"b"},{"name":"c"}]}`),
			pulumi(`"inputs":{"agentPoolProfiles":[{"name":"d"},{"name":"b"},{"name":"a","count":2}]}`),
			`change inputs.agentPoolProfiles[name=a].count 1 2; remove inputs.agentPoolProfiles[name=c] {"name":"c"}; ` +
				`add inputs.agentPoolProfiles[name=d] {"name":"d"}; reorder inputs.agentPoolProfiles ["a","b","c"] ["d","b","a"]`,
		},
		"a new mark": {terraform(`"attributes":{"name":"s3cret"}`, ""), terraform(`"attributes":{"name":"s3cret2"}`+marksName, ""),
			`change attributes.name "(hidden)" "(secret, changed)"; add sensitive_attributes [[{"type":"get_attr","value":"name"}]]`},
		"a sensitive map": {terraform(`"attributes":{"name":{"s3cret":1}}`+marksName, ""), terraform(`"attributes":{"name":{"s3cret":2}}`+marksName, ""),
			`change attributes.name "(secret)" "(secret, changed)"`},
		"outputs": {terraform("", `"a":{"value":{"s3cret":1},"sensitive":true},"b":{"value":"s3cret"}`), terraform("", `"a":{"value":{"s3cret":2}}`),
			`change outputs.a {"value":"(secret)","sensitive":true} {"value":"(secret, changed)"}; remove outputs.b {"value":"(hidden)"}`},
	} {
		old, now := stacks.Parse(t, []byte(c[0])), stacks.Parse(t, []byte(c[1]))
		report, err := statediff.Compare(old, now, false)
		if got := describe(report); err != nil || got != c[2] || report.IsEmpty() != (c[2] == "") {
			t.Errorf("%s: got %s, %v\nwant %s", name, got, err, c[2])
		}
		if shown := state.ValueOf(patch.Compare(old, now, nil)).JSON(); strings.Contains(string(shown), "s3cret") {
			t.Errorf("%s: a patch's diff would show %s", name, shown)
		}
	}
}

func TestCompareShowsSecretsOnRequest(t *testing.T) {
	old, now := pulumi(`"inputs":{"x":{SECRET,"plaintext":"1"},"y":"a"}`), pulumi(`"inputs":{"x":{SECRET,"plaintext":"2"},"y":"b"}`)
	report, err := statediff.Compare(stacks.Parse(t, []byte(old)), stacks.Parse(t, []byte(now)), true)
	if got, want := describe(report), `change inputs.x 1 2; change inputs.y "a" "b"`; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
