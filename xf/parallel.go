package xf

import (
	"cmp"
	"fmt"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/stages"
)

// How many elements may be read ahead for each worker. Between the two, that is about aheadTime of
// work: enough that the caller is seldom woken, and too little to notice.
const (
	leastAhead, mostAhead = 4, 1024
	aheadTime             = 800 * time.Microsecond
)

// Parallel runs t on the given number of goroutines and emits its outputs in input order. The stages after
// it run on the caller's goroutine as usual. It is worth using if each element takes more than a few
// hundred nanoseconds.
//
// Each input goes to a worker at once, but outputs are emitted only when another input arrives or the input
// ends. For a live source, use source.Concurrent. Parallel holds up to 1024 elements for each worker, or 4
// while elements take over 0.2 ms each. Its inputs must be safe to keep.
//
// The first failure, stop or panic in input order ends the run; t may have seen later elements by
// then. So if the source or an earlier stage fails, what was read before that is emitted first,
// except inside [Before]. A failure in or after Parallel has no line number.
//
// Compose t with [CompPull]. If t has state, every run fails with [ErrNotParallel] before anything is
// read. Parallel panics if workers is less than 1.
func Parallel[A, B any](workers int, t Pullable[A, B]) Expanding[A, B] {
	arg.AtLeast(1, workers, "xf.Parallel", "workers")
	inner := stages.StageOf("xf.Parallel", t)
	traits := stateful(fmt.Sprintf("Parallel(%d, %s)", workers, inner.Name))
	traits.Serial.Advice = "xf.Fold already uses all cores, so give it the stage without Parallel around it"
	if inner.Serial != nil {
		traits.Err = fmt.Errorf("xf.Parallel: %w", inner.Serial)
	}
	return asExpanding(stages.Stage[A, B]{Traits: traits, Bind: func(r *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] {
		p := &parallel[A, B]{stage: inner, outer: r, next: stages.NewGate(r.Scope, next.Step), workers: workers, ahead: leastAhead}
		r.OnFlush(p.flush)
		r.OnUpstreamFailure(p.emitAll)
		r.OnClose(p.close)
		return stages.Consumer[A]{Step: p.step}
	}})
}

// parallel is one run of Parallel.
type parallel[A, B any] struct {
	stage   stages.Stage[A, B]
	outer   *stages.Hooks
	next    *stages.Gate[B]
	workers int

	pool  *pool.Pool[parallelJob[A, B]] // nil before the first element
	hooks []*stages.Hooks               // of the stage that each worker has bound
	ahead int                           // the limit on the jobs in the pool, for each worker
	ended bool                          // by a stop or a failure, here or downstream
}

// A parallelJob is one element, and what the stage has made of it.
type parallelJob[A, B any] struct {
	in  A
	out stages.Output[B]
}

func (p *parallel[A, B]) capacity() int { return max(leastAhead*p.workers, 2*mostAhead) }

func (p *parallel[A, B]) isFull() bool { return p.pool.Len() >= min(p.ahead*p.workers, p.capacity()) }

func (p *parallel[A, B]) step(a A) error {
	if p.pool == nil {
		p.pool = pool.New(pool.Config[parallelJob[A, B]]{Workers: p.workers, Capacity: p.capacity(), NewWorker: p.newWorker})
	}
	if p.pool.Add(parallelJob[A, B]{in: a}); p.isFull() {
		p.makeRoom()
	}
	for p.isFull() || p.pool.Ready() {
		if err := p.emitOldest(); err != nil {
			return p.outer.Scope.MarkNoLine(err)
		}
	}
	return nil
}

// newWorker binds the stage for one more worker.
func (p *parallel[A, B]) newWorker() func(*pool.Job[parallelJob[A, B]]) error {
	w := new(struct {
		hooks stages.Hooks
		out   stages.Output[B]
		_     [64]byte // keeps the next worker off this cache line
	})
	p.hooks = append(p.hooks, &w.hooks)
	step := p.stage.Bind(&w.hooks, stages.Filling(&w.out)).Step
	scope, _ := p.outer.Scope.Child() // as it is on another goroutine
	return func(j *pool.Job[parallelJob[A, B]]) (err error) {
		if w.out.Full = false; !scope.Quiet() {
			err = scope.Check()
		}
		if err == nil {
			err = step(j.Value.in)
		}
		j.Value.out = w.out
		return err
	}
}

// makeRoom waits for some of the jobs, and sets how far to read ahead by how long they take.
func (p *parallel[A, B]) makeRoom() {
	count := 1
	if p.ahead > leastAhead {
		count = p.pool.Len() / 2
	}
	began := time.Now()
	p.pool.Await(count - 1)
	each := max(time.Since(began)*time.Duration(min(p.workers, count))/time.Duration(count), 1)
	p.ahead = int(max(leastAhead, min(int64(aheadTime/each), 2*int64(p.ahead), mostAhead)))
}

func (p *parallel[A, B]) emitOldest() error {
	job, _, outcome := p.pool.Take()
	if outcome.Failed() {
		p.outer.FailedInput = job.in
	}
	err := outcome.Get()
	if job.out.Full && !errs.Failed(err) {
		err = cmp.Or(p.next.Step(job.out.Value), err)
	}
	p.ended = err != nil
	return err
}

func (p *parallel[A, B]) emitAll() (err error) {
	for !p.ended && p.pool != nil && p.pool.Len() > 0 {
		err = p.emitOldest()
	}
	return err
}

func (p *parallel[A, B]) flush() error {
	if err := p.emitAll(); p.next.Err != nil || errs.Failed(err) {
		return err
	}
	p.stopWorkers()
	for _, hooks := range p.hooks {
		if err := hooks.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parallel[A, B]) close() error {
	p.stopWorkers()
	return errs.CloseAll(len(p.hooks), func(i int) error { return p.hooks[i].Close() })
}

func (p *parallel[A, B]) stopWorkers() {
	if p.pool != nil {
		p.pool.Close()
	}
}
