// Package pool does jobs on several goroutines, and gives them back in order. It serves xf.Fold,
// xf.Parallel and source.Concurrent.
package pool

import (
	"iter"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Config describes a pool whose jobs each hold a T, for their input and their output.
type Config[T any] struct {
	// Workers is the most goroutines that do jobs. One is started with each of the first jobs.
	Workers int
	// Capacity is the most jobs that have been added and not yet taken.
	Capacity int
	// NewWorker returns what one more worker does with each of its jobs. An error, a panic or a
	// Goexit there gives up all later jobs.
	NewWorker func() func(*Job[T]) error
	// OnGiveUp, if set, is called when jobs are given up, with those that have been added, to
	// interrupt them and whatever adds more.
	OnGiveUp func(jobs iter.Seq[*T])
	// HandsOver must be set if jobs call HandOver.
	HandsOver bool
}

// A Job is one piece of work.
type Job[T any] struct {
	Value T
	// Optional is set by a job whose outcome may come to be ignored. It then gives up no other.
	Optional bool

	isEnd   bool // it is no job, but the end of those that AddFrom was given
	outcome Outcome
	state   atomic.Int32
	handed  chan func()
}

// The states of a job. One that has yet to be added is undone too.
const (
	undone = iota
	awaited
	done
)

// A Pool has one goroutine that adds jobs, and one, perhaps the same, that takes them.
type Pool[T any] struct {
	config Config[T]
	jobs   []Job[T]      // a ring, by position, whose size is a power of two
	wanted atomic.Int64  // the position from which no job needs to be done
	wake   chan struct{} // tells the taker that the job it awaits is done
	closed chan struct{}
	room   chan struct{} // under AddFrom, has a token for each job that is in use
	wg     sync.WaitGroup

	_       [64]byte // keeps what changes off the cache line that workers read
	queue   queue
	workers int   // that have been started
	taken   int64 // how many jobs have been
}

// New returns a pool with no jobs, which must be closed.
func New[T any](config Config[T]) *Pool[T] {
	p := &Pool[T]{config: config, wake: make(chan struct{}, 1), closed: make(chan struct{})}
	p.jobs = make([]Job[T], 1<<bits.Len(uint(config.Capacity-1)))
	for i := 0; i < len(p.jobs) && config.HandsOver; i++ {
		p.jobs[i].handed = make(chan func(), 1)
	}
	p.queue.workers, p.queue.arrived.L = config.Workers, &p.queue.mu
	p.wanted.Store(math.MaxInt64)
	return p
}

func (p *Pool[T]) job(position int64) *Job[T] { return &p.jobs[position&int64(len(p.jobs)-1)] }

// Add adds a job. There must be room for it.
func (p *Pool[T]) Add(v T) {
	if p.workers < p.config.Workers {
		p.workers++
		p.startWorker(p.config.NewWorker(), p.queue.newShare())
	}
	p.job(p.queue.added.Load()).Value = v
	p.queue.add()
}

// AddFrom adds jobs on a goroutine of its own, and asks for each only when there is room for it.
// How they end, by an error or a crash too, comes out of Take after the last.
func (p *Pool[T]) AddFrom(jobs func(add func(T) bool) error) {
	p.room = make(chan struct{}, p.config.Capacity)
	p.wg.Go(func() {
		reserved := p.reserve()
		Catch(func() error {
			return jobs(func(v T) bool {
				p.Add(v)
				reserved = p.reserve()
				return reserved
			})
		}, func(end Outcome) {
			if reserved { // or else nobody will come to the end
				j := p.job(p.queue.added.Load())
				j.isEnd, j.outcome = true, end
				p.finish(j)
			}
		})
	})
}

// reserve waits for room for one more job, and reports whether that is wanted.
func (p *Pool[T]) reserve() bool {
	select {
	case p.room <- struct{}{}:
	default:
		select {
		case p.room <- struct{}{}:
		case <-p.closed:
		}
	}
	if p.wanted.Load() == math.MaxInt64 {
		return true
	}
	<-p.closed // since the jobs that are still wanted may need what the adder holds
	return false
}

//go:noinline
func (p *Pool[T]) startWorker(work func(*Job[T]) error, own *share) {
	p.wg.Go(func() {
		var position int64
		Catch(func() error {
			for {
				var ok bool
				if position, ok = p.queue.next(own); !ok {
					return nil
				}
				j := p.job(position)
				if position < p.wanted.Load() {
					if j.outcome.err = work(j); j.outcome.err != nil && !j.Optional {
						p.giveUp(position + 1)
					}
				}
				p.finish(j)
			}
		}, func(crashed Outcome) {
			if j := p.job(position); crashed.Failed() {
				if j.outcome = crashed; !j.Optional {
					p.giveUp(position + 1)
				}
				p.finish(j)
				p.startWorker(work, own) // for the later jobs, one of which may be awaited
			}
		})
	})
}

// giveUp gives up the jobs from a position on. None of them can be taken meanwhile.
func (p *Pool[T]) giveUp(from int64) {
	for old := p.wanted.Load(); from < old; old = p.wanted.Load() {
		p.wanted.CompareAndSwap(old, from)
	}
	if p.config.OnGiveUp != nil {
		p.config.OnGiveUp(p.from(from))
	}
}

//go:noinline
func (p *Pool[T]) from(position int64) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := position; i < p.queue.added.Load() && yield(&p.job(i).Value); i++ {
		}
	}
}

