package reconcile

import (
	"errors"
	"fmt"

	"github.com/statemend/statemend/state"
)

// The errors that callers tell apart, besides state.ErrMoved and state.ErrLocked.
var (
	// ErrAzureMoved means that Azure no longer says what a patch relies on. Nothing was written.
	ErrAzureMoved = errors.New("the patch no longer agrees with Azure")
	// ErrApplied is the state.ErrMoved of a state that this very patch changed.
	ErrApplied = fmt.Errorf("%w: this patch has been applied already", state.ErrMoved)
	// ErrUnverified means that the state was, or may have been, written, and did not read back as it should.
	ErrUnverified = errors.New("the write could not be verified")
)
