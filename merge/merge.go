// Package merge makes one source of several: side by side, by turns, in sorted
// order, or joined on a key.
//
// A merge pulls its inputs, so each must be a source.Source: stages go before
// it with source.Through, which refuses those that expand. A merge is itself a
// source, and closes every input on every exit. The inputs' failures keep their
// positions, but a failure after the merge has none.
package merge

import (
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/source"
)

// A Pair holds an element from either of two sources, or from both. A side
// that is absent has the zero value.
type Pair[A, B any] struct {
	Left              A
	Right             B
	HasLeft, HasRight bool
}

// An input is the run.Feed of a source of any type.
type input interface {
	run.Watcher
	Close() error
}

// newCursor returns one run of a merge.
func newCursor[T any](next func() (T, bool, error), inputs ...input) source.Cursor[T] {
	return &run.Funcs[T]{
		OnNext:  next,
		OnClose: func() error { return run.CloseAll(len(inputs), func(i int) error { return inputs[i].Close() }) },
		OnWatch: func(halt *run.Halt) {
			for _, in := range inputs {
				in.Watch(halt)
			}
		},
	}
}

// ofTwo returns the merge whose runs each call start for their Next.
func ofTwo[A, B, T any](fn string, a source.Source[A], b source.Source[B],
	start func(*run.Feed[A], *run.Feed[B]) func() (T, bool, error),
) source.Source[T] {
	arg.Check(a != nil && b != nil, fn, "nil source")
	return source.New(func() (source.Cursor[T], error) {
		left, right := run.FeedOf[A](a.Pull()), run.FeedOf[B](b.Pull())
		return newCursor(start(left, right), left, right), nil
	})
}

// ofMany is ofTwo for any number of sources of one type.
func ofMany[T any](fn string, srcs []source.Source[T], start func([]*run.Feed[T]) func() (T, bool, error)) source.Source[T] {
	arg.Check(!slices.Contains(srcs, nil), fn, "nil source")
	srcs = slices.Clone(srcs)
	return source.New(func() (source.Cursor[T], error) {
		feeds, inputs := make([]*run.Feed[T], len(srcs)), make([]input, len(srcs))
		for i, src := range srcs {
			feeds[i] = run.FeedOf[T](src.Pull())
			inputs[i] = feeds[i]
		}
		return newCursor(start(feeds), inputs...), nil
	})
}
