package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Cursor is an open source. It is a struct of funcs, and not an interface,
// because a method of a generic type behind an interface costs two calls.
//
// It need not keep the promises of a source.Cursor. Its reader calls Close once,
// and nothing after that, and calls Next no more once that has given no element.
type Cursor[T any] struct {
	Next func() (v T, ok bool, err error)
	// Items, if set, is all that Next would give, for a LazyCursor to take with no call.
	Items []T
	// Buffered, if set, returns some of what Next would give next, with no effect. Discard passes over the first n of those as
	// Next would. Drain calls them after an element, which spares the others a call.
	Buffered func() []T
	Discard  func(n int)
	// OnBlame, if set, adds the position of the last element to a failure that
	// the element caused further on. Only Close is called afterwards, unless that is errs.ErrWhere.
	OnBlame func(err error) error
	// ReportBad, if set, makes Next return a BadRecord where it would skip one or fail.
	ReportBad func()
	// OnClose may be nil.
	OnClose func() error
	// HandlesUntil is set by an innermost source that may hold elements, and so looks for the end of the input itself.
	HandlesUntil bool
}

// blame lets c add its position to err, if that is a failure which belongs to a line.
func (c *Cursor[T]) blame(scope *cancel.Scope, err error) error {
	return blameWith(c.OnBlame, scope, err)
}

// blameWith is blame for the position that place adds. That may be nil.
func blameWith(place func(error) error, scope *cancel.Scope, err error) error {
	if place == nil || !errs.Failed(err) || scope.HasNoLine() {
		return err
	}
	placed := place(err)
	if scope.HasEarlierLine() {
		errs.MarkEarlier(placed, err)
	}
	return placed
}

// Close releases c.
func (c *Cursor[T]) Close() error {
	if c.OnClose == nil {
		return nil
	}
	return c.OnClose()
}

// Items returns a cursor over a slice.
func Items[T any](items []T) Cursor[T] {
	return Cursor[T]{Items: items, Next: func() (v T, ok bool, err error) {
		if ok = len(items) > 0; ok {
			v, items = items[0], items[1:]
		}
		return v, ok, nil
	}}
}

// UserCursor is source.Cursor, which this package cannot import.
type UserCursor[T any] interface {
	Next() (v T, ok bool, err error)
	Close() error
}

// Buffer is source.BufferedCursor.
type Buffer[T any] interface {
	Buffered() []T
	Discard(n int)
}

// Adopt returns a cursor that reads c for a run under scope.
func Adopt[T any](scope *cancel.Scope, c UserCursor[T]) Cursor[T] {
	// Without any(), Go 1.26 and 1.27 fail these assertions for a c that generic
	// code has converted from a source.Cursor.
	if own, ok := any(c).(*Pulled[T]); ok {
		cursor := CursorOf(&own.lazy)
		cursor.HandlesUntil = watch(&own.lazy, scope)
		return cursor
	}
	adopted := Cursor[T]{Next: c.Next, OnClose: c.Close}
	if buffer, ok := any(c).(Buffer[T]); ok {
		adopted.Buffered, adopted.Discard = buffer.Buffered, buffer.Discard
	}
	if blamer, ok := any(c).(interface{ Blame(error) error }); ok {
		adopted.OnBlame = func(err error) error {
			if placed := blamer.Blame(err); errs.Failed(placed) {
				return placed
			}
			return err
		}
	}
	return adopted
}

// Drain returns the Pusher that opens a cursor, steps with each of its elements
// and closes it.
//
//go:noinline
func Drain[T any](open Opener[T]) Pusher[T] {
	return func(scope *cancel.Scope, in stages.Consumer[T]) (err error) {
		c, err := open(scope)
		if err != nil {
			return scope.CauseOf(err)
		}
		defer errs.CloseInto(&err, c.Close)
		if in.Checker != nil {
			return drainChecked(&c, scope, in)
		}
		return drain(&c, scope, in)
	}
}

func drain[T any](c *Cursor[T], scope *cancel.Scope, in stages.Consumer[T]) error {
	for next, step := c.Next, in.Step; ; {
		v, ok, err := next()
		if !ok || err != nil {
			return scope.CauseOf(err)
		}
		if err = step(v); err == nil && c.Buffered != nil && scope.Quiet() {
			var n int
			n, err = stages.StepWhileQuiet(in, scope, c.Buffered())
			c.Discard(n)
		}
		if err != nil {
			return c.blame(scope, err)
		}
		if !scope.Quiet() {
			if err := scope.Check(); err != nil {
				return err
			}
		}
	}
}
