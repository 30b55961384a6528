package xf

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/transduce/transduce/internal/run"
)

// A worker is one goroutine of a Parallel, with its own run of the stage.
type worker[A, B any] struct {
	stages run.Run
	inlet  run.Inlet[A]
	out    *outcome[B] // of the element in hand
	_      [64]byte    // keeps the next worker off this cache line
}

// hire binds the stage for one more worker, and starts that.
func (p *parallel[A, B]) hire() {
	w := new(worker[A, B])
	p.workers = append(p.workers, w)
	w.inlet = p.stage.Bind(&w.stages, run.Inlet[B]{Step: func(b B) error {
		if w.out != nil {
			w.out.value, w.out.ok = b, true
		}
		return nil
	}})
	p.crew.Go(func() {
		for b := p.take(); b != nil; b = p.take() {
			p.work(w, b)
		}
	})
}

// take returns a fresh batch or else one to help with, or nil at the end.
func (p *parallel[A, B]) take() *batch[A, B] {
	select {
	case b := <-p.fresh:
		return b
	default:
	}
	select {
	case b := <-p.fresh:
		return b
	case b := <-p.shared:
		return b
	}
}

// share invites one more worker to b, making room by dropping the oldest
// invitation.
func (p *parallel[A, B]) share(b *batch[A, B]) {
	for {
		select {
		case p.shared <- b:
			return
		default:
		}
		select {
		case <-p.shared:
		default:
		}
	}
}

// work steps the elements of b that no other worker has claimed.
func (p *parallel[A, B]) work(w *worker[A, B], b *batch[A, B]) {
	size := int64(len(b.in))
	if size-b.claimed.Load() > 1 {
		p.share(b)
	}
	var i, mine int64
	began := time.Now()
	run.Capture(func() {
		for i = b.claimed.Add(1) - 1; i < size; i = b.claimed.Add(1) - 1 {
			mine++
			if p.wanted.excludes(b.first + i) {
				continue
			}
			w.out = &b.out[i]
			err := p.halt.Check()
			if err == nil {
				err = w.inlet.Step(b.in[i])
			}
			if err != nil {
				w.out.err = err
				p.wanted.endBefore(b.first + i + 1)
			}
		}
	}, func(crash *run.Crash) {
		if crash != nil {
			b.out[i].crash = crash
			p.wanted.endBefore(b.first + i + 1)
			mine += max(size-b.claimed.Swap(size), 0) // this goroutine may be ending
		}
		w.out = nil
		b.spent.Add(int64(time.Since(began)))
		if mine > 0 && b.finished.Add(mine) == size {
			close(b.done)
		}
	})
}

// A horizon tells workers which positions of the input still matter. It only
// ever moves closer, and the zero value includes everything.
type horizon struct{ closer atomic.Int64 } // the distance from the farthest position

// excludes reports whether a position no longer matters.
func (h *horizon) excludes(position int64) bool { return position >= math.MaxInt64-h.closer.Load() }

// endBefore excludes a position and all that follow.
func (h *horizon) endBefore(position int64) {
	for old := h.closer.Load(); old < math.MaxInt64-position; old = h.closer.Load() {
		h.closer.CompareAndSwap(old, math.MaxInt64-position)
	}
}
