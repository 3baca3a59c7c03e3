//go:build unix

package file

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/statemend/statemend/state"
)

func openLocked(path string) (*os.File, error) {
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) {
		// A read-only file can still be replaced, and a shared lock still keeps Terraform out.
		lock.Type = syscall.F_RDLCK
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	if !take(file, lock) {
		_ = file.Close()
		return nil, state.ErrLocked
	}
	return file, nil
}

func take(file *os.File, lock syscall.Flock_t) bool {
	// Any other error means a file system without locks, where Terraform has none either.
	if err := syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &lock); errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return false
	}
	// A shared lock does not keep a second statemend out, so look for one.
	rival := syscall.Flock_t{Type: syscall.F_WRLCK}
	return syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &rival) != nil || rival.Type == syscall.F_UNLCK
}

func releaseForRename(*os.File) error { return nil }
