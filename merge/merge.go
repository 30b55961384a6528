// Package merge makes one source of several: side by side, by turns, in sorted
// order, or joined on a key.
//
// A merge pulls its inputs, so each must be a source.Source: stages go before it with source.Through, which
// refuses those that expand. A merge is itself a source, and closes every input on every exit. A failure in
// an input keeps its file and line, but a failure after the merge has no position.
//
// To join on a key, use [HashJoin] if one side fits in memory, [Join] if both are sorted, and otherwise
// spill.Join. Only HashJoin runs on all cores under xf.Fold. [AsOf] joins on a key and the nearest earlier
// time. In every join, a key that is or holds NULL matches nothing.
package merge

import (
	"context"
	"io"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/source"
)

// A Pair holds an element from either of two sources, or from both. A side
// that is absent has the zero value.
type Pair[A, B any] struct {
	Left              A
	Right             B
	HasLeft, HasRight bool
}

// merged returns the merge whose runs each call start, for their Next and for the
// cursors to close.
func merged[T any](name string, contexts []context.Context, start func(*cancel.Scope) (func() (T, bool, error), []io.Closer)) source.Source[T] {
	return public.Wrap(name, sources.Opened(func(scope *cancel.Scope) (sources.Cursor[T], error) {
		next, inputs := start(scope)
		return sources.Cursor[T]{Next: next, OnClose: func() error {
			return errs.CloseAll(len(inputs), func(i int) error { return inputs[i].Close() })
		}}, nil
	}, contexts...))
}

// ofTwo returns the merge whose runs each call start for their Next.
func ofTwo[A, B, T any](fn string, a source.Source[A], b source.Source[B],
	start func(*sources.LazyCursor[A], *sources.LazyCursor[B]) func() (T, bool, error),
) source.Source[T] {
	first, second := public.Unwrap(fn, a), public.Unwrap(fn, b)
	return merged(stages.Call(fn, first.Name, second.Name), sources.Intersect(first.Contexts, second.Contexts), func(scope *cancel.Scope) (func() (T, bool, error), []io.Closer) {
		left, right := sources.NewLazyCursor(first, scope), sources.NewLazyCursor(second, scope)
		left.Paired, right.Paired = true, true
		return start(left, right), []io.Closer{left, right}
	})
}

// ofMany is ofTwo for any number of sources of one type.
func ofMany[T any](fn string, srcs []source.Source[T], start func([]*sources.LazyCursor[T]) func() (T, bool, error)) source.Source[T] {
	shapes := make([]sources.Source[T], len(srcs))
	for i, src := range srcs {
		shapes[i] = public.Unwrap(fn, src)
	}
	return merged(stages.Call(fn, sources.Names(shapes)...), sources.SharedContexts(shapes...), func(scope *cancel.Scope) (func() (T, bool, error), []io.Closer) {
		cursors, inputs := make([]*sources.LazyCursor[T], len(shapes)), make([]io.Closer, len(shapes))
		for i, shape := range shapes {
			cursors[i] = sources.NewLazyCursor(shape, scope)
			inputs[i] = cursors[i]
		}
		return start(cursors), inputs
	})
}
