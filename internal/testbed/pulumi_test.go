//go:build engines && unix

package testbed_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func up(t *testing.T, version string, program ...testbed.Resource) *testbed.Pulumi {
	t.Helper()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{Version: version})
	p.SetProgram(program...)
	p.Up().WantSuccess(t)
	return p
}

func TestRefreshOfReorderedPoolsSpoilsThePreview(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{testbed.Native1: "replace", testbed.Native2: "update", testbed.Native3: "update"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			p := up(t, version, testbed.Group(), testbed.Cluster(
				testbed.Profile("system", testbed.Object{"mode": "System"}), testbed.Profile("spot", testbed.Spot())))
			p.Preview("--refresh").WantChanges(t, nil)

			must(t, p.ARM.OrderPools(testbed.ClusterID, "spot"))
			p.Refresh().WantSuccess(t)
			p.Preview().WantChanges(t, map[string]string{"cluster": want})
			cluster := p.Resources()["cluster"]
			if !strings.Contains(fmt.Sprint(cluster.Inputs), armsim.SpotTaint) {
				t.Errorf("the spot taint did not leak into %v", cluster.Inputs)
			}
			if copied := cluster.Outputs["__inputs"] != nil; copied == (version == testbed.Native3) {
				t.Errorf("outputs hold __inputs: %v", copied)
			}
		})
	}
}

func TestOutsidePoolIsRefusedThenImported(t *testing.T) {
	t.Parallel()
	p := up(t, testbed.Native3, testbed.Group(), testbed.Cluster())
	must(t, p.ARM.PutPool(testbed.ClusterID, "spot", testbed.Spot()))
	pool := testbed.Pool("spot", testbed.Spot())
	p.SetProgram(testbed.Group(), testbed.Cluster(), pool)
	p.Up().WantFailure(t, "cannot create already existing resource")

	p.Run("import", pool.Type, "spot", armsim.PoolID(testbed.ClusterID, "spot"),
		"--yes", "--skip-preview", "--generate-code=false", "--protect=false").WantSuccess(t)
	if taints := fmt.Sprint(p.Resources()["spot"].Inputs["nodeTaints"]); !strings.Contains(taints, armsim.SpotTaint) {
		t.Errorf("import wrote the taints %s", taints)
	}
	p.Preview().WantChanges(t, map[string]string{"spot": "update"})
}

func TestOldAKSRefusesAnUpdateWithoutTheSpotTaint(t *testing.T) {
	t.Parallel()
	pool := testbed.Pool("spot", testbed.Spot())
	p := up(t, testbed.Native1, testbed.Group(), testbed.Cluster(), pool)
	p.ARM.Configure(armsim.Options{RefuseTaintChanges: true})
	pool = pool.With(testbed.Object{"count": 3})
	p.SetProgram(testbed.Group(), testbed.Cluster(), pool)
	p.Up().WantFailure(t, "PropertyChangeNotAllowed")

	p.SetProgram(testbed.Group(), testbed.Cluster(), pool.With(testbed.Object{"nodeTaints": []string{"sku=gpu:NoSchedule", armsim.SpotTaint}}))
	p.Up().WantSuccess(t)
}

func TestDeletedClusterStrandsItsWorkloads(t *testing.T) {
	t.Parallel()
	p := up(t, testbed.Native2, testbed.Group(), testbed.Cluster(), testbed.Kubernetes(), testbed.Namespace("apps"))
	must(t, p.ARM.Delete(testbed.ClusterID))
	p.Refresh().WantFailure(t, "cluster is unreachable")
	stored := p.Resources()
	if stored["cluster"].URN != "" || stored["apps"].URN == "" {
		t.Fatalf("want the cluster dropped and the namespace kept, got %v", stored)
	}

	p.Run("state", "delete", stored["k8s"].URN, "--target-dependents", "--yes").WantSuccess(t)
	p.Preview().WantChanges(t, map[string]string{"cluster": "create", "k8s": "create", "apps": "create"})
	p.Up().WantSuccess(t)
}

func TestCrashLeavesAPendingCreate(t *testing.T) {
	t.Parallel()
	p := testbed.NewPulumi(t, testbed.PulumiOptions{})
	p.SetProgram(testbed.Group(), testbed.Cluster(), testbed.Pool("batch", nil))
	p.Crash(armsim.Fault{Method: http.MethodPut, Path: "/batch$", NeverFinish: true})
	export := p.Export()
	if !bytes.Contains(export, []byte(`"type": "creating"`)) {
		t.Errorf("no pending create in:\n%s", export)
	}
	_, err := p.ARM.Get(armsim.PoolID(testbed.ClusterID, "batch"))
	must(t, err)
	p.Import(export).WantSuccess(t) // so the lock is gone
}

func TestRecordedStacksPreviewAsRecorded(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]map[string]string{
		"healthy": nil, "secrets": nil, "v4": {"gpuspot": "replace"}, "delete-twin-same-id": {"cluster": "delete-replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testbed.NewPulumi(t, testbed.PulumiOptions{Case: name}).Preview().WantChanges(t, want)
		})
	}
}
