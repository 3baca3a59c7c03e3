package file

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// holds reports whether the rest of r is exactly what content writes.
func holds(r io.Reader, content writing) bool {
	if err := content(&comparer{r, make([]byte, 256<<10)}); err != nil {
		return false
	}
	n, _ := r.Read(make([]byte, 1))
	return n == 0
}

// A comparer fails the first write that differs from what its reader has next.
type comparer struct {
	reader io.Reader
	buffer []byte
}

func (c *comparer) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, len(c.buffer)) {
		if _, err := io.ReadFull(c.reader, c.buffer[:len(chunk)]); err != nil || !bytes.Equal(chunk, c.buffer[:len(chunk)]) {
			return 0, errors.New("the file differs")
		}
	}
	return len(p), nil
}
