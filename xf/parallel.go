package xf

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/run"
)

// How many elements may be read ahead for each worker. Between the two, that is about aheadTime of
// work: enough that the caller is seldom woken, and too little to notice.
const (
	leastAhead, mostAhead = 4, 1024
	aheadTime             = 800 * time.Microsecond
)

// Parallel runs t on the given number of goroutines and emits its outputs in input order. The
// stages after it run on the caller's goroutine as usual. It pays from a few hundred nanoseconds of
// work for each element.
//
// Each input goes to a worker at once, but outputs are emitted only when another input arrives or the
// input ends. For a live source, use source.Concurrent. Parallel reads ahead by at most 1024 elements
// for each worker, which it holds as its state, and by 4 while elements take over 0.2 ms. Its inputs
// must be safe to keep.
//
// The first failure, stop or panic in input order ends the run; t may have seen later elements by
// then. So if the source or an earlier stage fails, what was read before that is emitted first,
// except inside [Before]. A failure in or after Parallel has no line number.
//
// Compose t with [CompPull]. If t has state, every run fails with [ErrNotParallel] before anything is
// read. Parallel panics if workers is less than 1.
func Parallel[A, B any](workers int, t Pullable[A, B]) Expanding[A, B] {
	arg.AtLeast(1, workers, "xf.Parallel", "workers")
	inner := run.StageOf("xf.Parallel", t)
	traits := stateful(fmt.Sprintf("Parallel(%d, %s)", workers, inner.Name))
	if inner.Serial != nil {
		traits.Err = fmt.Errorf("xf.Parallel: %w", inner.Serial)
	}
	return asExpanding(run.Stage[A, B]{Traits: traits, Bind: func(r *run.Hooks, next run.Inlet[B]) run.Inlet[A] {
		p := &parallel[A, B]{stage: inner, halt: r.Halt, next: run.NewGate(r.Halt, next.Step), size: workers, ahead: leastAhead}
		p.wanted.Store(math.MaxInt64)
		r.OnFlush(p.flush)
		r.OnUpstreamFailure(p.emitAll)
		r.OnClose(p.close)
		return run.Inlet[A]{Step: p.step}
	}})
}

// parallel is one run of Parallel.
type parallel[A, B any] struct {
	stage run.Stage[A, B]
	halt  *halting.Signal
	next  *run.Gate[B]
	size  int // how many workers there are to be

	workers []*run.Hooks // the run of the stage that each has
	crew    sync.WaitGroup
	queue   *jobQueue     // nil before the first element
	jobs    []job[A, B]   // a ring, by position, whose size is a power of two
	wake    chan struct{} // tells the caller that the job it awaits is done
	wanted  atomic.Int64  // the position from which no job needs to be done
	_       [64]byte      // keeps what the caller writes off the cache line that workers read

	// The jobs from emitted up to sent are pending.
	emitted, sent int64
	ahead         int  // the limit on pending, for each worker
	ended         bool // by a stop or a failure, here or downstream
}

func (p *parallel[A, B]) step(a A) error {
	for len(p.workers) < p.size {
		p.hire()
	}
	p.job(p.sent).in = a
	p.sent++
	p.queue.add()

	if p.isFull() {
		p.makeRoom()
	}
	for p.isFull() || p.emitted < p.sent && p.job(p.emitted).state.Load() == done {
		if err := p.emitOldest(); err != nil {
			return errs.Unplaced(err)
		}
	}
	return nil
}

func (p *parallel[A, B]) job(position int64) *job[A, B] {
	return &p.jobs[position&int64(len(p.jobs)-1)]
}

func (p *parallel[A, B]) isFull() bool {
	return int(p.sent-p.emitted) >= min(p.ahead*p.size, len(p.jobs))
}

// makeRoom waits for some of the pending jobs, and sets how far to read ahead by how long they take.
func (p *parallel[A, B]) makeRoom() {
	count := 1
	if p.ahead > leastAhead {
		count = int(p.sent-p.emitted) / 2
	}
	began := time.Now()
	p.await(p.job(p.emitted + int64(count) - 1))
	each := max(time.Since(began)*time.Duration(min(p.size, count))/time.Duration(count), 1)
	p.ahead = int(max(leastAhead, min(int64(aheadTime/each), 2*int64(p.ahead), mostAhead)))
}

func (p *parallel[A, B]) await(j *job[A, B]) {
	if j.state.Load() != done && j.state.CompareAndSwap(queued, awaited) {
		<-p.wake
	}
}

func (p *parallel[A, B]) emitOldest() error {
	j := p.job(p.emitted)
	p.await(j)
	j.crash.Raise()
	out, err := j.out, j.err
	*j = job[A, B]{}
	if p.emitted++; out.Full && !errs.Failed(err) {
		if emitted := p.next.Step(out.Value); emitted != nil {
			err = emitted
		}
	}
	p.ended = err != nil
	return err
}

func (p *parallel[A, B]) emitAll() (err error) {
	for !p.ended && p.emitted < p.sent {
		err = p.emitOldest()
	}
	return err
}

func (p *parallel[A, B]) flush() error {
	if err := p.emitAll(); p.next.Err != nil || errs.Failed(err) {
		return err
	}
	p.dismiss()
	for _, stages := range p.workers {
		if err := stages.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parallel[A, B]) close() error {
	p.dismiss()
	return errs.CloseAll(len(p.workers), func(i int) error { return p.workers[i].Close() })
}

// dismiss ends the workers and waits for them.
func (p *parallel[A, B]) dismiss() {
	if p.wanted.Store(0); p.queue != nil {
		p.queue.close()
	}
	p.crew.Wait()
}

// hire binds the stage for one more worker, and starts that.
func (p *parallel[A, B]) hire() {
	if p.queue == nil {
		p.queue, p.wake = newJobQueue(p.size), make(chan struct{}, 1)
		p.jobs = make([]job[A, B], 1<<bits.Len(uint(max(leastAhead*p.size, 2*mostAhead)-1)))
	}
	w := new(struct {
		stages run.Hooks
		out    run.Slot[B]
		_      [64]byte // keeps the next worker off this cache line
	})
	p.workers = append(p.workers, &w.stages)
	step, worker := p.stage.Bind(&w.stages, w.out.Inlet()).Step, len(p.workers)-1
	var work func()
	work = func() {
		var position int64
		pool.Capture(func() {
			for ; ; p.finish(position) {
				var ok bool
				if position, ok = p.queue.next(worker); !ok {
					return
				}
				if j := p.job(position); position < p.wanted.Load() {
					if w.out.Full, j.err = false, p.halt.Check(); j.err == nil {
						j.err = step(j.in)
					}
					j.out = w.out
				}
			}
		}, func(crash *pool.Crash) {
			if crash != nil {
				p.job(position).crash = crash
				p.finish(position)
				p.crew.Go(work) // to pass over the later jobs, one of which the caller may await
			}
		})
	}
	p.crew.Go(work)
}

// finish marks a job as done, and gives up the jobs after one that has ended the run.
func (p *parallel[A, B]) finish(position int64) {
	j := p.job(position)
	for old := p.wanted.Load(); (j.err != nil || j.crash != nil) && position+1 < old; old = p.wanted.Load() {
		p.wanted.CompareAndSwap(old, position+1)
	}
	if j.state.Swap(done) == awaited {
		p.wake <- struct{}{}
		runtime.Gosched() // or, with every core busy, the caller would not add jobs until none was left
	}
}
