package source

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
)

// A Cursor is one run of a [Source], pulled an element at a time. It is not for
// concurrent use.
type Cursor[T any] interface {
	// Next returns the next element. At the end, or with a failure, ok is
	// false; the cursor has then released everything, and gives the same again.
	Next() (v T, ok bool, err error)
	// Close releases the cursor without flushing any stage. It is idempotent.
	Close() error
}

// A BufferedCursor is a [Cursor] that makes its elements in batches. A run that pushes it takes those with no call of Next for each, which
// saves a few nanoseconds an element.
type BufferedCursor[T any] interface {
	// Buffered returns some of what Next would give next, which may be none. It has no effect.
	Buffered() []T
	// Discard passes over the first n of those, as Next would. It comes before any other call, and leaves that slice as it is.
	Discard(n int)
}

// A Blamer is a [Cursor] that knows where its last element came from. The cursors
// that [Source.Pull] returns are Blamers, so one that wraps them can pass the
// call on.
type Blamer interface {
	// Blame wraps err, a failure that the last element caused in a later stage or
	// reducer, with that element's position: usually in an [*Error]. It is not
	// called for a failure that has an *Error already, or that belongs to no
	// element. Only Close is called afterwards, except under [Checked], which asks
	// for the position of each element that it refuses, and reads on.
	Blame(err error) error
}

// adopt returns the cursor that a func passed to fn has opened, or its failure.
func adopt[T any](fn string, scope *cancel.Scope, c Cursor[T], err error) (sources.Cursor[T], error) {
	if err != nil {
		return sources.Cursor[T]{}, err
	}
	arg.Check(c != nil, fn, "open returned neither a cursor nor an error")
	cursor := sources.Adopt[T](scope, c)
	if blame := cursor.OnBlame; blame != nil {
		cursor.OnBlame = func(err error) error {
			if hasPosition(err) {
				return err
			}
			return blame(err)
		}
	}
	return cursor, nil
}

// next is the Next of a cursor with nothing to release.
type next[T any] = func() (T, bool, error)

// generate returns the source whose runs each call start for their Next.
func generate[T any](start func() next[T]) sources.Source[T] {
	return sources.Opened(sources.StopOnUntil(func(*cancel.Scope) (sources.Cursor[T], error) { return sources.Cursor[T]{Next: start()}, nil }))
}
