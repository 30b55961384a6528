package source

import (
	"cmp"
	"context"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// background is what a source needs to read another on a goroutine of its own.
type background[T any] struct {
	src     sources.Source[T]
	scope   *cancel.Scope
	ctx     context.Context // ends with the run
	reading *cancel.Scope
	// stopReading interrupts the reader, and makes its next read fail.
	stopReading func()
	// A failure that was only read ahead may be dropped, but one in closing src is always reported.
	closeErr error
	closing  pool.Outcome
}

// inBackground returns the source whose runs each call start, for their Next and for the func
// that waits until their goroutines have ended.
func inBackground[A, B any](fn string, from Source[A], start func(*background[A]) (next[B], func())) Source[B] {
	src := unwrap(fn, from)
	return wrap(stages.Call(fn, src.Name), sources.Opened(func(scope *cancel.Scope) (sources.Cursor[B], error) {
		b := &background[A]{src: src, scope: scope.With(src.Contexts...)}
		b.reading, b.stopReading = scope.Child()
		ctx, release := b.scope.Context()
		b.ctx = ctx
		next, wait := start(b)
		return sources.Cursor[B]{Next: next, OnClose: func() error {
			b.stopReading()
			release()
			wait()
			if err := cmp.Or(b.closing.Get(), b.closeErr); !errs.IsAbandoned(err) {
				return err
			}
			return nil
		}}, nil
	}, src.Contexts...))
}

// read yields the elements, and returns the failure that ends them. It closes the source on the
// same goroutine, since a suspended push must stay on goroutines that are not locked to a thread.
func (b *background[T]) read(yield func(T) bool) error {
	cursor := sources.NewLazyCursor(sources.Source[T]{Open: b.open}, b.reading)
	defer pool.Catch(cursor.Close, func(closing pool.Outcome) { b.closing = closing })
	for {
		if v, ok, err := cursor.Next(); !ok || !yield(v) {
			return err
		}
	}
}

// open opens the source, with the error of its Close kept in b.
func (b *background[T]) open(scope *cancel.Scope) (sources.Cursor[T], error) {
	inner, err := b.src.Open(scope)
	c := inner
	c.OnClose = func() error {
		b.closeErr = inner.Close()
		return nil
	}
	return c, err
}
