package source

import (
	"context"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// Chan returns what is received from ch until that is closed. It fails with
// ctx's error once ctx is done. It can be run once, after which it fails with
// [ErrConsumed]. It receives only what is asked for, and does not drain ch.
func Chan[T any](ctx context.Context, ch <-chan T) Source[T] {
	arg.Check(ctx != nil && ch != nil, "source.Chan", "nil context or channel")
	return live(ctx, func(w waiter) (T, bool, error) { return receive(w, ch, nil) })
}

// Batches is [Chan] in batches of at most size, each a new slice. A batch is
// given when it is full, when maxWait has passed since its first element was
// received, or when ch is closed. If ctx ends, the batch being filled is lost.
// It panics unless size and maxWait are positive.
func Batches[T any](ctx context.Context, ch <-chan T, size int, maxWait time.Duration) Source[[]T] {
	arg.Check(ctx != nil && ch != nil, "source.Batches", "nil context or channel")
	arg.AtLeast(1, size, "source.Batches", "size")
	arg.Check(maxWait > 0, "source.Batches", "maxWait must be positive")
	return live(ctx, func(w waiter) ([]T, bool, error) {
		var batch []T
		var deadline <-chan time.Time
		for len(batch) < size {
			v, ok, err := receive(w, ch, deadline)
			if !ok {
				return batch, len(batch) > 0 && err == nil, err
			}
			if batch = append(batch, v); deadline == nil {
				deadline = time.After(maxWait)
			}
		}
		return batch, true, nil
	})
}

// A waiter is what a source with a context of its own waits on in one run.
type waiter struct {
	ctx  context.Context // ends with that context, or when the run is halted
	halt *run.Halt       // tells the same with no delay, and with the right error
}

// waiting returns the source whose runs each call start for their Next.
func waiting[T any](own context.Context, start func(waiter) (next[T], error)) Source[T] {
	return opened(func(halt *run.Halt) (c run.Cursor[T], err error) {
		w, end := waiter{own, halt.With(own)}, func() {}
		if halt != nil {
			w.ctx, end = halt.Bound(own)
		}
		if c.Next, err = start(w); err != nil {
			end()
		}
		c.OnClose = func() error {
			end()
			return nil
		}
		return c, err
	})
}

// live returns a source that can be run once.
func live[T any](ctx context.Context, next func(waiter) (T, bool, error)) Source[T] {
	claim := once()
	return waiting(ctx, func(w waiter) (func() (T, bool, error), error) {
		return func() (T, bool, error) { return next(w) }, claim()
	})
}

// receive waits for an element. There is none if ch is closed or deadline fires.
func receive[T any](w waiter, ch <-chan T, deadline <-chan time.Time) (v T, ok bool, err error) {
	if err := w.halt.Check(); err != nil {
		return v, false, err // select would choose at random if ch were ready too
	}
	select {
	case v, ok = <-ch:
		if ok {
			return v, true, nil
		}
	case <-deadline:
	case <-w.ctx.Done():
	}
	// A sender that closes ch because the context has ended has not sent everything.
	return v, false, w.halt.Check()
}

// Pages returns the items of a paged API. Each run calls fetch with the zero
// token, then with each token that fetch returns, until that is the zero token
// again. A page may be empty. One page is held, and the next is fetched only
// when an item is wanted. It fails with ctx's error once ctx is done. The context
// that fetch gets is ctx, which in a run that has another also ends with that run.
func Pages[T any, Token comparable](ctx context.Context, fetch func(ctx context.Context, token Token) (items []T, next Token, err error)) Source[T] {
	arg.Check(ctx != nil && fetch != nil, "source.Pages", "nil context or func")
	return waiting(ctx, func(w waiter) (next[T], error) {
		var items []T
		var token, none Token
		last := false
		return func() (v T, ok bool, err error) {
			for err = w.halt.Check(); err == nil; err = w.halt.Check() {
				if len(items) > 0 {
					v, items = items[0], items[1:]
					return v, true, nil
				}
				if last {
					break
				}
				if items, token, err = fetch(w.ctx, token); err != nil {
					break
				}
				last = token == none
			}
			return v, false, err
		}, nil
	})
}
