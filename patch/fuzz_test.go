package patch_test

import (
	"bytes"
	"testing"

	"github.com/statemend/statemend/internal/testbed/stacks"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

// FuzzParse checks that a patch which opens is written back alike, and either
// is refused or leaves a state that opens.
func FuzzParse(f *testing.F) {
	bases := []*state.Document{stacks.Parse(f, stacks.Pulumi().Example(1)), stacks.Parse(f, stacks.Terraform().Example(1))}
	for _, base := range bases {
		r := base.Resources()[len(base.Resources())-1]
		for _, op := range []patch.Op{
			patch.Set(r.Address, state.Keys("inputs", "pools").Index(0).Key("name"), state.ValueOf("a")),
			patch.Unset(r.Address, state.Keys("attributes", "agentPoolProfiles").Named("spot")),
			patch.Reorder(r.Address, state.Keys("inputs", "agentPoolProfiles"), []string{"user", "spot"}),
			patch.Add(state.Address{Name: "a.b[0]"}, "p", state.ValueOf(map[string]string{"urn": "a.b[0]"})),
			patch.Remove(r.Address), patch.Move(r.Address.Name, r.Address.Name+"x"), patch.Sort(), patch.CopyInputs(r.Address),
			patch.DropPending(r.Address.Name), patch.SetRoot(state.Keys("outputs", "x"), state.ValueOf(1)),
			patch.Copy(r.Address), patch.CopyRoot(state.Keys("outputs")),
		} {
			file, err := (&patch.Patch{Version: 1, Target: base.Identity(), Base: "x", Changes: []patch.Change{{Ops: []patch.Op{op}}}}).Marshal()
			if err != nil {
				f.Fatal(err)
			}
			f.Add(file)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := patch.Parse("fuzzed", data)
		if err != nil {
			return
		}
		file, _ := read.Marshal()
		again, err := patch.Parse("written", file)
		if err != nil {
			t.Fatalf("%v\n%s", err, file)
		}
		if second, _ := again.Marshal(); !bytes.Equal(second, file) {
			t.Fatalf("%s\nis written again as\n%s", file, second)
		}
		for _, base := range bases {
			if _, next, err := patch.New(base, read.Changes, base); err == nil {
				stacks.Parse(t, next.Bytes())
			}
		}
	})
}
