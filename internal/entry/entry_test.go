package entry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/azure"
	"github.com/statemend/statemend/internal/entry"
	"github.com/statemend/statemend/state"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func caseFile(name string) []byte {
	return must(os.ReadFile(filepath.Join("..", "..", "testdata", "cases", "terraform", "02-pool-exists", name)))
}

func source(t *testing.T, doc *state.Document, preview *state.Preview, live []byte) entry.Source {
	t.Helper()
	cluster := aks.Clusters(doc, preview)[0]
	recording := must(azure.FromFiles(azure.File{Name: "live.json", Data: live}))
	observed := must(recording.Observe(t.Context(), []aks.Request{{ID: cluster.ID}}))
	return entry.Source{Doc: doc, Preview: preview, Cluster: cluster, Azure: observed.Of(cluster.ID)}
}

func compact(value state.Value) string { return string(state.ValueOf(value).JSON()) }

const extra = "azurerm_kubernetes_cluster_node_pool.extra"

func TestPoolIsWhatImportWrote(t *testing.T) {
	doc := must(state.Parse("state", caseFile("terraform.tfstate")))
	want := compact(must(state.Parse("state", caseFile("repaired.tfstate"))).Find(state.Address{Name: extra}).Entry())

	t.Run("from the preview", func(t *testing.T) {
		s := source(t, doc, must(state.ParsePreview("plan", caseFile("plan.json"))), caseFile("live.json"))
		for _, step := range s.Cluster.Planned {
			if step.Address.Name == extra {
				got := must(s.Planned(step))
				if compact(got.Value) != want || len(got.Differs) > 0 {
					t.Errorf("got  %s\nwant %s\ndiffering in %v", compact(got.Value), want, got.Differs)
				}
				return
			}
		}
		t.Fatal("the plan does not create the pool")
	})
	t.Run("from a sibling", func(t *testing.T) {
		got, _, err := source(t, doc, nil, caseFile("live.json")).Undeclared("extra", extra, "")
		if err != nil || compact(got.Value) != want {
			t.Errorf("got  %s, %v\nwant %s", compact(got.Value), err, want)
		}
	})
}
