//go:build unix

package blackbox

import (
	"bytes"
	"os"
	"syscall"
	"testing"
	"time"
)

// fakeTerraform keeps its state in stored.json, and pushes as push.sh says.
const fakeTerraform = `#!/bin/sh
PATH=/usr/bin:/bin
hang() { : >hanging; while [ -e hanging ]; do sleep 0.02; done; }
case "$1 $2" in
version*) echo '{"terraform_version": "1.15.5"}' ;;
"state pull") cat stored.json ;;
"state push") cat >pushed.json; . ./push.sh; : >ended ;;
*) exit 1 ;;
esac
`

const (
	store     = "cp pushed.json stored.json"
	applyLive = "apply fix.patch --yes --skip-rehearsal"
	undoLive  = "undo --yes --skip-rehearsal"
)

// withEngine is planned for a live stack whose engine pushes in the given way.
func (d *desk) withEngine(push string) (before, after []byte) {
	before, after = d.planned(0)
	syscall.ForkLock.RLock() // A child that another test forks now would keep the script busy.
	defer syscall.ForkLock.RUnlock()
	d.put("bin/terraform", []byte(fakeTerraform))
	d.check(os.Chmod(d.path("bin/terraform"), 0o755))
	d.put("main.tf", nil)
	d.put("stored.json", before)
	d.put("push.sh", []byte(push))
	return before, after
}

func TestAnEngineThatFails(t *testing.T) {
	t.Parallel()
	const other = `sed s/rg-demo/rg-else/ pushed.json >stored.json`
	for _, c := range []struct {
		name, push, says, status string
		code, undoCode           int
	}{
		{"dies before its write", "kill -9 $$", unwritten, "not-written", 1, 1},
		{"dies after its write", store + "; kill -9 $$", "read it back", "verified", 0, 0},
		{"finds a lock", "echo 'Error: Error acquiring the state lock'; echo 'Lock Info:'; exit 1", "locked", "not-written", 3, 1},
		{"stores something else", other, "reads back as something else", " written", 4, 0},
		{"stores nothing and says nothing", "true", "still reads back as it was", "not-written", 4, 1},
		{"dies, and another run writes", other + "; exit 1", "neither the old state nor the new", " written", 4, 3},
		{"dies during its write", "head -c 99 pushed.json >stored.json; kill -9 $$", "cannot be read.*backup", "prepared", 4, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t)
			d.withEngine(c.push)
			if p := d.command(applyLive).exits(c.code, c.says); c.code == 4 && matches(p.output(), unwritten) {
				t.Errorf("exit code 4, and\n%s", p.output())
			}
			d.command("history").exits(0, `\n1 .*`+c.status)
			d.put("push.sh", []byte(store))
			if p := d.command(undoLive).exits(c.undoCode); c.undoCode == 0 {
				d.command("diff journal:1").exits(0)
			} else if c.status == "prepared" {
				p.exits(1, "apply 1 has not been seen to end.*backup")
			}
		})
	}
}

func TestAnEnginesErrorDoesNotQuoteSecrets(t *testing.T) {
	d := newDesk(t)
	d.withEngine("echo 'Error: cannot reach https://me:" + secret("url") + "@h.example with AccountKey=" + secret("word") + "'; echo '" + secret("detail") + "'; exit 1")
	d.noSecretIn("apply", d.command(applyLive).exits(1, "cannot reach").output())
}

func TestAnEngineThatHangs(t *testing.T) {
	t.Parallel()
	for name, push := range map[string]string{"before": "hang; " + store, "after": store + "; hang"} {
		t.Run("killed "+name+" the write", func(t *testing.T) {
			d := newDesk(t)
			before, after := d.withEngine(push)
			d.command(applyLive).signalWhen(d.exists("hanging"), syscall.SIGKILL)
			if bytes.Equal(d.get("stored.json"), before) {
				d.command("list").exits(0, "this is the old state")
			}
			d.check(os.Remove(d.path("hanging")))
			for !d.exists("ended")() {
				time.Sleep(10 * time.Millisecond)
			}
			d.holds("stored.json", after)
			d.command("list").exits(0, "this is the new state")
			d.put("push.sh", []byte(store))
			d.command(undoLive).exits(0, "Undid apply 1")
		})
	}
	t.Run("Ctrl-C lets the write end", func(t *testing.T) {
		d := newDesk(t)
		_, after := d.withEngine("kill -INT $PPID; sleep 0.1; " + store)
		d.command(applyLive).exits(0, "read it back")
		d.holds("stored.json", after)
	})
}
