package source

import (
	"context"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
)

// Chan returns what is received from ch until that is closed. It fails with ctx's error once ctx is done;
// to end without one, see [Until]. It can be run once, after which it fails with [ErrConsumed]. It receives
// an element only when one is needed, and does not drain ch.
func Chan[T any](ctx context.Context, ch <-chan T) Source[T] {
	arg.Check(ctx != nil && ch != nil, "source.Chan", "nil context or channel")
	claim := once()
	return waiting(ctx, "source.Chan", func(w *waiter) (next[T], error) {
		return func() (T, bool, error) { return receive(w, ch, nil) }, claim()
	})
}

// Batches is [Chan] in batches of at most size, each a new slice. A batch is
// given when it is full, when maxWait has passed since its first element was
// received, or when ch is closed. If ctx ends, the batch being filled is lost, unless
// that is under [Until]. It panics unless size and maxWait are positive.
func Batches[T any](ctx context.Context, ch <-chan T, size int, maxWait time.Duration) Source[[]T] {
	arg.Check(ctx != nil && ch != nil, "source.Batches", "nil context or channel")
	checkBatching("source.Batches", size, maxWait)
	claim := once()
	return waiting(ctx, "source.Batches", func(w *waiter) (next[[]T], error) {
		return func() ([]T, bool, error) {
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
		}, claim()
	})
}

func checkBatching(fn string, size int, maxWait time.Duration) {
	arg.AtLeast(1, size, fn, "size")
	arg.Check(maxWait > 0, fn, "maxWait must be positive")
}

// A waiter is what a source with a context of its own waits on in one run.
type waiter struct {
	ctx   context.Context // ends when own or scope does, perhaps a little later
	own   context.Context
	scope *cancel.Scope
	// sent is how many more elements a channel gives after the input has ended, or -1 before that.
	sent int
}

// check reports whether the source may wait for more, and otherwise gives its failure, if it has one.
func (w *waiter) check() (more bool, err error) {
	ownErr := w.own.Err() // first, since it may be the same context as one of the others
	if err := w.scope.Check(); err != nil || w.scope.Ended() {
		return false, err
	}
	return ownErr == nil, ownErr
}

// waiting returns the source whose runs each call start for their Next, which must check for the end of the input.
func waiting[T any](own context.Context, name string, start func(*waiter) (next[T], error)) Source[T] {
	return wrap(name, sources.Opened(func(scope *cancel.Scope) (c sources.Cursor[T], err error) {
		w, release := &waiter{own, own, scope, -1}, func() {}
		if scope.HasContext() {
			w.ctx, release = scope.ReadContext(own)
		}
		if c.Next, err = start(w); err != nil {
			release()
		}
		c.OnClose = func() error {
			release()
			return nil
		}
		return c, err
	}))
}

// receive waits for an element. There is none if ch is closed or deadline fires.
func receive[T any](w *waiter, ch <-chan T, deadline <-chan time.Time) (v T, ok bool, err error) {
	more, err := w.check() // first, since select would choose at random if ch were ready too
	if more {
		select {
		case v, ok = <-ch:
			if ok {
				return v, true, nil
			}
		case <-deadline:
		case <-w.ctx.Done():
		}
		more, err = w.check() // a sender that closes ch because the context has ended has not sent everything
	}
	if more || err != nil {
		return v, false, err
	}
	// The input has ended. Only what is in the buffer now counts, so that a busy sender cannot keep the run going.
	if w.sent < 0 {
		w.sent = len(ch)
	}
	if w.sent > 0 {
		w.sent--
		select {
		case v, ok = <-ch:
		default: // another receiver has taken it
		}
	}
	return v, ok, nil
}

// Pages returns the items of a paged API. Each run calls fetch with the zero token, then with each token
// that fetch returns, until that is the zero token again. A page may be empty. One page is held, and the
// next is fetched only when an item is wanted. It fails with ctx's error once ctx is done. The context that
// fetch gets ends when ctx does, or when the run is cancelled.
func Pages[T any, Token comparable](ctx context.Context, fetch func(ctx context.Context, token Token) (items []T, next Token, err error)) Source[T] {
	arg.Check(ctx != nil && fetch != nil, "source.Pages", "nil context or func")
	return waiting(ctx, "source.Pages", func(w *waiter) (next[T], error) {
		var items []T
		var token, none Token
		last := false
		return func() (v T, ok bool, err error) {
			for {
				more, err := w.check()
				if err == nil && len(items) > 0 {
					v, items = items[0], items[1:]
					return v, true, nil
				} else if !more || last {
					return v, false, err
				}
				if items, token, err = fetch(w.ctx, token); err != nil {
					if more, cause := w.check(); !more && cause == nil {
						err = nil // Until has interrupted it
					}
					return v, false, err
				}
				last = token == none
			}
		}, nil
	})
}
