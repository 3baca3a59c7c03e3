package cmd

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// working announces a step that may take minutes. On a terminal, a clock
// runs below the announcement until done is called. Print nothing meanwhile.
func (a *app) working(format string, args ...any) (done func()) {
	a.say(format, args...)
	if !a.terminal.err || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	return showClock(a.stderr, 200*time.Millisecond)
}

func showClock(w io.Writer, interval time.Duration) (stop func()) {
	const spinner, clearLine = `|/-\`, "\r\x1b[K"
	stopped := make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() {
		start, ticks := time.Now(), time.Tick(interval)
		for frame := 0; ; frame++ {
			fmt.Fprintf(w, "%s%c %s", clearLine, spinner[frame%len(spinner)], time.Since(start).Truncate(time.Second))
			select {
			case <-ticks:
			case <-stopped:
				fmt.Fprint(w, clearLine)
				return
			}
		}
	})
	return func() {
		close(stopped)
		clock.Wait()
	}
}
