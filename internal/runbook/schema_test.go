package runbook

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

const schemaFile = "../../docs/runbook.schema.json"

var update = flag.Bool("update", false, "write the catalogue's fixes and options into the schema")

// The schema ends in the two definitions that come from the catalogue.
func TestSchemaHasTheCatalogue(t *testing.T) {
	const start = "    \"fix\": {\n"
	var names, options []string
	for _, fix := range fixes.Catalogue() {
		names = append(names, fmt.Sprintf("        %q", fix.Name))
	}
	for _, option := range fixes.Options(fixes.Catalogue()) {
		kind := `"$ref": "#/$defs/texts"`
		if option.Value == "" {
			kind = `"type": "boolean"`
		}
		options = append(options, fmt.Sprintf(`        %q: {"description": %q, %s}`, option.Name, strings.TrimPrefix(option.Value+": "+option.Usage, ": "), kind))
	}
	slices.Sort(names)
	slices.Sort(options)
	have := read(t, schemaFile)
	head, _, _ := strings.Cut(have, start)
	want := head + start + `      "enum": [
` + strings.Join(names, ",\n") + `
      ]
    },
    "args": {
      "type": ["object", "null"],
      "additionalProperties": false,
      "properties": {
` + strings.Join(options, ",\n") + "\n      }\n    }\n  }\n}\n"
	if *update {
		must(t, os.WriteFile(schemaFile, []byte(want), 0o644))
	} else if have != want {
		t.Error("the schema's fixes or options are stale; run `go test ./internal/runbook -run Schema -update`")
	}
}

func TestSchemaHasTheParsersKeys(t *testing.T) {
	schema, err := state.ParseValue([]byte(read(t, schemaFile)))
	must(t, err)
	var p parser
	for _, c := range []struct {
		object state.Value
		fields fields
	}{{schema, p.topFields()}, {schema.Get("$defs").Get("target"), p.targetFields(&entry{})}, {schema.Get("$defs").Get("limits"), p.limitFields()}} {
		equal(t, slices.Sorted(maps.Keys(maps.Collect(c.object.Get("properties").Members()))), slices.Sorted(maps.Keys(c.fields)))
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	must(t, err)
	validate := func(text string) error {
		var value any
		must(t, yaml.Unmarshal([]byte(text), &value))
		return schema.Validate(value)
	}
	valid := []string{read(t, "../../examples/runbook.yaml"), read(t, compatFile), plainRunbook, plainRunbook + "fixes:\nargs:\nlimits:\n"}
	for _, block := range strings.Split(read(t, "../../docs/runbooks.md"), "```yaml\n")[1:] {
		text, _, _ := strings.Cut(block, "```")
		valid = append(valid, text)
	}
	for _, text := range valid {
		_, err := Parse("runbook.yaml", []byte(text))
		must(t, err)
		must(t, validate(text))
	}
	for _, c := range mistakes() {
		if c.inSchema && validate(c.text) == nil {
			t.Errorf("the schema accepts:\n%s", c.text)
		}
	}
}
