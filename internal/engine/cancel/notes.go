package cancel

import (
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
)

// failureNotes tell a source how the failure on its way back relates to the line last read. They are kept
// beside the error, so that it stays as users compare it.
type failureNotes struct{ noLine, earlier atomic.Bool }

// MarkNoLine returns err. If that is a failure, it notes that it has nothing to do with the line last
// read, so that no source adds a position to it.
func (s *Scope) MarkNoLine(err error) error {
	if s != nil && errs.Failed(err) {
		s.notes.noLine.Store(true)
	}
	return err
}

// HasNoLine reports whether the failure must get no position.
func (s *Scope) HasNoLine() bool { return s != nil && s.notes.noLine.Load() }

// ClearNoLine takes back the note of MarkNoLine.
func (s *Scope) ClearNoLine() {
	if s.HasNoLine() {
		s.notes.noLine.Store(false)
	}
}

// MarkEarlierLine returns err. If that is a failure, it notes that an element which was held back has caused it.
// That came from the line last read or from an earlier one.
func (s *Scope) MarkEarlierLine(err error) error {
	if s != nil && errs.Failed(err) {
		s.notes.earlier.Store(true)
	}
	return err
}

// HasEarlierLine reports whether the failure may belong to an earlier line.
func (s *Scope) HasEarlierLine() bool { return s != nil && s.notes.earlier.Load() }

// Caught notes that the last failure went no further.
func (s *Scope) Caught() {
	if s.ClearNoLine(); s.HasEarlierLine() {
		s.notes.earlier.Store(false)
	}
}
