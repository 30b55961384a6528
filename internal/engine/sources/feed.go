package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// A Feed keeps the promises of a source.Cursor on behalf of a Cursor: it opens at
// the first Next, closes at the end or on a failure, and then stays there. To
// close it after a panic is left to its owner, which spares each element a defer.
type Feed[T any] struct {
	next   func() (T, bool, error) // nil unless open, or if items serves
	items  []T
	taken  int       // of items
	open   Opener[T] // nil once called, or closed
	cursor Cursor[T] // zero unless open
	halt   *cancel.Signal
	err    error
	// Paired is set if its elements are matched with those of another feed. An end that source.Until
	// may have caused is then an ErrStop, since it does not show that the other's have no match.
	Paired bool
}

// NewFeed returns a feed of s that checks halt before each element.
func NewFeed[T any](s Source[T], halt *cancel.Signal) *Feed[T] {
	return &Feed[T]{open: s.Open, halt: halt}
}

// Ready is Next for an element that is at hand. It is small enough to be inlined.
func (f *Feed[T]) Ready() (v T, ok bool) {
	if f.taken >= len(f.items) {
		return v, false
	}
	f.taken++
	return f.items[f.taken-1], true
}

// Next returns the next element.
func (f *Feed[T]) Next() (v T, ok bool, err error) {
	switch {
	case f.next != nil:
		v, ok, err = f.next()
	case f.items != nil:
		v, ok = f.Ready()
	case f.open != nil:
		f.start()
		return f.Next()
	default:
		return v, false, f.err
	}
	if ok && err == nil {
		return v, true, nil
	}
	f.end(err)
	var zero T
	return zero, false, f.err
}

// end closes f, which has ended with err.
func (f *Feed[T]) end(err error) {
	f.err = errs.WithClose(errs.Failure(f.halt.CauseOf(err)), f.Close())
	if f.err == nil && f.Paired && f.halt.Ended() {
		f.err = errs.ErrStop
	}
}

func (f *Feed[T]) start() {
	if f.halt == nil {
		f.halt = cancel.New()
	}
	open, halt := f.open, f.halt
	f.open = nil
	var cursor Cursor[T]
	err := halt.Check()
	if err == nil {
		cursor, err = open(halt)
	}
	if err != nil {
		f.end(err)
		return
	}
	switch f.cursor = cursor; {
	case halt.CanFire():
		f.next = func() (v T, ok bool, err error) {
			if err := halt.Check(); err != nil {
				return v, false, err
			}
			return cursor.Next()
		}
	case cursor.Items != nil:
		f.items = cursor.Items
	default:
		f.next = cursor.Next
	}
}

// watch gives a halt to a feed that has none, and reports whether it did. Once a feed has been
// opened, its reader can only poll between elements.
func (f *Feed[T]) watch(halt *cancel.Signal) bool {
	unopened := f.open != nil && f.halt == nil
	if unopened {
		f.halt = halt
	}
	return unopened
}

// Close releases the cursor if it is open, and keeps it from being opened.
func (f *Feed[T]) Close() error {
	cursor := f.cursor
	f.open, f.cursor, f.next, f.items = nil, Cursor[T]{}, nil, nil
	return cursor.Close()
}

// Blame lets the cursor add its position to err, while it is open.
func (f *Feed[T]) Blame(err error) error { return f.cursor.blame(f.halt, err) }

// Cursor returns f as the cursor of a source that wraps it.
func (f *Feed[T]) Cursor() Cursor[T] {
	return Cursor[T]{Next: f.Next, OnBlame: f.Blame, OnClose: f.Close}
}

// Pulled is the cursor that users get: a Feed that closes itself after a panic.
type Pulled[T any] struct{ feed Feed[T] }

// Pull returns a cursor of s for a user.
func Pull[T any](s Source[T]) *Pulled[T] { return &Pulled[T]{Feed[T]{open: s.Open}} }

// Next returns the next element.
func (p *Pulled[T]) Next() (v T, ok bool, err error) {
	defer func() {
		if !ok {
			_ = p.feed.Close() // only a panic has left it open, and that outranks the error
		}
	}()
	return p.feed.Next()
}

// Close releases the cursor. It is idempotent.
func (p *Pulled[T]) Close() error { return p.feed.Close() }

// Blame adds the position of the last element to err.
func (p *Pulled[T]) Blame(err error) error { return p.feed.Blame(err) }
