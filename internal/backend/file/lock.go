package file

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/statemend/statemend/internal/backend/process"
	"github.com/statemend/statemend/internal/backend/pulumi"
	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/state"
)

// CheckUnlocked returns an error that wraps state.ErrLocked if an engine has locked the file.
func (f *File) CheckUnlocked(context.Context) error {
	if err := f.engineLock(); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}

func (f *File) checkRewritable() error {
	if info, err := os.Stat(f.name); f.name == input.Stdin || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file that can be rewritten; save the state, and pass that with --state", input.Label(f.name))
	}
	return nil
}

func (f *File) engineLock() error {
	// Terraform names its note after the path that it was given, which may be a link.
	for _, path := range []string{f.path, f.name} {
		note := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock.info")
		data, err := os.ReadFile(note)
		if err != nil {
			continue
		}
		var holder struct {
			ID, Who string
			Created time.Time
		}
		_ = json.Unmarshal(data, &holder) // A note that is half written still means a lock.
		lock := process.Lock{ID: holder.ID, Holder: holder.Who, Since: holder.Created}
		return fmt.Errorf("%w %s, or, if that run is dead, delete %s", state.ErrLocked, lock.Describe(time.Now()), note)
	}
	return pulumi.CheckpointUnlocked(f.path)
}

// hold opens the file under the lock that Terraform's local backend takes,
// which also keeps a second statemend out.
func (f *File) hold() (*os.File, error) {
	if err := f.checkRewritable(); err != nil {
		return nil, err
	}
	file, err := openLocked(f.path)
	if errors.Is(err, state.ErrLocked) {
		return nil, fmt.Errorf("%s: %w %s", f.name, err, process.Lock{}.Describe(time.Now()))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", f.name, err)
	}
	held, _ := file.Stat()
	if named, err := os.Stat(f.path); err != nil || !os.SameFile(held, named) {
		return nil, errors.Join(f.moved(), file.Close())
	}
	return file, nil
}
