package source

import (
	"context"
	"sync"

	"github.com/transduce/transduce/internal/run"
)

// background is what a source needs to read another on a goroutine of its own.
type background[T any] struct {
	halt *run.Halt
	ctx  context.Context // ends with the run
	feed *run.Feed[T]    // is the reader's
	// stopReading interrupts the reader, and makes its next read fail.
	stopReading func()
	crew        sync.WaitGroup
	closed      ending // how the feed's Close has ended
}

// An ending is how some work on another goroutine has ended, if it has.
type ending struct {
	ended bool
	err   error
	crash *run.Crash
}

// outcome returns the error of e, or repeats its crash on the calling goroutine.
func (e ending) outcome() error {
	e.crash.Raise()
	return e.err
}

// inBackground returns the source whose runs each call start for their Next.
func inBackground[A, B any](src run.Source[A], start func(*background[A]) func() (B, bool, error)) run.Source[B] {
	out := run.Opened(func(halt *run.Halt) (run.Cursor[B], error) {
		b := &background[A]{halt: halt.With(src.Contexts...)}
		reading, stopReading := halt.Child()
		ctx, end := b.halt.Context()
		b.ctx, b.feed, b.stopReading = ctx, run.NewFeed(b.closingApart(src), reading), stopReading
		return run.Cursor[B]{Next: start(b), OnClose: func() error {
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
func (b *background[T]) closingApart(src run.Source[T]) run.Source[T] {
	return run.Source[T]{Open: func(halt *run.Halt) (run.Cursor[T], error) {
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
		defer run.Capture(func() { _ = b.feed.Close() }, func(crash *run.Crash) { b.closed.crash = crash })
		run.Capture(func() { err = loop() }, func(crash *run.Crash) { finish(ending{true, err, crash}) })
	})
}
