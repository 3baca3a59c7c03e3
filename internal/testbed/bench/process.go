//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A process is one run of a program, and the exit code that it must end with.
type process struct {
	dir    string
	args   []string
	stdout string // a file; by default the output is discarded
	exit   int
}

// A sample is what a run cost.
type sample struct {
	time time.Duration
	peak int64 // bytes
}

// then is the cost of two runs, one after the other.
func (s sample) then(next sample) sample { return sample{s.time + next.time, max(s.peak, next.peak)} }

func median(samples []sample) sample {
	middle := func(compare func(a, b sample) int) sample {
		return slices.SortedFunc(slices.Values(samples), compare)[len(samples)/2]
	}
	return sample{
		time: middle(func(a, b sample) int { return cmp.Compare(a.time, b.time) }).time,
		peak: middle(func(a, b sample) int { return cmp.Compare(a.peak, b.peak) }).peak,
	}
}

// environment inherits nothing, so no tool finds a login or checks for updates.
func (b *bench) environment(dir string) []string {
	return []string{
		"PATH=" + b.tools, "HOME=" + b.dir, "STATEMEND_HOME=" + filepath.Join(dir, scratch, "home"),
		"CHECKPOINT_DISABLE=1", "PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_BACKEND_URL=file://" + dir, "PULUMI_CONFIG_PASSPHRASE=bench",
	}
}

func (b *bench) measure(ctx context.Context, p process) (s sample, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout, fmt.Errorf("it took over %s", b.timeout))
	defer cancel()
	stdout, err := os.Create(cmp.Or(p.stdout, os.DevNull))
	if err != nil {
		return s, err
	}
	defer stdout.Close()
	report, err := os.Create(filepath.Join(b.dir, "report"))
	if err != nil {
		return s, err
	}
	defer report.Close()

	var stderr bytes.Buffer
	child := exec.CommandContext(ctx, filepath.Join(b.dir, "measure"), p.args...)
	child.Dir, child.Env, child.Stdout, child.Stderr, child.ExtraFiles = p.dir, b.environment(p.dir), stdout, &stderr, []*os.File{report}
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	child.Cancel = func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGKILL) }
	failed := func(cause error) error {
		return fmt.Errorf("%s in %s: %w\n%.2000s", strings.Join(p.args, " "), p.dir, cause, &stderr)
	}
	if err := child.Run(); err != nil {
		return s, failed(cmp.Or(context.Cause(ctx), err))
	}
	line, err := os.ReadFile(report.Name())
	if err != nil {
		return s, err
	}
	var cpu time.Duration
	var exit int
	if _, err := fmt.Sscan(string(line), &s.time, &cpu, &s.peak, &exit); err != nil {
		return s, failed(err)
	}
	if exit != p.exit {
		return s, failed(fmt.Errorf("exit code %d, want %d", exit, p.exit))
	}
	if b.byCPU {
		s.time = cpu
	}
	return s, nil
}
