package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A leaf source is one that reads no other. Only leaves obey source.Until. All other sources pass
// the signal on, and so give what they hold once their inputs have ended.

// Leaf returns open, for a source that reads no more once the input has ended.
//
//go:noinline
func Leaf[T any](open Opener[T]) Opener[T] {
	return func(halt *cancel.Signal) (c Cursor[T], err error) {
		if !halt.CanEnd() {
			return open(halt)
		} else if halt.Ended() {
			return c, errs.ErrStop
		} else if c, err = open(halt); err != nil {
			return c, halt.OutcomeOfRead(err)
		}
		next, seesEnd := c.Next, c.SeesEnd
		c.Items, c.Next = nil, func() (v T, ok bool, err error) {
			if !seesEnd && halt.Ended() {
				return v, false, nil
			}
			v, ok, err = next()
			return v, ok, halt.OutcomeOfRead(err)
		}
		return c, nil
	}
}

// PushedLeaf is Leaf for a source with a loop of its own.
//
//go:noinline
func PushedLeaf[T any](push Pusher[T]) Pusher[T] {
	return func(halt *cancel.Signal, in stages.Inlet[T]) error {
		if !halt.CanEnd() {
			return push(halt, in)
		} else if halt.Ended() {
			return errs.ErrStop
		}
		var downstream error
		err := push(halt, stages.Inlet[T]{Step: func(v T) error {
			if downstream = in.Step(v); downstream == nil && halt.Ended() {
				return errs.ErrStop
			}
			return downstream
		}})
		if downstream != nil {
			return err
		}
		return halt.OutcomeOfRead(err)
	}
}
