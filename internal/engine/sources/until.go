package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// An innermost source is one that reads no other. Only those obey source.Until. All other sources pass
// the scope on, and so give what they hold once their inputs have ended.

// StopOnUntil returns open, for a source that reads no more once the input has ended.
//
//go:noinline
func StopOnUntil[T any](open Opener[T]) Opener[T] {
	return func(scope *cancel.Scope) (c Cursor[T], err error) {
		if !scope.CanEnd() {
			return open(scope)
		} else if scope.Ended() {
			return c, errs.ErrStop
		} else if c, err = open(scope); err != nil {
			return c, scope.OutcomeOfRead(err)
		}
		next, handlesUntil := c.Next, c.HandlesUntil
		c.Items, c.Buffered, c.Next = nil, nil, func() (v T, ok bool, err error) {
			if !handlesUntil && scope.Ended() {
				return v, false, nil
			}
			v, ok, err = next()
			return v, ok, scope.OutcomeOfRead(err)
		}
		return c, nil
	}
}

// StopPushOnUntil is StopOnUntil for a source with a loop of its own.
//
//go:noinline
func StopPushOnUntil[T any](push Pusher[T]) Pusher[T] {
	return func(scope *cancel.Scope, in stages.Consumer[T]) error {
		if !scope.CanEnd() {
			return push(scope, in)
		} else if scope.Ended() {
			return errs.ErrStop
		}
		var downstream error
		err := push(scope, stages.Consumer[T]{Step: func(v T) error {
			if downstream = in.Step(v); downstream == nil && scope.Ended() {
				return errs.ErrStop
			}
			return downstream
		}})
		if downstream != nil {
			return err
		}
		return scope.OutcomeOfRead(err)
	}
}
