//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup keeps signals meant for this process, such as Ctrl-C, from reaching the child.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// holdOpen gives the child the reading end of its own output pipe,
// so that printing cannot end it with SIGPIPE after this process has died.
func holdOpen(cmd *exec.Cmd, reader *os.File) { cmd.ExtraFiles = []*os.File{reader} }

func interrupt(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGINT) }

// killGroup ends the plugins that a stopped engine left behind.
func killGroup(p *os.Process) {
	if p != nil {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	}
}
