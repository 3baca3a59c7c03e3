package state_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/state"
)

func FuzzParsePath(f *testing.F) {
	for _, text := range []string{`a.b[0]`, `.a[name=spot].c["x.y/z"]`, `[name="a]b"]`, `[""]`, `a b.é`, `a..b`, `a[`, `a["\ud800"]`, "a\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := state.ParsePath(text)
		if err != nil {
			return
		}
		if again, err := state.ParsePath(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%q is written as %q, which reads as %q: %v", text, path, again, err)
		}
	})
}

func FuzzParseInstance(f *testing.F) {
	for _, text := range []string{`a.b`, `module.m["x]"].module.n[0].data.a.b[1]`, `a.b["$${x}%%{\u0007\""]`, `a.b["$$${"]`, `module.a`, `a.b["\xff"]`, `a.b[007]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		instance, err := state.ParseInstance(text)
		if err != nil {
			return
		}
		again, err := state.ParseInstance(instance.String())
		if err != nil || again.String() != instance.String() || !bytes.Equal(again.Key.JSON(), instance.Key.JSON()) {
			t.Fatalf("%q is written as %q, which reads as %q: %v", text, instance, again, err)
		}
		if config, err := state.ParseInstance(instance.Config()); err != nil || config.Key.Exists() {
			t.Fatalf("%q has the configuration address %q: %v", text, instance.Config(), err)
		}
	})
}

// FuzzParse checks that whatever opens can also be checked, edited and written.
func FuzzParse(f *testing.F) {
	for seed := range 2 {
		f.Add(stacks.BrokenPulumi().Example(seed))
		f.Add(stacks.Layouts().Example(seed).Format(stacks.Terraform().Example(seed)))
	}
	for _, text := range []string{
		`{"version":3,"deployment":null}`, `{"version":3,"checkpoint":{}}`,
		`{"version":3,"deployment":{"resources":[{},{"urn":"urn:pulumi:::::::","type":"pulumi:providers:","provider":"::","parent":1}],"pending_operations":[1]}}`,
		`{"version":4,"serial":1,"resources":[{"type":"a","name":"b"},{"type":"a","name":"b","instances":[{"index_key":[]},{"attributes":1,"sensitive_attributes":[[1]]}]}]}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := state.Parse("fuzzed", data)
		if err != nil {
			return
		}
		readsBack := func(doc *state.Document) {
			again := stacks.Parse(t, doc.Bytes())
			if again.Fingerprint() != doc.Fingerprint() || again.Meaning() != doc.Meaning() || len(again.Violations()) != len(doc.Violations()) {
				t.Fatalf("%s reads back as another state", doc.Bytes())
			}
		}
		readsBack(doc)
		editor := doc.Edit()
		for i, r := range doc.Resources() {
			// An edit may be refused, but must then leave the state whole.
			_ = editor.Atomically(func() error {
				switch i % 3 {
				case 0:
					return editor.Set(r.Address, state.Keys("inputs", "x"), r.Outputs())
				case 1:
					return editor.Move(map[string]string{r.Address.Name: r.Address.Name + "x"})
				default:
					return editor.Remove(r.Address)
				}
			})
		}
		_ = editor.Sort()
		readsBack(editor.Done())
	})
}
