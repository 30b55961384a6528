// Package cancel tells a run when to give up, and its sources when to stop reading.
package cancel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
)

// A Signal joins the contexts that a run is under. Those of the driver, of source.WithContext and of
// one part of a fold cancel it: a loop polls for that, with Quiet and then Check, and code that blocks
// waits on a Context. Those of source.Until only end its input, which leaf sources see by Ended.
//
// The nil Signal never fires.
type Signal struct {
	contexts []context.Context // that cancel, the outermost first
	watched  []context.Context // those of them that can end, with no two that end together
	ends     []context.Context // of Until, the outermost first
	// outerEnds is how many of the ends lie outside the expansion that is being read.
	outerEnds int
	// byPosition is set for the inputs of a zip.
	byPosition bool
	// alert is set if Check may give an error. It stays set under a user's
	// context, whose end nothing would tell us of in time for the next element.
	alert atomic.Bool
	notes *failureNotes // shared by all that one goroutine's failures pass through
	run   *runValues    // shared by the whole run
}

// New returns the Signal of a run that is under no context yet.
func New() *Signal {
	root := new(struct {
		Signal
		notes failureNotes
		run   runValues
	})
	root.Signal.notes, root.Signal.run = &root.notes, &root.run
	return &root.Signal
}

// Watch returns the Signal that follows ctx.
func Watch(ctx context.Context) *Signal { return New().With(ctx) }

func (h *Signal) derive() *Signal {
	if h == nil {
		return New()
	}
	derived := &Signal{
		contexts: slices.Clip(h.contexts), watched: slices.Clip(h.watched),
		ends: slices.Clip(h.ends), outerEnds: h.outerEnds, byPosition: h.byPosition, notes: h.notes, run: h.run,
	}
	derived.alert.Store(h.CanFire())
	return derived
}

func (h *Signal) add(ctx context.Context) {
	h.contexts = append(h.contexts, ctx)
	if ctx.Done() != nil && !EndsWith(h.watched, ctx) {
		h.watched = append(h.watched, ctx)
	}
}

// With returns a Signal that also fires when one of contexts ends.
func (h *Signal) With(contexts ...context.Context) *Signal {
	if len(contexts) == 0 {
		return h
	}
	joined := h.derive()
	for _, ctx := range contexts {
		joined.add(ctx)
	}
	joined.alert.Store(joined.CanFire())
	return joined
}

// Child returns the Signal for work on another goroutine. It fires when h does, and with
// errs.ErrAbandoned when abandon is called. It holds nothing that must be released.
func (h *Signal) Child() (child *Signal, abandon func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	child = h.derive()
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

// CanFire reports whether h is worth polling.
func (h *Signal) CanFire() bool { return h != nil && len(h.watched) > 0 }

// Quiet reports that Check would surely return nil. Unlike Check, it is small
// enough to be inlined, so loops ask it first.
func (h *Signal) Quiet() bool { return h == nil || !h.alert.Load() }

// Check returns the error of the first context that has ended, or errs.ErrAbandoned if that is
// its cause. Neither belongs to a line.
func (h *Signal) Check() error {
	if h.Quiet() {
		return nil
	}
	for _, ctx := range h.watched {
		if err := ctx.Err(); err != nil {
			if context.Cause(ctx) == errs.ErrAbandoned {
				err = errs.ErrAbandoned
			}
			return h.Unplaced(err)
		}
	}
	return nil
}

// CauseOf returns h's own error in place of a failure that only echoes it. A
// read that is interrupted reports a derived context's error, at some line.
func (h *Signal) CauseOf(err error) error {
	if h.Caused(err) {
		return h.Check()
	}
	return err
}

// Caused reports whether err is a cancellation, and h has fired.
func (h *Signal) Caused(err error) bool {
	return !h.Quiet() && IsInterruption(err) && h.Check() != nil
}

// IsInterruption reports whether err tells that a context has ended.
func IsInterruption(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Contexts returns those that cancel h, the outermost first. A run inside another takes them as its own, and so
// is cancelled at the same moment, where the end of a Context may come a little later.
func (h *Signal) Contexts() []context.Context { return slices.Clip(h.contexts) }
