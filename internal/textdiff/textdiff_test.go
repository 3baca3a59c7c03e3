package textdiff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestHunks(t *testing.T) {
	var got []string
	for _, hunk := range Hunks("a\nb\nc\nd\ne\nf\n", "a\nB\nc\nd\ne\nf\ng", 1) {
		got = append(got, hunk.Header())
		for _, line := range hunk.Lines {
			got = append(got, string(line.Sign)+line.Text)
		}
	}
	want := []string{"@@ -1,3 +1,3 @@", " a\n", "-b\n", "+B\n", " c\n", "@@ -6,1 +6,2 @@", " f\n", "+g"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBothTextsCanBeReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(lines int, line func(i int) string) string {
		var text strings.Builder
		for i := range lines {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	pairs := [][2]string{
		// More distinct lines than there are runes below the surrogates.
		{text(70_000, func(i int) string { return fmt.Sprint(i) }), text(70_000, func(i int) string { return fmt.Sprint(i + 3) })},
		// Every other line changes, which would take minutes to search.
		{text(100_000, func(i int) string { return fmt.Sprint(i, i%2) }), text(100_000, func(i int) string { return fmt.Sprint(i, i%2*2) })},
	}
	for range 50 {
		line := func(int) string { return fmt.Sprint(random.IntN(300)) }
		pairs = append(pairs, [2]string{text(random.IntN(700), line), text(random.IntN(700), line) + "end"})
	}
	for i, pair := range pairs {
		var before, after strings.Builder
		for _, line := range compare(pair[0], pair[1]) {
			if line.Sign != '+' {
				before.WriteString(line.Text)
			}
			if line.Sign != '-' {
				after.WriteString(line.Text)
			}
		}
		if before.String() != pair[0] || after.String() != pair[1] {
			t.Errorf("pair %d does not read back", i)
		}
	}
}
