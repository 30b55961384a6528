package cancel

import (
	"context"
	"slices"

	"github.com/transduce/transduce/internal/engine/errs"
)

// Until returns a Scope under which input also ends when ctx does.
func (s *Scope) Until(ctx context.Context) *Scope {
	ending := s.derive()
	ending.ends = append(ending.ends, ctx)
	return ending
}

// CanEnd reports whether Ended is worth polling.
func (s *Scope) CanEnd() bool { return s != nil && len(s.ends) > 0 }

// Ended reports whether innermost sources must read no more.
func (s *Scope) Ended() bool {
	return s != nil && slices.ContainsFunc(s.ends, func(ctx context.Context) bool { return ctx.Err() != nil })
}

// OutcomeOfRead is CauseOf for the failure of an innermost source. A read that was interrupted because
// the input has Ended is a stop.
func (s *Scope) OutcomeOfRead(err error) error {
	if IsInterruption(err) && s.Ended() && s.Check() == nil {
		return errs.ErrStop
	}
	return s.CauseOf(err)
}

// DeliverBuffered notes that the innermost source which has ctx reads a stream, whose bytes nobody could read again. Once the input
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

// InExpansion returns the Scope for a source that one element expands into.
func (s *Scope) InExpansion() *Scope {
	if !s.CanEnd() {
		return s
	}
	inner := s.derive()
	inner.outerEnds = len(s.ends)
	return inner
}

// InMemory returns the Scope for a source that has all its elements at hand. In an expansion those
// are part of an element that has been read, so only an Until inside that expansion ends them.
func (s *Scope) InMemory() *Scope {
	if s == nil || s.outerEnds == 0 {
		return s
	}
	inner := s.derive()
	inner.ends, inner.outerEnds = inner.ends[s.outerEnds:], 0
	return inner
}
