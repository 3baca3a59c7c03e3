package process

import (
	"cmp"
	"fmt"
	"time"
)

// A Lock is what an engine tells about another run's hold on a state. Any part may be missing.
type Lock struct {
	ID     string
	Holder string
	Since  time.Time
}

// Describe completes the sentence "the state is locked".
func (l Lock) Describe(now time.Time) string {
	text := "by " + cmp.Or(l.Holder, "another run")
	if !l.Since.IsZero() {
		text += fmt.Sprintf(" for %s, since %s", max(now.Sub(l.Since), 0).Round(time.Second), l.Since.UTC().Format(time.RFC3339))
	}
	if l.ID != "" {
		text += " (lock " + l.ID + ")"
	}
	return text + "; its operation may still be running, and statemend never breaks a lock: wait for it to end"
}
