package source

import (
	"context"
	"sync"

	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/sources"
)

// background is what a source needs to read another on a goroutine of its own.
type background[T any] struct {
	halt *halting.Signal
	ctx  context.Context  // ends with the run
	feed *sources.Feed[T] // is the reader's
	// stopReading interrupts the reader, and makes its next read fail.
	stopReading func()
	crew        sync.WaitGroup
	closed      ending // how the feed's Close has ended
}

// An ending is how some work on another goroutine has ended, if it has.
type ending struct {
	ended bool
	err   error
	crash *pool.Crash
}

// outcome returns the error of e, or repeats its crash on the calling goroutine.
func (e ending) outcome() error {
	e.crash.Raise()
	return e.err
}

// inBackground returns the source whose runs each call start for their Next.
func inBackground[A, B any](src sources.Source[A], start func(*background[A]) func() (B, bool, error)) sources.Source[B] {
	out := sources.Opened(func(halt *halting.Signal) (sources.Cursor[B], error) {
		b := &background[A]{halt: halt.With(src.Contexts...)}
		reading, stopReading := halt.Child()
		ctx, end := b.halt.Context()
		b.ctx, b.feed, b.stopReading = ctx, sources.NewFeed(b.closingApart(src), reading), stopReading
		return sources.Cursor[B]{Next: start(b), OnClose: func() error {
			stopReading()
			end()
			b.crew.Wait()
			return b.closed.outcome()
		}}, nil
	})
	out.Contexts = src.Contexts
	return out
}

// closingApart returns src with the error of its Close kept in b. A failure that was only read ahead
// may be dropped, but that one must always be reported.
func (b *background[T]) closingApart(src sources.Source[T]) sources.Source[T] {
	return sources.Source[T]{Open: func(halt *halting.Signal) (sources.Cursor[T], error) {
		inner, err := src.Open(halt)
		c := inner
		c.OnClose = func() error {
			b.closed.err = inner.Close()
			return nil
		}
		return c, err
	}}
}

// read calls loop on a new goroutine, and then finish with how that ended. It closes the feed there too,
// since a suspended push must stay on goroutines that are not locked to a thread.
func (b *background[T]) read(loop func() error, finish func(ending)) {
	b.crew.Go(func() {
		var err error
		defer pool.Capture(func() { _ = b.feed.Close() }, func(crash *pool.Crash) { b.closed.crash = crash })
		pool.Capture(func() { err = loop() }, func(crash *pool.Crash) { finish(ending{true, err, crash}) })
	})
}
