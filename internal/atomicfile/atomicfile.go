// Package atomicfile replaces files so that a crash leaves the old one or the new one, whole.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, mode fs.FileMode, content []byte) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write has fill write a file beside path, syncs it and renames it into place.
// An existing file keeps its mode and owner, and a symlink keeps pointing at
// it; a new file gets mode. A device or a pipe is written directly.
func Write(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case err == nil && !old.Mode().IsRegular():
		return writeDirectly(path, fill)
	case err == nil:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		mode = old.Mode()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), temporaryPrefix(path)+"*")
	if err != nil {
		return fmt.Errorf("no file can be created in %s: %w", filepath.Dir(path), cause(err))
	}
	if err = complete(temporary, old, mode, fill); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(cause(err), os.Remove(temporary.Name()))
	}
	SyncDir(filepath.Dir(path))
	return nil
}

func complete(file *os.File, old fs.FileInfo, mode fs.FileMode, fill func(io.Writer) error) (err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := fill(file); err != nil {
		return err
	}
	if old != nil {
		if err := keepOwner(file, old); err != nil {
			return errors.New("the file's owner cannot be kept; run as that owner")
		}
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	return file.Sync()
}

func writeDirectly(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cause(err)
	}
	return errors.Join(fill(file), file.Close())
}

// Sweep removes what a killed Write left beside path. No other Write of path may be running.
func Sweep(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	prefix := temporaryPrefix(path)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), name)) // It is only litter.
		}
	}
}

func temporaryPrefix(path string) string { return "." + filepath.Base(path) + ".statemend-" }

// SyncDir makes a directory's entries durable, where the system can.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// cause strips the name of a temporary file from an error.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
