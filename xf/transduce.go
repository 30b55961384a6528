package xf

import (
	"context"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// Transduce pushes the elements of src through t into r, one at a time, and
// returns r's result. A stop is not an error. After a failure the result is the
// zero value. Everything that the run opened is closed when Transduce returns
// or panics.
func Transduce[A, B, R any](src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	return transduce("xf.Transduce", nil, src, t, r)
}

// TransduceContext is [Transduce] that fails with ctx's error once ctx is done.
// It looks between elements, inside an expansion or a merge too, but cannot
// interrupt a read or a step that blocks.
func TransduceContext[A, B, R any](ctx context.Context, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	arg.Check(ctx != nil, "xf.TransduceContext", "nil context")
	return transduce("xf.TransduceContext", run.Watch(ctx), src, t, r)
}

// Into is [Transduce] into a slice.
func Into[A, B any](src rf.Reducible[A], t Transducer[A, B]) ([]B, error) {
	return transduce("xf.Into", nil, src, t, rf.Collect[B]())
}

func transduce[A, B, R any](fn string, halt *run.Halt, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	arg.Check(src != nil, fn, "nil source")
	push := run.Through(run.PusherOf[A](src), run.StageOf(fn, t))
	return run.Reducer[B, R](r).Valid(fn).Reduce(halt, push)
}

// Eduction returns the outputs of t over src as a source that can only be
// pushed. Nothing is read until it is, and each run starts afresh. It splits if
// src does and t is stateless.
func Eduction[A, B any](src rf.Reducible[A], t Transducer[A, B]) rf.Reducible[B] {
	arg.Check(src != nil, "xf.Eduction", "nil source")
	e := &eduction[A, B]{src: src, stage: run.StageOf("xf.Eduction", t)}
	e.Whole = run.NewWhole(e, run.Through(run.PusherOf[A](src), e.stage))
	return e
}

type eduction[A, B any] struct {
	run.Whole[B]
	src   rf.Reducible[A]
	stage run.Stage[A, B]
}

func (e *eduction[A, B]) Split(n int) ([]rf.Reducible[B], error) {
	if e.stage.Serial != nil {
		return []rf.Reducible[B]{e}, nil
	}
	return run.MapParts(e.src, n, func(part run.Pusher[A]) rf.Reducible[B] {
		return run.Through(part, e.stage)
	})
}
