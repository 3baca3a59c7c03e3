package process

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup keeps Ctrl-C from reaching the child.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// holdOpen has nothing to do: Windows does not end a process that prints to a broken pipe.
func holdOpen(*exec.Cmd, *os.File) {}

func interrupt(p *os.Process) error { return p.Kill() }

func killGroup(*os.Process) {}
