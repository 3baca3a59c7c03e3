//go:build unix

package testbed

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/statemend/statemend/internal/armsim"
)

// Hold runs the engine into a fault that stalls it, and returns while it waits
// there with the state locked. With Hang, Azure never sees the request; with
// NeverFinish it has carried it out. Calling kill kills the engine as a crash
// would, and clears the simulator's faults.
func (w *Workdir) Hold(stall armsim.Fault, args ...string) (kill func()) {
	w.t.Helper()
	seen, path := len(w.ARM.Requests()), regexp.MustCompile("(?i)"+stall.Path)
	stalled := func(r armsim.Request) bool {
		return (stall.Method == "" || stall.Method == r.Method) && path.MatchString(r.Path) && (stall.Hang || r.Status != 0)
	}
	w.ARM.Inject(stall)

	var output strings.Builder
	cmd := w.Command(w.engine, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its providers die with it
	check(w.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	kill = sync.OnceFunc(func() {
		select {
		case <-ended:
		default:
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			<-ended
		}
		w.ARM.ClearFaults()
	})
	w.t.Cleanup(kill)

	for !slices.ContainsFunc(w.ARM.Requests()[seen:], stalled) {
		select {
		case <-ended:
			w.t.Fatalf("%v ended before it met the fault:\n%s", args, &output)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return kill
}

// Crash kills an update at a stalling fault (see [Workdir.Hold]) and removes
// its lock, which leaves a pending operation in the stack.
func (p *Pulumi) Crash(stall armsim.Fault) {
	p.t.Helper()
	p.Hold(stall, "up", "--yes", "--skip-preview")()
	p.Run("cancel", "--yes").WantSuccess(p.t)
}
