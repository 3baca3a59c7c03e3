package program

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Overlay applies a unified diff to the files in dir, in memory. It returns
// their new contents by slash-separated path. Its errors quote no line of either.
func Overlay(dir string, diff []byte) (map[string][]byte, error) {
	files, _, err := gitdiff.Parse(bytes.NewReader(diff))
	if err != nil || len(files) == 0 {
		return nil, errors.New("it is not a unified diff; make it again with `statemend plan --program-diff FILE`")
	}
	// The parser takes a/ and b/ off the names only in git's own format.
	isGitFormat := bytes.HasPrefix(diff, []byte("diff --git ")) || bytes.Contains(diff, []byte("\ndiff --git "))
	overlay := map[string][]byte{}
	for _, file := range files {
		name := file.NewName
		if _, rest, ok := strings.Cut(name, "/"); ok && !isGitFormat {
			name = rest
		}
		if file.IsDelete || file.IsRename || file.IsCopy || file.IsBinary {
			return nil, fmt.Errorf("it deletes, renames or copies %q, or treats it as binary; only changes of text can be rehearsed", file.OldName)
		}
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("it changes %q, which lies outside %s", name, dir)
		}
		source, seen := overlay[name]
		if !seen && !file.IsNew {
			if source, err = os.ReadFile(filepath.Join(dir, name)); err != nil {
				return nil, fmt.Errorf("it changes a file that cannot be read: %w", err)
			}
		}
		var result bytes.Buffer
		if gitdiff.Apply(&result, bytes.NewReader(source), file) != nil {
			return nil, fmt.Errorf("it does not fit %s, which has changed since or has it already; leave it out, or make it again with `statemend plan --program-diff FILE`", name)
		}
		overlay[name] = result.Bytes()
	}
	return overlay, nil
}
