//go:build unix

package process

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func shell(t *testing.T) CLI {
	return CLI{Path: "/bin/sh", Dir: t.TempDir(), Env: Env{"PATH": os.Getenv("PATH")}}
}

func TestRunStopsAtItsLimit(t *testing.T) {
	ctx, cancel := Limit(t.Context(), 50*time.Millisecond)
	defer cancel()
	start := time.Now()
	_, err := shell(t).Run(ctx, nil, "-c", "sleep 30; true")
	if err == nil || !strings.Contains(err.Error(), "--program-timeout") || time.Since(start) > 20*time.Second {
		t.Errorf("after %s: %v", time.Since(start), err)
	}
}

func TestCommitFinishesWhenCancelled(t *testing.T) {
	cli := shell(t)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if err := cli.Commit(ctx, []byte("state"), "-c", "sleep 0.3; cat >stored"); err != nil {
		t.Fatal(err)
	}
	if stored, _ := os.ReadFile(filepath.Join(cli.Dir, "stored")); string(stored) != "state" {
		t.Errorf("stored %q", stored)
	}
	if err := cli.Commit(ctx, nil, "-c", "rm stored"); err == nil {
		t.Error("a write was started after the cancellation")
	}
}
