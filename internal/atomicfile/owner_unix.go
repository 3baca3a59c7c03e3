//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(file *os.File, old fs.FileInfo) error {
	current, err := file.Stat()
	if err != nil {
		return err
	}
	was, wasKnown := old.Sys().(*syscall.Stat_t)
	is, isKnown := current.Sys().(*syscall.Stat_t)
	if !wasKnown || !isKnown || was.Uid == is.Uid && was.Gid == is.Gid {
		return nil
	}
	return file.Chown(int(was.Uid), int(was.Gid))
}
