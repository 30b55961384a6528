package source

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/sources"
)

// Concurrent returns f of each element of src, called on the given number of goroutines. Each result is
// given, in order, as soon as it and those before it are ready, even while src waits. It suits slow calls
// on a live source; for quick ones on a file, use xf.Fold or xf.Parallel. It holds at most two elements for
// each worker, which must be safe to keep. It panics if workers is less than 1.
//
// The first failure, stop or panic in input order ends it, be that of f or of src, and has no line number.
// The results before it are given first. The context that f gets has the values of the run's, and ends
// when the run does.
//
// The source is read on a goroutine of its own. When the run ends, that is interrupted if it waits in a
// [Chan], [Pages], [Query] or [NewContext]. The run waits for it and for the workers, so a Read or an f that
// cannot be interrupted delays the run's return.
func Concurrent[A, B any](src Source[A], workers int, f func(context.Context, A) (B, error)) Source[B] {
	const fn = "source.Concurrent"
	arg.AtLeast(1, workers, fn, "workers")
	arg.Func(f != nil, fn)
	return wrap(wrapping(shapeOf(fn, src), func(src sources.Source[A]) sources.Source[B] {
		return inBackground(src, func(b *background[A]) func() (B, bool, error) {
			c := &concurrent[A, B]{background: b, calls: make([]call[A, B], 2*workers), queue: make(chan *call[A, B], 2*workers), room: make(chan struct{}, 2*workers)}
			c.wanted.Store(math.MaxInt64)
			for i := range c.calls {
				c.calls[i].done = make(chan struct{}, 1)
			}
			for range workers {
				b.crew.Go(func() { c.work(f) })
			}
			b.read(c.dispatch, c.finish)
			return c.next
		})
	}))
}

// concurrent is one run of Concurrent.
type concurrent[A, B any] struct {
	*background[A]
	calls  []call[A, B] // a ring, by position
	queue  chan *call[A, B]
	room   chan struct{} // has a token for each call that is in use
	wanted atomic.Int64  // the position from which no call needs to be made
	sent   int64         // is the reader's
	given  int64         // is the consumer's
}

type call[A, B any] struct {
	position int64
	in       A
	out      B
	ending   // unless out is a result
	done     chan struct{}
}

// reserve waits until there is a call to use.
func (c *concurrent[A, B]) reserve() bool {
	select {
	case c.room <- struct{}{}:
		return true
	default:
	}
	select {
	case c.room <- struct{}{}:
		return true
	case <-c.ctx.Done():
		return false
	}
}

// dispatch hands out the elements, and takes none from the source until it has room for that.
func (c *concurrent[A, B]) dispatch() error {
	for ; c.reserve(); c.sent++ {
		v, ok, err := c.feed.Next()
		if !ok {
			return err
		}
		next := &c.calls[c.sent%int64(len(c.calls))]
		next.position, next.in = c.sent, v
		c.queue <- next
	}
	c.sent = -1
	return nil
}

// finish puts the end of the source in the call that was reserved for its next element.
func (c *concurrent[A, B]) finish(end ending) {
	if close(c.queue); c.sent >= 0 {
		last := &c.calls[c.sent%int64(len(c.calls))]
		last.ending = end
		last.done <- struct{}{}
	}
}

func (c *concurrent[A, B]) work(f func(context.Context, A) (B, error)) {
	var current *call[A, B]
	fail := func(end ending) {
		for old := c.wanted.Load(); current.position < old; old = c.wanted.Load() {
			c.wanted.CompareAndSwap(old, current.position)
		}
		c.stopReading()
		current.ending = end
		current.done <- struct{}{}
	}
	pool.Capture(func() {
		for current = range c.queue {
			if current.position > c.wanted.Load() || c.ctx.Err() != nil {
				continue // and nobody will wait for it
			}
			var err error
			if current.out, err = f(c.ctx, current.in); err != nil {
				fail(ending{true, err, nil})
			} else {
				current.done <- struct{}{}
			}
		}
	}, func(crash *pool.Crash) {
		if crash != nil {
			fail(ending{true, nil, crash})
		}
	})
}

func (c *concurrent[A, B]) next() (v B, ok bool, err error) {
	oldest := &c.calls[c.given%int64(len(c.calls))]
	select {
	case <-oldest.done:
	default:
		select {
		case <-oldest.done:
		case <-c.ctx.Done():
			return v, false, c.halt.Check()
		}
	}
	if oldest.ended {
		oldest.done <- struct{}{} // so that it stays at its end
		return v, false, c.halt.CauseOf(oldest.outcome())
	}
	v = oldest.out
	*oldest = call[A, B]{done: oldest.done}
	c.given++
	<-c.room
	return v, true, nil
}
