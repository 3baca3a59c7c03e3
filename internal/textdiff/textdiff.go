// Package textdiff compares texts line by line.
package textdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A Line is one line of a comparison. Text keeps its line ending, if it has one.
type Line struct {
	Sign byte // ' ', '-' or '+'
	Text string
}

// A Hunk is a run of changed lines with their context. Lines count from one.
type Hunk struct {
	OldStart, NewStart int
	Lines              []Line
}

// Header is the hunk's line in a unified diff.
func (h Hunk) Header() string {
	span := func(start int, without byte) string {
		count := 0
		for _, line := range h.Lines {
			if line.Sign != without {
				count++
			}
		}
		if count == 0 {
			start--
		}
		return fmt.Sprintf("%d,%d", start, count)
	}
	return fmt.Sprintf("@@ -%s +%s @@", span(h.OldStart, '+'), span(h.NewStart, '-'))
}

// Hunks returns the changes from before to after, with context lines around each.
func Hunks(before, after string, context int) []Hunk {
	lines := compare(before, after)
	shown := make([]bool, len(lines))
	for i, line := range lines {
		for near := max(i-context, 0); line.Sign != ' ' && near <= min(i+context, len(lines)-1); near++ {
			shown[near] = true
		}
	}
	return Select(lines, shown)
}

// Select groups the lines of a whole comparison for which shown holds into hunks.
func Select(lines []Line, shown []bool) []Hunk {
	var hunks []Hunk
	oldNumber, newNumber := 1, 1
	for i, line := range lines {
		if shown[i] {
			if i == 0 || !shown[i-1] {
				hunks = append(hunks, Hunk{OldStart: oldNumber, NewStart: newNumber})
			}
			hunks[len(hunks)-1].Lines = append(hunks[len(hunks)-1].Lines, line)
		}
		if line.Sign != '+' {
			oldNumber++
		}
		if line.Sign != '-' {
			newNumber++
		}
	}
	return hunks
}

func compare(before, after string) []Line {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	oldAt, nowAt := candidates(old, now), candidates(now, old)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A deadline would make the result depend on the machine.
	left, right, _ := differ.DiffLinesToRunes(join(old, oldAt), join(now, nowAt))

	var lines []Line
	var i, j int
	changedUpTo := func(oldEnd, nowEnd int) {
		for ; i < oldEnd; i++ {
			lines = append(lines, Line{'-', old[i]})
		}
		for ; j < nowEnd; j++ {
			lines = append(lines, Line{'+', now[j]})
		}
	}
	for _, diff := range differ.DiffMainRunes(left, right, false) {
		for range diff.Text {
			if diff.Type == diffmatchpatch.DiffEqual {
				changedUpTo(oldAt[0], nowAt[0])
				lines, i, j = append(lines, Line{' ', old[i]}), i+1, j+1
			}
			if diff.Type != diffmatchpatch.DiffInsert {
				oldAt = oldAt[1:]
			}
			if diff.Type != diffmatchpatch.DiffDelete {
				nowAt = nowAt[1:]
			}
		}
	}
	changedUpTo(len(old), len(now))
	return lines
}

// candidates are the indexes of the lines to search. The search takes the
// square of the changes, so in a long text it is spared those that cannot
// match. In a short one they stay, and make for hunks that read better.
func candidates(lines, others []string) []int {
	const short = 500
	isShared := make(map[string]bool, len(others))
	for _, line := range others {
		isShared[line] = true
	}
	var indexes []int
	for i, line := range lines {
		if len(lines) <= short || isShared[line] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func join(lines []string, indexes []int) string {
	var text strings.Builder
	for _, i := range indexes {
		text.WriteString(lines[i])
	}
	return text.String()
}
