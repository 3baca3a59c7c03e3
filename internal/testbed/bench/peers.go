//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing/fstest"
)

// A peer is another tool's command that removes the first cluster.
type peer struct {
	name string
	args []string
	// file is where in scratch the result ends up. Unless the peer prints it, the state starts there too.
	file   string
	prints bool
	// beside are the other files that the tool needs in scratch.
	beside fstest.MapFS
	// load gives the state the form in which the tool stores it, and returns that file.
	load func(ctx context.Context, b *bench, dir string) (string, error)
}

const (
	jqName           = "jq"
	pulumiCheckpoint = ".pulumi/stacks/aks/dev.json"
)

func (e engine) peers() []peer {
	return []peer{e.command, {name: jqName, args: slices.Concat([]string{"jq"}, e.jq, []string{"../" + originalFile}), file: "out.json", prints: true}}
}

// loadPulumi imports the export into a file backend, and keeps the engine's own checkpoint.
func loadPulumi(ctx context.Context, b *bench, dir string) (string, error) {
	work, checkpoint := filepath.Join(dir, scratch), filepath.Join(dir, "checkpoint.json")
	return checkpoint, unlessThere(checkpoint, func() error {
		for _, args := range [][]string{{"init"}, {"import", "--file", "../" + originalFile}} {
			if _, err := b.measure(ctx, process{dir: work, args: append([]string{"pulumi", "stack", "--stack", "dev"}, args...)}); err != nil {
				return err
			}
		}
		return os.Rename(filepath.Join(work, pulumiCheckpoint), checkpoint)
	})
}

// runPeer measures a peer on a fresh copy of the state.
func (b *bench) runPeer(ctx context.Context, p peer, dir string) (s sample, err error) {
	work, stored := filepath.Join(dir, scratch), filepath.Join(dir, originalFile)
	if err := errors.Join(emptyScratch(dir), os.CopyFS(work, p.beside)); err != nil {
		return s, err
	}
	if p.load != nil {
		if stored, err = p.load(ctx, b, dir); err != nil {
			return s, err
		}
	}
	run := process{dir: work, args: p.args}
	if p.prints {
		run.stdout = filepath.Join(work, p.file)
	} else if err := copyFile(stored, filepath.Join(work, p.file)); err != nil {
		return s, err
	}
	if s, err = b.measure(ctx, run); err != nil {
		return s, err
	}
	return s, checkPeer(p, dir)
}

// checkPeer demands that the peer's last run left the resources that statemend leaves.
func checkPeer(p peer, dir string) error {
	theirs, err := readState(filepath.Join(dir, scratch, p.file))
	if err != nil {
		return err
	}
	ours, err := readState(filepath.Join(dir, repairedFile))
	if err != nil {
		return err
	}
	if onlyTheirs, onlyOurs := missingFrom(theirs, ours), missingFrom(ours, theirs); len(onlyTheirs)+len(onlyOurs) > 0 {
		return fmt.Errorf("the comparison is not fair: only %s removed %d of the resources, and only statemend %d", p.name, len(onlyTheirs), len(onlyOurs))
	}
	return nil
}
