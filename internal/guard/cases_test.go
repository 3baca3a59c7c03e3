package guard_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	azurefiles "github.com/statemend/statemend/internal/azure"
	"github.com/statemend/statemend/internal/guard"
	"github.com/statemend/statemend/state"
)

const casesDir = "../../testdata/cases/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// informed adds the state and the replies of Azure that lie beside a plan.
func informed(t *testing.T, dir string, preview *state.Preview) guard.Evidence {
	t.Helper()
	evidence := guard.Evidence{Preview: preview}
	if preview.Engine == state.Pulumi {
		evidence.Doc = must(state.Parse("state", must(os.ReadFile(filepath.Join(dir, "export.json")))))
		return evidence
	}
	evidence.Doc = must(state.Parse("state", must(os.ReadFile(filepath.Join(dir, "terraform.tfstate")))))
	recording := must(azurefiles.FromFiles(azurefiles.File{Name: "live", Data: must(os.ReadFile(filepath.Join(dir, "live.json")))}))
	evidence.Live = must(recording.Observe(t.Context(), guard.Requests(evidence.Doc, preview)))
	return evidence
}

func TestRecordedPlans(t *testing.T) {
	const (
		cluster, pool, failed = "error cluster-destroyed", "warning pool-destroyed", "error incomplete-plan"
		hidden, exists, none  = "error hidden-delete", "error already-exists", "none"
	)
	want := map[string]struct{ alone, informed, says string }{
		"01-healthy/plan":                               {alone: none},
		"01-healthy-module/plan":                        {alone: none},
		"02-pool-create-failed/plan":                    {none, exists, "last operation failed"},
		"02-pool-exists/plan":                           {none, exists, "adopt-pool"},
		"03-spot-eviction-policy/plan":                  {alone: pool, says: "declare-injected-values"},
		"03-spot-injected/plan":                         {alone: none},
		"04-cluster-deleted/plan":                       {alone: none},
		"04-cluster-deleted-data-source/plan":           {alone: failed},
		"04-cluster-deleted-kubernetes/plan":            {alone: failed},
		"04-failed-replace/plan":                        {alone: "error unfit-system-pool", says: "Standard_DS1_v2"},
		"04-resource-group-deleted/plan":                {alone: none},
		"05-default-pool-ambiguous/plan":                {alone: cluster, says: "repoint-system-pool"},
		"05-default-pool-swapped/plan":                  {alone: cluster, says: "default_node_pool[0].name"},
		"05-rotation-half-done/plan":                    {alone: none},
		"05-rotation-leftover/plan":                     {alone: none},
		"05-rotation-user-pool/plan":                    {alone: none},
		"06-cluster-address-renamed/plan":               {alone: cluster, says: "follow-rename"},
		"06-cluster-replace/plan":                       {alone: cluster + ", error unfit-system-pool", says: "its pools go with it: spot, system, user"},
		"06-cluster-replace/plan-destroy":               {alone: cluster, says: "terraform_data.workload"},
		"06-cluster-replace/plan-replace-flag":          {alone: cluster, says: "-replace"},
		"06-version-skew/plan":                          {alone: "error version-skew", says: "ignore_changes"},
		"06-version-skew-user-pool/plan":                {alone: "error version-skew", says: "pool user"},
		"07-autoscaler-default-pool/plan":               {alone: "error autoscaled-count"},
		"07-autoscaler-drift/plan":                      {alone: "warning autoscaled-count"},
		"08-deposed-pool/plan":                          {alone: pool},
		"08-deposed-same-id/plan":                       {alone: hidden},
		"08-tainted-cluster/plan":                       {alone: cluster, says: "untaint-healthy"},
		"08-tainted-pool/plan":                          {alone: pool, says: "tainted"},
		"09-id-casing/plan":                             {alone: failed},
		"09-id-name-casing/plan":                        {alone: pool, says: "normalize-ids"},
		"delete-twin-same-id/preview-hides-delete":      {none, hidden, "drop-duplicate-delete"},
		"delete-twin-same-id/preview-replacement-steps": {cluster, hidden, "drop-duplicate-delete"},
		"healthy/preview-delete-first":                  {alone: cluster, says: "agentPoolProfiles[1].maxPods changes from 110 to 30"},
		"healthy/preview-no-change":                     {alone: none},
		"healthy/preview-protected":                     {alone: cluster + ", " + failed},
		"healthy/preview-replace":                       {alone: cluster, says: "new pool"},
		"healthy/preview-replace-events":                {alone: cluster, says: "maxPods"},
		"healthy/preview-replace-steps":                 {alone: cluster, says: "apps, token"},
		"secrets/preview-reordered":                     {alone: cluster, says: "reorder-pool-profiles"},
	}
	plans := must(filepath.Glob(casesDir + "*/*/p[lr][ae][nv]*json"))
	if len(plans) != len(want) {
		t.Errorf("%d plans are recorded, and %d have a verdict here", len(plans), len(want))
	}
	for _, path := range plans {
		dir := filepath.Dir(path)
		name := filepath.Base(dir) + "/" + strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		t.Run(name, func(t *testing.T) {
			w, preview := want[name], must(state.ParsePreview(path, must(os.ReadFile(path))))
			alone := guard.Judge(guard.Evidence{Preview: preview})
			if cmp.Or(verdicts(alone), none) != w.alone || strings.Count(words(alone), "note ") > 1 {
				t.Errorf("alone: want %q and at most one note; got:\n%s", w.alone, words(alone))
			}
			findings := guard.Judge(informed(t, dir, preview))
			text := words(findings)
			if wanted := cmp.Or(w.informed, w.alone); cmp.Or(verdicts(findings), none) != wanted || !strings.Contains(text, w.says) || strings.Contains(text, "note ") {
				t.Errorf("informed: want %q, saying %q, and no note; got:\n%s", wanted, w.says, text)
			}
		})
	}
}
