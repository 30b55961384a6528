// Package halting tells a run when to give up, and its sources when to stop reading.
package halting

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/internal/errs"
)

// A Signal tells a run when to give up. It joins the contexts that the run is
// under: the driver's, a source's, and that of one part of a fold. The nil Signal
// never fires.
//
// A loop polls it, with Quiet and then Check. Code that blocks waits on its
// Context.
type Signal struct {
	contexts []context.Context // all of them, the outermost first
	watched  []context.Context // those that can end, with no two that end together
	// alert is set if Check may give an error. It stays set under a user's
	// context, whose end nothing would tell us of in time for the next element.
	alert atomic.Bool
}

// With returns a Signal that also fires when one of contexts ends.
func (h *Signal) With(contexts ...context.Context) *Signal {
	for _, ctx := range contexts {
		h = h.join(ctx)
		h.alert.Store(len(h.watched) > 0)
	}
	return h
}

// Watch returns the Signal that follows ctx.
func Watch(ctx context.Context) *Signal { return (*Signal)(nil).With(ctx) }

// Child returns a Signal that fires when h does, or when fire is called. It holds
// nothing that must be released.
func (h *Signal) Child() (child *Signal, fire func()) {
	ctx, cancel := context.WithCancel(context.Background())
	child = h.join(ctx)
	child.alert.Store(h.CanFire())
	return child, func() {
		child.alert.Store(true) // first, so that whoever the context wakes gets an error from Check
		cancel()
	}
}

func (h *Signal) join(ctx context.Context) *Signal {
	joined := new(Signal)
	if h != nil {
		joined.contexts, joined.watched = slices.Clip(h.contexts), slices.Clip(h.watched)
	}
	joined.contexts = append(joined.contexts, ctx)
	if ctx.Done() != nil && !EndsWith(joined.watched, ctx) {
		joined.watched = append(joined.watched, ctx)
	}
	return joined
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

// Check returns the error of the first context that has ended, marked as
// belonging to no line.
func (h *Signal) Check() error {
	if h.Quiet() {
		return nil
	}
	for _, ctx := range h.watched {
		if err := ctx.Err(); err != nil {
			return errs.Unplaced(err)
		}
	}
	return nil
}

// CauseOf returns h's own error in place of a failure that only echoes it. A
// read that is interrupted reports a derived context's error, at some line.
func (h *Signal) CauseOf(err error) error {
	if !h.Quiet() && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		if cause := h.Check(); cause != nil {
			return cause
		}
	}
	return err
}

// Context returns a context that has the values of all of h's, and ends when h
// fires or end is called, which it must be.
func (h *Signal) Context() (ctx context.Context, end func()) {
	if h == nil {
		return context.WithCancel(context.Background())
	}
	return h.Bound(h.contexts[0])
}

// Bound is Context for a source with a context of its own, whose values and
// deadline come first.
func (h *Signal) Bound(own context.Context) (ctx context.Context, end func()) {
	if h == nil {
		return context.WithCancel(own)
	}
	ctx, cancel := context.WithCancel(withValues{own, h.contexts})
	var stops []func() bool
	for _, other := range h.watched {
		if other.Err() != nil {
			cancel() // AfterFunc would do so a little later
		} else if other.Done() != own.Done() {
			stops = append(stops, context.AfterFunc(other, cancel))
		}
	}
	return ctx, func() {
		for _, stop := range stops {
			stop()
		}
		cancel()
	}
}

// withValues is a context that falls back on the values of others.
type withValues struct {
	context.Context
	others []context.Context
}

func (c withValues) Value(key any) any {
	value := c.Context.Value(key)
	for i := 0; value == nil && i < len(c.others); i++ {
		value = c.others[i].Value(key)
	}
	return value
}
