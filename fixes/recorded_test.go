package fixes_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/statemend/statemend/fixes"
)

// The right findings for every recorded case, as "severity fix cure". Notes
// are listed only where the note is the answer.
func TestRecordedCases(t *testing.T) {
	tests := map[string]struct {
		want  string
		setup string // further directives: see fixCase
	}{
		"terraform/01-healthy":                     {},
		"terraform/01-healthy-module":              {},
		"terraform/02-pool-create-failed":          {want: "error adopt-pool state"},
		"terraform/02-pool-exists":                 {want: "error adopt-pool state"},
		"terraform/03-spot-eviction-policy":        {want: "error declare-injected-values program"},
		"terraform/03-spot-injected":               {want: "warning declare-injected-values program"},
		"terraform/04-cluster-deleted":             {want: "error reconcile-deleted-cluster state"},
		"terraform/04-cluster-deleted-data-source": {want: "error reconcile-deleted-cluster both"},
		"terraform/04-cluster-deleted-kubernetes":  {want: "error reconcile-deleted-cluster state"},
		"terraform/04-failed-replace":              {want: "note reconcile-deleted-cluster state"},
		"terraform/04-resource-group-deleted":      {want: "error reconcile-deleted-cluster state"},
		"terraform/05-default-pool-ambiguous":      {want: "error repoint-system-pool state"},
		"terraform/05-default-pool-swapped":        {want: "error repoint-system-pool both"},
		"terraform/05-rotation-half-done":          {want: "warning finish-rotation program"},
		"terraform/05-rotation-leftover":           {want: "warning finish-rotation azure"},
		"terraform/05-rotation-user-pool":          {want: "warning finish-rotation azure"},
		"terraform/06-cluster-address-renamed":     {want: "error follow-rename state"},
		"terraform/06-cluster-replace":             {}, // Nothing is stuck yet: guard refuses this plan.
		"terraform/06-version-skew":                {want: "error align-versions program"},
		"terraform/06-version-skew-user-pool":      {want: "error align-versions program"},
		"terraform/07-autoscaler-default-pool":     {want: "error release-node-count program"},
		"terraform/07-autoscaler-drift":            {want: "warning release-node-count program"},
		"terraform/08-deposed-pool":                {want: "note drop-duplicate-delete azure"},
		"terraform/08-deposed-same-id":             {want: "error drop-duplicate-delete state"},
		"terraform/08-tainted-cluster":             {want: "error untaint-healthy state"},
		"terraform/08-tainted-pool":                {want: "note untaint-healthy azure"},
		"terraform/09-id-casing":                   {want: "error normalize-ids state"},
		"terraform/09-id-name-casing":              {want: "error normalize-ids state"},

		"pulumi/cluster-refreshed-away": {"error reconcile-deleted-cluster state", "live pulumi/live-deleted.json"},
		"pulumi/delete-twin": {"note drop-duplicate-delete azure", `live pulumi/live.json
			set live properties.agentPoolProfiles[4] {"name":"batch2","mode":"User","provisioningState":"Succeeded"}`},
		"pulumi/delete-twin-same-id": {want: "error drop-duplicate-delete state"},
		"pulumi/empty":               {},
		"pulumi/healthy":             {setup: "live pulumi/live.json\npreview pulumi/healthy/preview-no-change.json"},
		"pulumi/init-errors":         {},
		"pulumi/pending-create":      {want: "error resolve-pending-operations state"},
		"pulumi/pending-delete":      {want: "warning resolve-pending-operations state"},
		"pulumi/pending-replacement": {"error resolve-pending-operations state", "live pulumi/live-deleted.json"},
		"pulumi/pending-update":      {want: "warning resolve-pending-operations state"},
		"pulumi/secrets":             {},
		"pulumi/v4":                  {want: "warning untaint-healthy state"},
	}
	for _, engine := range []string{"terraform", "pulumi"} {
		for _, entry := range must(os.ReadDir("../testdata/cases/" + engine))(t) {
			if _, listed := tests[engine+"/"+entry.Name()]; entry.IsDir() && !listed {
				t.Errorf("%s/%s has no expected finding", engine, entry.Name())
			}
		}
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			setup := fmt.Sprintf("state %[1]s/terraform.tfstate\nlive %[1]s/live.json\npreview %[1]s/plan.json", name)
			if strings.HasPrefix(name, "pulumi/") {
				setup = "state " + name + "/export.json\n" + cmp.Or(test.setup, "live pulumi/live.json")
			}
			c := loadCase(t, &txtar.Archive{Files: []txtar.File{{Name: "setup", Data: []byte(setup)}}})
			diagnosis := c.diagnose(c.parse(c.state))
			var got []string
			for _, f := range diagnosis.Findings {
				if text := fmt.Sprint(f.Severity, " ", f.Fix, " ", f.Cure); f.Severity != fixes.Note || text == test.want {
					got = append(got, text)
				}
			}
			if text := strings.Join(slices.Compact(got), "; "); text != test.want || len(diagnosis.Unread) > 0 {
				t.Errorf("got %q, want %q; unread: %v", text, test.want, diagnosis.Unread)
			}
			if p := must(diagnosis.Patch())(t); p != nil {
				c.checkApplyAndUndo(p)
			}
		})
	}
}