func (p *Pool[T]) finish(j *Job[T]) {
	if j.state.Swap(done) == awaited {
		if p.wake <- struct{}{}; p.room == nil {
			runtime.Gosched() // or, with every core busy, the taker would add no job until none was left
		}
	}
}

// Closed returns a channel that is closed with p.
func (p *Pool[T]) Closed() <-chan struct{} { return p.closed }

// HandOver has the taker call f, once all jobs before j have been taken, and before j is. It waits
// while another func of j's is waiting, which holds back a job whose output is not being used. It
// reports false if the pool has been closed.
func (p *Pool[T]) HandOver(j *Job[T], f func()) bool {
	select {
	case j.handed <- f:
		return true
	case <-p.closed:
		return false
	}
}

// Len returns how many jobs have been added and not taken.
func (p *Pool[T]) Len() int { return int(p.queue.added.Load() - p.taken) }

// Ready reports whether Take would not wait.
func (p *Pool[T]) Ready() bool { return p.job(p.taken).state.Load() == done }

// Await waits for job i of those that have not been taken. Only the first may hand over.
func (p *Pool[T]) Await(i int) {
	j := p.job(p.taken + int64(i))
	for waiting := j.state.Load() != done && j.state.CompareAndSwap(undone, awaited); waiting; {
		select {
		case <-p.wake:
			waiting = false
		case f := <-j.handed:
			f()
		}
	}
	if len(j.handed) > 0 {
		(<-j.handed)()
	}
}

// Take waits for the oldest job, and returns its value and its outcome. At the end of AddFrom
// it returns false, with the outcome of that. After a job that gave up the others, only Close may be called.
func (p *Pool[T]) Take() (v T, ok bool, outcome Outcome) {
	p.Await(0)
	j := p.job(p.taken)
	if j.isEnd {
		return v, false, j.outcome
	}
	v, outcome = j.Value, j.outcome
	*j = Job[T]{handed: j.handed}
	if p.taken++; p.room != nil {
		<-p.room
	}
	return v, true, outcome
}

// Close gives up all jobs, and waits for the pool's goroutines. It is idempotent.
func (p *Pool[T]) Close() {
	select {
	case <-p.closed:
		return
	default:
	}
	p.giveUp(p.taken)
	close(p.closed)
	p.queue.close()
	p.wg.Wait()
}

// Left returns the jobs that were not taken, after Close.
func (p *Pool[T]) Left() iter.Seq[*T] { return p.from(p.taken) }

// Each calls f with the numbers from 0 to n-1, on at most so many goroutines. It returns the first error in that
// order, or raises the first panic.
func Each(workers, n int, f func(i int) error) error {
	work := func(j *Job[int]) error { return f(j.Value) }
	p := New(Config[int]{Workers: workers, Capacity: n, NewWorker: func() func(*Job[int]) error { return work }})
	defer p.Close()
	for i := range n {
		p.Add(i)
	}
	p.Await(n - 1) // so as to be woken once or twice, and not for each
	for range n {
		if _, _, outcome := p.Take(); outcome.Failed() {
			return outcome.Get()
		}
	}
	return nil
}
