//go:build unix

// Command measure runs a program and writes to descriptor 3 its wall time and
// CPU time in nanoseconds, its peak memory in bytes and its exit code.
//
// It is a program of its own, and a tiny one, because Linux starts a child's
// peak memory at its parent's, and the benchmark itself holds whole states.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	const report = 3
	syscall.CloseOnExec(report)
	child := exec.Command(os.Args[1], os.Args[2:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	err := child.Run()
	wall := time.Since(start)
	ended := child.ProcessState
	if ended == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	peak := ended.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Fprintf(os.NewFile(report, "report"), "%d %d %d %d\n", wall, ended.UserTime()+ended.SystemTime(), peak, ended.ExitCode())
}
