package blackbox

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// The files in testdata/compat/v1 are what a release wrote. Never write them anew.
func (d *desk) withVersion1() {
	d.check(os.CopyFS(d.dir, os.DirFS("../../testdata/compat/v1")))
	d.put("live.json", d.recorded("pulumi/live.json"))
}

func TestAVersion1PatchStillApplies(t *testing.T) {
	d := newDesk(t)
	d.withVersion1()
	kinds := map[string]bool{}
	for _, op := range regexp.MustCompile(`"op": "(.*)"`).FindAllSubmatch(d.get("every-op.patch"), -1) {
		kinds[string(op[1])] = true
	}
	if len(kinds) != 13 {
		t.Errorf("the patch has only the ops %v", kinds)
	}
	d.put("state.json", d.get("before.json"))
	d.command("show every-op.patch").exits(0, "every kind of op", `\+ +"location": "northeurope"`)
	d.command("apply every-op.patch --state state.json --live live.json --yes").exits(0)
	d.holds("state.json", d.get("after.json"))
	d.command("undo --state state.json --yes").exits(0)
	d.holds("state.json", d.get("before.json"))
}

func TestAVersion1JournalStillUndoes(t *testing.T) {
	d := newDesk(t)
	d.withVersion1()
	d.put("state.json", d.get("after.json"))
	path, err := filepath.EvalSymlinks(d.path("state.json"))
	d.check(err)
	key := sha256.Sum256([]byte("file:" + path))
	d.check(os.CopyFS(d.path("home/journal/"+hex.EncodeToString(key[:8])), os.DirFS(d.path("journal"))))

	d.command("history --state state.json").exits(0, `\n1 .* apply +undone`, `\n2 .* undo of 1 +verified`, `\n3 .* apply +verified +edit +on-call +INC-1`)
	d.command("apply every-op.patch --state state.json --live live.json --yes").exits(3, "applied already, by on-call")
	d.command("undo --state state.json --yes").exits(0, "Undid apply 3")
	d.holds("state.json", d.get("before.json"))
}
