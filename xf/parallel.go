package xf

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

const (
	batchesPerWorker = 4
	maxBatch         = 256
	// batchTime is the work that a batch should hold: enough to pay for waking
	// a goroutine, and too little to notice.
	batchTime = 200 * time.Microsecond
)

// Parallel runs t on the given number of goroutines and emits its outputs in
// input order. The stages after it run on the caller's goroutine as usual. It
// pays from a few hundred nanoseconds of work for each element.
//
// Parallel reads ahead by at most 1024 elements for each worker, which it holds
// as its state, and by 4 for each worker while elements take over 0.2 ms. It emits
// only when an input arrives or the input ends, so on a live source outputs can
// wait. Its inputs must be safe to keep.
//
// The first failure, stop or panic of t in input order ends the run; t may have
// seen later elements by then. A failure before Parallel ends the run at once,
// and what was read ahead is dropped, with any failure or stop that it would have
// given. A failure in or after Parallel has no line number.
//
// Compose t with [CompPull]. If t has state, every run fails with
// [ErrNotParallel] before anything is read. Parallel panics if workers is less
// than 1.
func Parallel[A, B any](workers int, t Pullable[A, B]) Expanding[A, B] {
	arg.AtLeast(1, workers, "xf.Parallel", "workers")
	inner := run.StageOf("xf.Parallel", t)
	traits := stateful(fmt.Sprintf("Parallel(%d, %s)", workers, inner.Name))
	if inner.Serial != nil {
		traits.Err = fmt.Errorf("xf.Parallel: %w", inner.Serial)
	}
	return expander(traits, func(r *run.Run, emit func(B) error) Sink[A] {
		p := &parallel[A, B]{
			stage: inner, halt: r.Halt, emit: emit, size: 1,
			workers: make([]*worker[A, B], 0, workers),
			fresh:   make(chan *batch[A, B], workers*batchesPerWorker),
			shared:  make(chan *batch[A, B], workers*batchesPerWorker),
		}
		return Sink[A]{Step: p.step, Flush: p.flush, Close: p.close}
	})
}

// parallel is one run of Parallel. Inputs go to the workers in batches, sized
// by how long earlier ones took. A worker with no fresh batch helps with one
// that has begun, so a few slow elements in a large batch still spread.
type parallel[A, B any] struct {
	stage run.Stage[A, B]
	halt  *run.Halt
	emit  func(B) error

	workers       []*worker[A, B]
	crew          sync.WaitGroup
	fresh, shared chan *batch[A, B]
	wanted        horizon

	filling []A
	size    int            // of the next batch
	sent    int64          // how many elements have been handed out
	pending []*batch[A, B] // handed out and not yet emitted, oldest first
	stopped bool           // the stage has stopped, so what is pending does not count
}

type batch[A, B any] struct {
	first    int64 // the position of in[0] in the whole input
	in       []A
	out      []outcome[B]
	claimed  atomic.Int64  // elements that a worker has taken
	finished atomic.Int64  // elements that a worker is through with
	spent    atomic.Int64  // nanoseconds of work
	done     chan struct{} // closed when all are finished
}

type outcome[B any] struct {
	value B
	ok    bool
	err   error
	crash *run.Crash
}

func (p *parallel[A, B]) step(a A) error {
	if p.filling == nil {
		p.filling = make([]A, 0, p.size)
	}
	if p.filling = append(p.filling, a); len(p.filling) < cap(p.filling) {
		return nil
	}
	p.send()
	// Emit what is ready, and wait only if there is no room for more.
	for len(p.pending) == cap(p.fresh) || len(p.pending) > 0 && p.pending[0].ready() {
		if err := p.emitOldest(); err != nil {
			return run.Unplaced(err)
		}
	}
	return nil
}

func (p *parallel[A, B]) flush() error {
	if len(p.filling) > 0 {
		p.send()
	}
	for !p.stopped && len(p.pending) > 0 {
		if err := p.emitOldest(); err != nil && !p.stopped {
			return err
		}
	}
	p.dismiss()
	for _, w := range p.workers {
		if err := w.stages.Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parallel[A, B]) close() error {
	p.dismiss()
	return run.CloseAll(len(p.workers), func(i int) error { return p.workers[i].stages.Close() })
}

// dismiss ends the workers and waits for them.
func (p *parallel[A, B]) dismiss() {
	if !p.wanted.excludes(0) {
		p.wanted.endBefore(0)
		close(p.fresh)
	}
	p.crew.Wait()
}

// send hands out the batch being filled, and starts the workers with the first.
func (p *parallel[A, B]) send() {
	b := &batch[A, B]{first: p.sent, in: p.filling, out: make([]outcome[B], len(p.filling)), done: make(chan struct{})}
	p.sent, p.filling = p.sent+int64(len(b.in)), nil
	for len(p.workers) < cap(p.workers) {
		p.hire()
	}
	p.pending = append(p.pending, b)
	p.fresh <- b
}

func (b *batch[A, B]) ready() bool { return b.finished.Load() == int64(len(b.in)) }

func (p *parallel[A, B]) emitOldest() error {
	b := p.pending[0]
	p.pending[0], p.pending = nil, p.pending[1:]
	<-b.done
	each := max(b.spent.Load()/int64(len(b.in)), 1)
	p.size = int(max(1, min(int64(batchTime)/each, 2*int64(p.size), maxBatch)))
	for i := range b.out {
		out := &b.out[i]
		out.crash.Raise()
		if run.Failed(out.err) {
			return out.err
		}
		if out.ok {
			if err := p.emit(out.value); err != nil {
				return err
			}
		}
		if out.err != nil {
			p.stopped = true
			return out.err
		}
	}
	return nil
}
