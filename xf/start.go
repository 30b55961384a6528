package xf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// A Run is one run of a stage, fed by hand. It is not for concurrent use.
type Run[A any] struct{ acc *rf.Accumulator[A, int] }

// Start begins a run of t that hands each output to emit, for elements that arrive by callback. End it with
// [Run.Finish], and defer [Run.Close] in case you return before that.
func Start[A, B any](t Transducer[A, B], emit func(B) error) *Run[A] {
	arg.Func(emit != nil, "xf.Start")
	stages.StageOf("xf.Start", t)
	return &Run[A]{Before(t, rf.Each(emit)).Start()}
}

// Step passes a through the stages. Once it has returned rf.ErrStop or a
// failure, it passes nothing more and returns the same again.
func (r *Run[A]) Step(a A) error { return r.acc.Step(a) }

// Finish flushes the stages unless the run has failed, and closes them. It
// returns the run's failure, or nil after a stop. It can be called once.
func (r *Run[A]) Finish() error {
	_, err := r.acc.Result()
	return err
}

// Close releases the stages without flushing them. It is idempotent.
func (r *Run[A]) Close() error { return r.acc.Close() }
