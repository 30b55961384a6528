package sources

import (
	"context"

	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/run"
)

// EndingWith returns s, ending with no error once ctx is done.
func EndingWith[T any](ctx context.Context, s Source[T]) Source[T] {
	if s.Until != nil {
		return s.Until(ctx)
	}
	// s is halted as by a cancellation, which then counts as its end.
	outcome := func(halt *halting.Signal, err error) error {
		if err != nil && errs.ForUser(err) == ctx.Err() {
			return halt.With(s.Contexts...).Check()
		}
		return err
	}
	out := Source[T]{Contexts: s.Contexts}
	out.Push = func(halt *halting.Signal, in run.Inlet[T]) error {
		if ctx.Err() != nil {
			return nil
		}
		gate := run.NewGate(nil, in.Step)
		err := s.Push(halt.With(ctx), run.Inlet[T]{Step: gate.Step})
		if gate.Err != nil {
			return err
		}
		return outcome(halt, err)
	}
	if s.Open != nil {
		out.Open = func(halt *halting.Signal) (Cursor[T], error) {
			feed := NewFeed(s, halt.With(ctx))
			c := feed.Cursor()
			c.Next = func() (T, bool, error) {
				v, ok, err := feed.Next()
				return v, ok, outcome(halt, err)
			}
			return c, nil
		}
	}
	return out
}
