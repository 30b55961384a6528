package cancel

import (
	"context"
	"slices"

	"github.com/transduce/transduce/internal/engine/errs"
)

// Until returns a Signal under which input also ends when ctx does.
func (h *Signal) Until(ctx context.Context) *Signal {
	ending := h.derive()
	ending.ends = append(ending.ends, ctx)
	return ending
}

// CanEnd reports whether Ended is worth polling.
func (h *Signal) CanEnd() bool { return h != nil && len(h.ends) > 0 }

// Ended reports whether leaf sources must read no more.
func (h *Signal) Ended() bool {
	return h != nil && slices.ContainsFunc(h.ends, func(ctx context.Context) bool { return ctx.Err() != nil })
}

// OutcomeOfRead is CauseOf for the failure of a leaf source. A read that was interrupted because
// the input has Ended is a stop.
func (h *Signal) OutcomeOfRead(err error) error {
	if IsInterruption(err) && h.Ended() && h.Check() == nil {
		return errs.ErrStop
	}
	return h.CauseOf(err)
}

// DeliverBuffered notes that the leaf source which has ctx reads a stream, whose bytes nobody could read again. Once the input
// has Ended, the source goes on with what it has buffered, until a read of the stream fails with ctx's error.
func DeliverBuffered(ctx context.Context) {
	if c := runContextOf(ctx); c != nil {
		c.delivers.Store(true)
	}
}

// DeliversBuffered reports whether DeliverBuffered was called.
func DeliversBuffered(ctx context.Context) bool {
	c := runContextOf(ctx)
	return c != nil && c.delivers.Load()
}

// Err is ctx.Err for the work between the reads of a stream, so it is nil while a source delivers what it has buffered.
func Err(ctx context.Context) error {
	err := ctx.Err()
	if err != nil && DeliversBuffered(ctx) && Of(ctx).OutcomeOfRead(err) == errs.ErrStop {
		return nil
	}
	return err
}

// InExpansion returns the Signal for a source that one element expands into.
func (h *Signal) InExpansion() *Signal {
	if !h.CanEnd() {
		return h
	}
	inner := h.derive()
	inner.outerEnds = len(h.ends)
	return inner
}

// InMemory returns the Signal for a source that has all its elements at hand. In an expansion those
// are part of an element that has been read, so only an Until inside that expansion ends them.
func (h *Signal) InMemory() *Signal {
	if h == nil || h.outerEnds == 0 {
		return h
	}
	inner := h.derive()
	inner.ends, inner.outerEnds = inner.ends[h.outerEnds:], 0
	return inner
}
