package sources

import (
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// A LazyCursor keeps the promises of a source.Cursor on behalf of a Cursor: it opens at
// the first Next, closes at the end or on a failure, and then stays there. To
// close it after a panic is left to its owner, which spares each element a defer.
type LazyCursor[T any] struct {
	next   func() (T, bool, error) // nil unless open, or if items serves
	items  []T
	taken  int       // of items
	open   Opener[T] // nil once called, or closed
	cursor Cursor[T] // zero unless open
	scope  *cancel.Scope
	err    error
	// Paired is set if its elements are matched with those of another lazy cursor. An end that source.Until
	// may have caused is then an ErrStop, since it does not show that the other's have no match.
	Paired bool
}

// NewLazyCursor returns a lazy cursor of s that checks scope before each element.
func NewLazyCursor[T any](s Source[T], scope *cancel.Scope) *LazyCursor[T] {
	return &LazyCursor[T]{open: s.Open, scope: scope}
}

// Ready is Next for an element that is at hand. It is small enough to be inlined.
func (f *LazyCursor[T]) Ready() (v T, ok bool) {
	if f.taken >= len(f.items) {
		return v, false
	}
	f.taken++
	return f.items[f.taken-1], true
}

// Next returns the next element.
func (f *LazyCursor[T]) Next() (v T, ok bool, err error) {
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
func (f *LazyCursor[T]) end(err error) {
	f.err = errs.WithClose(errs.Failure(f.scope.CauseOf(err)), f.Close())
	if f.err == nil && f.Paired && f.scope.Ended() {
		f.err = errs.ErrStop
	}
}

func (f *LazyCursor[T]) start() {
	if f.scope == nil {
		f.scope = cancel.New()
	}
	open, scope := f.open, f.scope
	f.open = nil
	var cursor Cursor[T]
	err := scope.Check()
	if err == nil {
		cursor, err = open(scope)
	}
	if err != nil {
		f.end(err)
		return
	}
	switch f.cursor = cursor; {
	case scope.CanCancel():
		f.next = func() (v T, ok bool, err error) {
			if err := scope.Check(); err != nil {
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

// watch gives a scope to a lazy cursor that has none, and reports whether it did. Once a lazy cursor has been
// opened, its reader can only poll between elements.
func watch[T any](f *LazyCursor[T], scope *cancel.Scope) bool {
	unopened := f.open != nil && f.scope == nil
	if unopened {
		f.scope = scope
	}
	return unopened
}

// Close releases the cursor if it is open, and keeps it from being opened.
func (f *LazyCursor[T]) Close() error {
	cursor := f.cursor
	f.open, f.cursor, f.next, f.items = nil, Cursor[T]{}, nil, nil
	return cursor.Close()
}

// Blame lets the cursor add its position to err, while it is open.
func (f *LazyCursor[T]) Blame(err error) error { return f.cursor.blame(f.scope, err) }

// CursorOf returns f as the cursor of a source that wraps it.
func CursorOf[T any](f *LazyCursor[T]) Cursor[T] {
	return Cursor[T]{Next: f.Next, OnBlame: f.Blame, OnClose: f.Close}
}

// Pulled is the cursor that users get: a LazyCursor that closes itself after a panic.
type Pulled[T any] struct{ lazy LazyCursor[T] }

// Pull returns a cursor for a user, which calls open at its first Next.
func Pull[T any](open Opener[T]) *Pulled[T] { return &Pulled[T]{LazyCursor[T]{open: open}} }

// Next returns the next element.
func (p *Pulled[T]) Next() (v T, ok bool, err error) {
	defer func() {
		if !ok {
			_ = p.lazy.Close() // only a panic has left it open, and that outranks the error
		}
	}()
	return p.lazy.Next()
}

// Close releases the cursor. It is idempotent.
func (p *Pulled[T]) Close() error { return p.lazy.Close() }

// Blame adds the position of the last element to err.
func (p *Pulled[T]) Blame(err error) error { return p.lazy.Blame(err) }
