//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/statemend/statemend/internal/atomicfile"
	"github.com/statemend/statemend/state"
)

func unlessThere(path string, create func() error) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return create()
}

func emptyScratch(dir string) error {
	path := filepath.Join(dir, scratch)
	return errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o700))
}

// copyFile syncs the copy, so that the run that follows does not pay for writing it.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(to, 0o600, func(file io.Writer) error {
		_, err := io.Copy(file, source)
		return err
	})
}

func readState(path string) (*state.Document, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return state.Parse(path, data)
}
