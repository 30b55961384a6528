package cancel

import (
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
)

// failureNotes tell a source how the failure on its way back relates to the line last read. They are kept
// beside the error, so that it stays as users compare it.
type failureNotes struct{ unplaced, earlier atomic.Bool }

// Unplaced returns err. If that is a failure, it notes that it has nothing to do with the line last
// read, so that no source adds a position to it.
func (h *Signal) Unplaced(err error) error {
	if h != nil && errs.Failed(err) {
		h.notes.unplaced.Store(true)
	}
	return err
}

// IsUnplaced reports whether the failure must get no position.
func (h *Signal) IsUnplaced() bool { return h != nil && h.notes.unplaced.Load() }

// ClearUnplaced takes back the note of Unplaced.
func (h *Signal) ClearUnplaced() {
	if h.IsUnplaced() {
		h.notes.unplaced.Store(false)
	}
}

// Earlier returns err. If that is a failure, it notes that an element which was held back has caused it.
// That came from the line last read or from an earlier one.
func (h *Signal) Earlier(err error) error {
	if h != nil && errs.Failed(err) {
		h.notes.earlier.Store(true)
	}
	return err
}

// IsEarlier reports whether the failure may belong to an earlier line.
func (h *Signal) IsEarlier() bool { return h != nil && h.notes.earlier.Load() }

// Caught notes that the last failure went no further.
func (h *Signal) Caught() {
	if h.ClearUnplaced(); h.IsEarlier() {
		h.notes.earlier.Store(false)
	}
}
