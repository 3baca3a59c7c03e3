// Package stacks generates small states of both engines for property tests:
// sound ones with awkward names and values, and Pulumi's broken in every way.
package stacks

import (
	"bytes"
	"flag"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/statemend/statemend/state"
)

// Secret is planted in every state, marked and unmarked. No output may hold it.
const Secret = "planted-s3cret"

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// A Layout is how a state's file is spaced.
type Layout struct{ Indent, Newline string }

// Layouts generates the layouts that engines and editors write.
func Layouts() *rapid.Generator[Layout] {
	return rapid.SampledFrom([]Layout{{"  ", "\n"}, {"    ", "\n"}, {}, {"  ", "\r\n"}, {"\t", "\n"}})
}

// Format spaces JSON, and changes nothing else in it.
func (l Layout) Format(data []byte) []byte {
	options := []jsontext.Options{jsontext.PreserveRawStrings(true)}
	if l.Newline != "" {
		options = append(options, jsontext.WithIndent(l.Indent))
	}
	formatted, err := jsontext.AppendFormat(nil, data, options...)
	if err != nil {
		panic(err)
	}
	return bytes.ReplaceAll(append(formatted, '\n'), []byte("\n"), []byte(l.Newline))
}

// Any generates a sound state of either engine, on one line.
func Any() *rapid.Generator[[]byte] { return rapid.OneOf(Pulumi(), Terraform()) }

// Parse ends the test unless data is a state.
func Parse(t rapid.TB, data []byte) *state.Document {
	t.Helper()
	doc, err := state.Parse("the generated state", data)
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	return doc
}

type object = map[string]any

func encode[T any](value T) []byte {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		panic(err)
	}
	return data
}

func sometimes(t *rapid.T, label string) bool { return rapid.IntRange(0, 4).Draw(t, label) == 4 }

func someOf[T comparable](t *rapid.T, from []T, label string) []T {
	if len(from) == 0 {
		return nil
	}
	return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 0, min(2, len(from)), rapid.ID).Draw(t, label)
}

// Values generates JSON in spellings that decoding and encoding again would change.
func Values() *rapid.Generator[jsontext.Value] {
	return rapid.Map(rapid.SampledFrom([]string{
		`1`, `1.0`, `1e2`, `9007199254740993`, `true`, `null`, `""`, `"westeurope"`, `"a\u0026b <é> \"]}\\"`,
		`[]`, `{}`, `["x","y"]`, `{"z":1,"a.b/c":{"d":[null]}}`,
	}), func(text string) jsontext.Value { return jsontext.Value(text) })
}

func properties(t *rapid.T, name string) object {
	pools := []object{}
	for _, pool := range someOf(t, []string{"system", "user", "spot"}, "pools") {
		pools = append(pools, object{"name": pool, "count": rapid.IntRange(0, 3).Draw(t, "count")})
	}
	return object{"name": name, "location": Values().Draw(t, "value"), "agentPoolProfiles": pools, "unmarked": Secret}
}

func azureID(kind, name string) string {
	return "/subscriptions/0000/resourceGroups/rg/providers/Microsoft.ContainerService/" + kind + "/" + name
}
