//go:build !unix

package file

import "os"

// Windows refuses to replace a file that is open, so an engine that holds it makes the rename fail.
func openLocked(path string) (*os.File, error) { return os.Open(path) }

func releaseForRename(file *os.File) error { return file.Close() }
