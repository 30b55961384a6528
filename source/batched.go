package source

import (
	"cmp"
	"sync"
	"time"

	"github.com/transduce/transduce/internal/engine/pool"
)

// Batched returns the elements of src in batches of at most size, each a new slice. A batch is given when it
// is full, when maxWait has passed since its first element was read, or when src ends or fails. It panics
// unless size and maxWait are positive.
//
// The source is read on a goroutine of its own, as by [Concurrent], so one batch fills while the last is
// being used. Elements must be safe to keep, and a later failure has no line number. If src never waits,
// xf.PartitionAll does the same with no goroutine.
func Batched[T any](src Source[T], size int, maxWait time.Duration) Source[[]T] {
	checkBatching("source.Batched", size, maxWait)
	return inBackground("source.Batched", src, func(b *background[T]) (next[[]T], func()) {
		c := &batcher[T]{background: b, size: size, maxWait: maxWait, timer: time.NewTimer(maxWait), full: make(chan []T)}
		c.timer.Stop()
		var reader sync.WaitGroup
		reader.Go(func() {
			pool.Catch(func() error { return cmp.Or(b.read(c.fill), b.ctx.Err()) }, func(end pool.Outcome) {
				c.end = end
				close(c.full)
			})
		})
		return c.next, reader.Wait
	})
}

// batcher is one run of Batched.
type batcher[T any] struct {
	*background[T]
	size    int
	maxWait time.Duration
	full    chan []T // is closed once end is set
	end     pool.Outcome

	mu      sync.Mutex
	filling []T
	due     time.Time   // when filling must be given
	timer   *time.Timer // fires then
}

// fill adds v, and reports whether the run goes on.
func (c *batcher[T]) fill(v T) bool {
	if full := c.add(v); full != nil {
		select {
		case c.full <- full:
		case <-c.ctx.Done():
			return false
		}
	}
	return true
}

// add returns the batch if v fills it.
func (c *batcher[T]) add(v T) (full []T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.filling == nil {
		c.filling, c.due = make([]T, 0, min(c.size, 128)), time.Now().Add(c.maxWait)
		c.timer.Reset(c.maxWait)
	}
	if c.filling = append(c.filling, v); len(c.filling) == c.size {
		full, c.filling = c.filling, nil
	}
	return full
}

// take returns the batch that is being filled, if it is due or the source has ended.
func (c *batcher[T]) take(ended bool) (batch []T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ended || !time.Now().Before(c.due) {
		batch, c.filling = c.filling, nil
	}
	return batch
}

func (c *batcher[T]) next() (batch []T, ok bool, err error) {
	for batch == nil {
		select {
		case <-c.ctx.Done():
			return nil, false, c.scope.Check()
		case <-c.timer.C:
			batch = c.take(false)
		case batch, ok = <-c.full:
			if !ok {
				if batch = c.take(true); batch == nil {
					return nil, false, c.scope.CauseOf(c.end.Get())
				}
			}
		}
	}
	err = c.scope.Check() // since the source may have ended because the run has
	return batch, err == nil, err
}
