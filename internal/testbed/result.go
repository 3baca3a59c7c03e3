package testbed

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// Result is how a run of the engine ended.
type Result struct {
	Command        string
	Code           int
	Stdout, Stderr string
}

func (r Result) String() string {
	return fmt.Sprintf("%s: exit %d\n%s%s", r.Command, r.Code, r.Stdout, r.Stderr)
}

// WantSuccess ends the test unless the run succeeded, and returns its output.
func (r Result) WantSuccess(t testing.TB) []byte {
	t.Helper()
	if r.Code != 0 {
		t.Fatal(r)
	}
	return []byte(r.Stdout)
}

// WantFailure ends the test unless the run failed and printed the text, however wrapped.
func (r Result) WantFailure(t testing.TB, text string) {
	t.Helper()
	if r.Code == 0 || !strings.Contains(strings.Join(strings.Fields(r.Stdout+r.Stderr), " "), text) {
		t.Fatalf("want a failure with %q, got %s", text, r)
	}
}

// Plan is a Terraform plan or a Pulumi preview.
type Plan struct {
	// Result has, for Terraform, the code of -detailed-exitcode: 0 no changes,
	// 1 failed, 2 changes.
	Result
	Failed bool
	// JSON is what statemend takes as --preview. A failed plan may have none.
	JSON []byte
	// Changes maps a Terraform address or a Pulumi resource name to "create",
	// "update", "replace", "delete" and so on. Unchanged resources are left out.
	Changes map[string]string
}

// WantChanges ends the test unless the plan ran and holds exactly these changes.
func (p Plan) WantChanges(t testing.TB, want map[string]string) {
	t.Helper()
	if p.Failed || !maps.Equal(p.Changes, want) {
		t.Fatalf("planned %v, want %v\n%s", p.Changes, want, p.Result)
	}
}
