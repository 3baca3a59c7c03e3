package runbook

import (
	"slices"
	"strings"
	"testing"

	"github.com/statemend/statemend/internal/render"
)

const adopting = `targets:
  - {state: a.json, preview: plan.txt}
  - {state: b.json, preview: b-plan.txt}
fixes: [adopt-pool]`

// withStray has a target a whose program declares a pool that only Azure has, and a healthy b.
func withStray(t *testing.T) (f *fleet, ofA, ofB Options) {
	f = newFleet(t)
	f.add("a", strayPool)
	f.write("plan.txt", f.fromCase(strayPool+"/plan.json", "a"))
	f.add("b", healthy)
	f.write("b-plan.txt", f.fromCase(healthy+"/plan.json", "b"))
	ofA.Shard, ofB.Shard = apart("a.json", "b.json")
	return f, ofA, ofB
}

func (f *fleet) setB(state string) {
	f.write("b.json", f.fromCase(strayPool+"/"+state, "a"))
	f.write("b-plan.txt", f.read("plan.txt"))
}

func (f *fleet) wantBlocked(report Report, why string) {
	f.t.Helper()
	f.want(Report{Targets: report.Targets[:1]}, "a findings")
	if !slices.ContainsFunc(report.Targets[0].Findings, func(finding render.Finding) bool { return strings.Contains(finding.Blocked, why) }) {
		f.t.Fatalf("no finding is blocked by %q: %+v", why, report.Targets[0].Findings)
	}
}

func TestPoolThatNobodyOwnsIsAdopted(t *testing.T) {
	f, ofA, _ := withStray(t)
	f.want(f.plan(adopting, ofA), "a planned")
	f.want(f.apply(adopting, ofA), "a applied")
	equal(t, strings.Contains(f.read("a.json"), "agentPools/extra"), true)
}

func TestDisputedPoolIsNeverAdopted(t *testing.T) {
	for why, dispute := range map[string]func(*fleet){
		"belongs to target b.json": func(f *fleet) { f.setB("repaired.tfstate") },
		"both would adopt it":      func(f *fleet) { f.setB("terraform.tfstate") },
		"cannot be read":           func(f *fleet) { f.write("b.json", "{") },
	} {
		t.Run(why, func(t *testing.T) {
			f, ofA, ofB := withStray(t)
			dispute(f)
			f.untouched("a", "b")
			f.wantBlocked(f.repair(adopting, Options{}), why)
			f.wantBlocked(f.repair(adopting, ofA), why)
			f.repair(adopting, ofB)
		})
	}
}

func TestOwnershipIsCheckedAgainAtApply(t *testing.T) {
	f, ofA, _ := withStray(t)
	f.untouched("a")
	f.want(f.plan(adopting, ofA), "a planned")
	f.setB("repaired.tfstate")
	f.want(f.apply(adopting, ofA), "a held: belongs to target b.json")
	f.write("b.json", "{")
	f.want(f.apply(adopting, ofA), "a held: cannot be read")
}

func TestTwoShardsPatchesCannotAdoptOnePool(t *testing.T) {
	f, ofA, ofB := withStray(t)
	f.want(f.plan(adopting, ofA), "a planned")
	f.setB("terraform.tfstate")
	f.want(f.plan("targets: [{state: b.json, preview: plan.txt}]\nfixes: [adopt-pool]", ofB), "b planned")
	f.untouched("a", "b")
	f.want(f.apply(adopting, ofA), "a held: both would adopt")
	f.want(f.apply(adopting, Options{}), "a held", "b held")
}

func TestAnotherTargetsPoolIsNoStray(t *testing.T) {
	f, ofA, _ := withStray(t)
	f.want(f.plan(everyFile, ofA), "a findings")
	f.setB("repaired.tfstate")
	f.want(f.plan(everyFile, ofA), "a clean")
	f.want(f.plan(everyFile, Options{}), "a clean", "b clean")
}
