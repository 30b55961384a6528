// Package cancel tells a run when to give up, and its sources when to stop reading.
package cancel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
)

// A Scope joins the contexts that a run is under. Those of the driver, of source.WithContext and of
// one part of a fold cancel it: a loop polls for that, with Quiet and then Check, and code that blocks
// waits on a Context. Those of source.Until only end its input, which innermost sources see by Ended.
//
// The nil Scope is never cancelled.
type Scope struct {
	contexts []context.Context // that cancel, the outermost first
	watched  []context.Context // those of them that can end, with no two that end together
	ends     []context.Context // of Until, the outermost first
	// outerEnds is how many of the ends lie outside the expansion that is being read.
	outerEnds int
	// pairing is set for the inputs of a zip.
	pairing *Pairing
	// alert is set if Check may give an error. It stays set under a user's
	// context, whose end nothing would tell us of in time for the next element.
	alert atomic.Bool
	notes *failureNotes // shared by all that one goroutine's failures pass through
	run   *runValues    // shared by the whole run
}

// New returns the Scope of a run that is under no context yet.
func New() *Scope {
	root := new(struct {
		Scope
		notes failureNotes
		run   runValues
	})
	root.Scope.notes, root.Scope.run = &root.notes, &root.run
	return &root.Scope
}

// Watch returns the Scope that follows ctx.
func Watch(ctx context.Context) *Scope { return New().With(ctx) }

func (s *Scope) derive() *Scope {
	if s == nil {
		return New()
	}
	derived := &Scope{
		contexts: slices.Clip(s.contexts), watched: slices.Clip(s.watched),
		ends: slices.Clip(s.ends), outerEnds: s.outerEnds, pairing: s.pairing, notes: s.notes, run: s.run,
	}
	derived.alert.Store(s.CanCancel())
	return derived
}

func (s *Scope) add(ctx context.Context) {
	s.contexts = append(s.contexts, ctx)
	if ctx.Done() != nil && !EndsWith(s.watched, ctx) {
		s.watched = append(s.watched, ctx)
	}
}

// With returns a Scope that is also cancelled when one of contexts ends.
func (s *Scope) With(contexts ...context.Context) *Scope {
	if len(contexts) == 0 {
		return s
	}
	joined := s.derive()
	for _, ctx := range contexts {
		joined.add(ctx)
	}
	joined.alert.Store(joined.CanCancel())
	return joined
}

// Child returns the Scope for work on another goroutine. It is cancelled when s is, and with
// errs.ErrAbandoned when abandon is called. It holds nothing that must be released.
func (s *Scope) Child() (child *Scope, abandon func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	child = s.derive()
	child.add(ctx)
	child.notes = new(failureNotes)
	return child, func() {
		child.alert.Store(true) // first, so that whoever the context wakes gets an error from Check
		cancel(errs.ErrAbandoned)
	}
}

// EndsWith reports whether one of contexts has the Done channel of ctx. The
// contexts themselves may be of types that cannot be compared.
func EndsWith(contexts []context.Context, ctx context.Context) bool {
	return slices.ContainsFunc(contexts, func(other context.Context) bool { return other.Done() == ctx.Done() })
}

// CanCancel reports whether s is worth polling.
func (s *Scope) CanCancel() bool { return s != nil && len(s.watched) > 0 }

// Quiet reports that Check would surely return nil. Unlike Check, it is small
// enough to be inlined, so loops ask it first.
func (s *Scope) Quiet() bool { return s == nil || !s.alert.Load() }

// Check returns the error of the first context that has ended, or errs.ErrAbandoned if that is
// its cause. Neither belongs to a line.
func (s *Scope) Check() error {
	if s.Quiet() {
		return nil
	}
	for _, ctx := range s.watched {
		if err := ctx.Err(); err != nil {
			if context.Cause(ctx) == errs.ErrAbandoned {
				err = errs.ErrAbandoned
			}
			return s.MarkNoLine(err)
		}
	}
	return nil
}

// CauseOf returns s's own error in place of a failure that only echoes it. A
// read that is interrupted reports a derived context's error, at some line.
func (s *Scope) CauseOf(err error) error {
	if s.Caused(err) {
		return s.Check()
	}
	return err
}

// Caused reports whether err is a cancellation, and s has been cancelled.
func (s *Scope) Caused(err error) bool {
	return !s.Quiet() && IsInterruption(err) && s.Check() != nil
}

// IsInterruption reports whether err tells that a context has ended.
func IsInterruption(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Contexts returns those that cancel s, the outermost first. A run inside another takes them as its own, and so
// is cancelled at the same moment, where the end of a Context may come a little later.
func (s *Scope) Contexts() []context.Context { return slices.Clip(s.contexts) }
