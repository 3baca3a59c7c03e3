package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/statemend/statemend/internal/input"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/reconcile"
)

// An app is one run's streams and shared flags.
type app struct {
	stdin    io.Reader
	stdout   *bufio.Writer
	stderr   io.Writer
	terminal terminal
	sharedFlags

	recording  func() (reconcile.Observer, error) // the --live files, once they are being read
	stdinTaken bool
	wrote      bool // a state was written, so no later trouble may be reported as exit 1
}

// A terminal says which streams a person is at.
type terminal struct{ in, out, err bool }

func detectTerminal() terminal {
	is := func(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
	return terminal{is(os.Stdin), is(os.Stdout), is(os.Stderr)}
}

func (a *app) wantsColour(isTerminal bool) bool {
	return a.colour == "always" || a.colour == "auto" && isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// printer prints results, to stdout.
func (a *app) printer() render.Printer {
	return render.Printer{W: a.stdout, Format: render.Format(a.format), Colour: a.wantsColour(a.terminal.out)}
}

// aside prints text for the operator to stderr, after the results so far.
func (a *app) aside() render.Printer {
	_ = a.stdout.Flush() // The error stays with the writer, for run to report.
	return render.Printer{W: a.stderr, Format: render.Text, Colour: a.wantsColour(a.terminal.err)}
}

// say reports progress.
func (a *app) say(format string, args ...any) {
	a.aside().Line(render.Dim, fmt.Sprintf(format, args...))
}

func (a *app) warn(format string, args ...any) {
	a.aside().Line(render.Yellow, "Warning: "+fmt.Sprintf(format, args...))
}

// read returns the bytes of an input file, or of standard input for "-".
func (a *app) read(name string) ([]byte, error) {
	if name == input.Stdin {
		if a.stdinTaken {
			return nil, errors.New("only one input can come from standard input; save the others to files")
		}
		a.stdinTaken = true
	}
	return input.Read(name, a.stdin)
}

// confirm asks on a terminal. Anywhere else, only --yes agrees.
func (a *app) confirm(ctx context.Context, yes bool, question string) error {
	if yes {
		return nil
	}
	if !a.terminal.in || a.stdinTaken {
		return errors.New("there is no terminal to ask on; review the diff, then pass --yes")
	}
	fmt.Fprintf(a.stderr, "%s Type yes to go ahead: ", a.aside().Paint(render.Bold, question))
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "yes" && answer != "y" {
			return errors.New("cancelled")
		}
		return nil
	}
}
