package pool

import (
	"sync"
	"sync/atomic"
)

// A queue hands the positions of jobs to workers. A channel would have them contend for every job, so
// while there are several for each, a worker takes a share. One that runs out takes from the others' shares before it
// sleeps.
type queue struct {
	added    atomic.Int64 // how many jobs there have been
	sleepers atomic.Int32

	workers int // the most that there will be
	mu      sync.Mutex
	arrived sync.Cond
	shared  int64    // how many of the jobs have been put in a share
	shares  []*share // of each worker
	closed  bool
}

// A share is the positions from next up to end. Only its worker sets those, holding the lock.
type share struct {
	_    [64]byte // keeps it off the cache line of the one before
	next atomic.Int64
	end  int64
}

func (s *share) take() (position int64, ok bool) {
	position = s.next.Add(1) - 1
	return position, position < s.end
}

// newShare returns the share of one more worker.
func (q *queue) newShare() *share {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shares = append(q.shares, new(share))
	return q.shares[len(q.shares)-1]
}

func (q *queue) add() {
	if q.added.Add(1); q.sleepers.Load() > 0 {
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.sleepers.Load() > 0 {
			q.sleepers.Add(-1)
			q.arrived.Signal()
		}
	}
}

// next returns a position for the worker that has the given share, or false once the queue is closed.
func (q *queue) next(own *share) (position int64, ok bool) {
	if position, ok = own.take(); ok {
		return position, true
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		if waiting := q.added.Load() - q.shared; waiting > 0 {
			own.next.Store(q.shared)
			q.shared += min(max(waiting/int64(2*q.workers), 1), 64)
			own.end = q.shared
			return own.take()
		}
		for i := range q.shares {
			if position, ok = q.shares[i].take(); ok {
				return position, true
			}
		}
		// A job that is added after this count sees it, and one that was added before is seen here.
		if q.sleepers.Add(1); q.added.Load() > q.shared {
			q.sleepers.Add(-1)
		} else {
			q.arrived.Wait()
		}
	}
	return 0, false
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.arrived.Broadcast()
}
