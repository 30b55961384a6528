package drive

import (
	"cmp"
	"errors"
	"iter"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Pull pulls by pushing: it steps the stage, bound just as a driver binds
// it, until an element lands in its Output.
func Pull[A, B any](scope *cancel.Scope, upstream *sources.LazyCursor[A], stage stages.Stage[A, B]) sources.Cursor[B] {
	var (
		hooks  = stages.Hooks{Scope: scope}
		step   func(A) error
		output stages.Output[B]
		ended  bool // no more input is wanted or to be had
	)
	// Blame finds no position during a flush, because upstream is closed by then.
	blame := func(err error) error {
		if hooks.HoldsBack {
			if err == errs.ErrWhere { // for which the line last read would be wrong
				return err
			}
			err = scope.MarkEarlierLine(err)
		}
		return upstream.Blame(err)
	}
	c := sources.Cursor[B]{OnBlame: blame, OnClose: func() (err error) {
		defer errs.CloseInto(&err, hooks.Close)
		return upstream.Close()
	}}
	errs.CloseOnPanic(func() { step = stage.Bind(&hooks, stages.Filling(&output)).Step }, c.OnClose)
	c.Next = func() (b B, ok bool, err error) {
		for output.Full = false; !output.Full; {
			if ended {
				if err := upstream.Close(); errs.Failed(err) {
					return b, false, err
				}
				if flushed, err := hooks.FlushNext(); !flushed || err != nil {
					return b, false, err
				}
				continue
			}
			a, ok := upstream.Ready()
			if !ok {
				a, ok, err = upstream.Next()
			}
			if ok {
				err = step(a)
			}
			if !ok || err != nil {
				if errs.Failed(err) {
					return b, false, upstream.Blame(err)
				}
				ended = true
			}
		}
		return output.Value, true, nil
	}
	return c
}

// Suspend returns a cursor over push, which waits inside its step for each call.
func Suspend[T any](scope *cancel.Scope, push sources.Pusher[T]) sources.Cursor[T] {
	reply := errs.ErrStop // what the waiting step returns when stop is called
	var outcome error     // what the push returned, until that has been reported
	resume, stop := iter.Pull(func(yield func(T) bool) {
		outcome = push(scope, stages.Consumer[T]{Step: func(v T) error {
			if !yield(v) {
				return reply
			}
			return nil
		}})
	})
	finish := func() (err error) {
		stop()
		err, outcome = outcome, nil
		return errs.Failure(err)
	}
	return sources.Cursor[T]{
		OnClose: finish,
		Next: func() (T, bool, error) {
			v, ok := resume()
			if !ok {
				return v, false, finish()
			}
			return v, true, nil
		},
		// The failure goes back through the push, where a file source adds its position.
		OnBlame: func(err error) error {
			if errors.Is(err, errs.ErrWhere) { // which must not end the push
				return err
			}
			reply = err
			return cmp.Or(finish(), err)
		},
	}
}
