package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"

	"github.com/klauspost/compress/s2"
)

// maxPacked bounds the memory that a stream takes before its length is known.
const maxPacked = 1 << 30

// readStream holds a stream packed until it ends. An endless one is then
// refused cheaply, and a large one is allocated once, at its size.
func readStream(r io.Reader) ([]byte, error) {
	var packed blocks
	packer := s2.NewWriter(&packed, s2.WriterConcurrency(1))
	size, err := io.Copy(packer, io.LimitReader(r, MaxBytes+1))
	if err == nil {
		err = packer.Close()
	}
	if err != nil {
		return nil, err
	}
	if size > MaxBytes {
		return nil, errTooLarge
	}
	data := make([]byte, size)
	_, err = io.ReadFull(s2.NewReader(&packed.Buffers), data)
	return data, err
}

// blocks is a buffer that grows without copying.
type blocks struct {
	net.Buffers
	size int
}

func (b *blocks) Write(p []byte) (int, error) {
	if b.size += len(p); b.size > maxPacked {
		return 0, errors.New("too large for a pipe; save it, and name the file")
	}
	b.Buffers = append(b.Buffers, bytes.Clone(p))
	return len(p), nil
}

// Interruptible returns a reader that stops waiting for r when ctx ends, so
// that Ctrl-C ends a command whose input never comes.
func Interruptible(ctx context.Context, r io.Reader) io.Reader { return &interruptible{ctx: ctx, r: r} }

type interruptible struct {
	ctx    context.Context
	r      io.Reader
	buffer [64 << 10]byte // an abandoned read must not write to the caller's
}

func (i *interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = i.r.Read(i.buffer[:min(len(p), len(i.buffer))])
		done <- err
	}()
	select {
	case <-i.ctx.Done():
		return 0, i.ctx.Err()
	case err := <-done:
		return copy(p, i.buffer[:n]), err
	}
}
