package source

import (
	"cmp"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// Catch returns src, with any failure to open, read or close it passed to handle. If handle returns nil,
// src ends there as if it had no more elements, and those that it has given still count. Otherwise
// handle's error ends the run. Inside [Files] or [Concat], this passes over one unreadable file. To skip
// a bad line and read on, use [OnError].
//
// Handle gets no panic, no failure of a later stage or reducer, and no cancellation: that is, no error
// for which [errors.Is] finds context.Canceled or context.DeadlineExceeded.
//
// xf.Fold can read it in parallel if it can read src in parallel. Handle is then called concurrently, and
// may be called for several parts that fail. Only its result for the first of those counts.
func Catch[T any](src Source[T], handle func(error) error) Source[T] {
	const fn = "source.Catch"
	arg.Func(handle != nil, fn)
	inner := unwrap(fn, src)
	out := inner
	out.Push = catchPush(inner.Push, handle, nil)
	out.Open = func(scope *cancel.Scope) (sources.Cursor[T], error) {
		cursor := sources.NewLazyCursor(inner, scope)
		c := sources.CursorOf(cursor)
		c.Next = func() (v T, ok bool, err error) {
			if v, ok, err = cursor.Next(); err != nil {
				err = catch(scope, err, handle)
			}
			return v, ok, err
		}
		c.OnClose = func() error { return errs.Failure(catch(scope, cursor.Close(), handle)) }
		return c, nil
	}
	if inner.Split != nil {
		// A stop in one part drops the later ones, which a serial run would not have read.
		inPart := func(push sources.Pusher[T]) sources.Pusher[T] { return catchPush(push, handle, rf.ErrStop) }
		split := sources.MapParts(inner, inPart)
		out.Split = func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			parts, err := split(req)
			if err != nil {
				parts = sources.OnePart(inPart(sources.Failing[T](err).Push))
			}
			return parts, nil
		}
	}
	return wrap(stages.Call(fn, inner.Name), out)
}

// catchPush returns push, which ends with instead once handle has accepted its failure.
func catchPush[T any](push sources.Pusher[T], handle func(error) error, instead error) sources.Pusher[T] {
	return func(scope *cancel.Scope, in stages.Consumer[T]) error {
		downstream := stages.NewGate(nil, in.Step)
		err := push(scope, downstream.Behind(in))
		if !errs.Failed(err) || errs.Failed(downstream.Err) {
			return err
		}
		return cmp.Or(catch(scope, err, handle), downstream.Err, instead)
	}
}

// catch returns what handle makes of the error that has ended a source.
func catch(scope *cancel.Scope, err error, handle func(error) error) error {
	if !errs.Failed(err) || cancel.IsInterruption(err) {
		return err
	}
	if cancelled := scope.Check(); cancelled != nil { // which may have caused err
		return cancelled
	}
	if err = handle(err); !errs.Failed(err) {
		scope.Caught()
	}
	return err
}
