//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// On Windows a new file takes its access list from its folder.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
