package source

import "github.com/transduce/transduce/internal/run"

// A Cursor is one run of a [Source], pulled an element at a time. It is not for
// concurrent use.
type Cursor[T any] interface {
	// Next returns the next element. At the end, or with a failure, ok is
	// false; the cursor has then released everything, and gives the same again.
	Next() (v T, ok bool, err error)
	// Close releases the cursor without flushing any stage. It is idempotent.
	Close() error
}

// next is the Next of a cursor with nothing to release.
type next[T any] = func() (T, bool, error)

// generate returns the recipe whose runs each call start for their Next.
func generate[T any](start func() next[T]) recipe[T] {
	return recipe[T]{open: func() (run.Cursor[T], error) { return &run.Funcs[T]{OnNext: start()}, nil }}
}
