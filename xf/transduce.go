package xf

import (
	"context"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/drive"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// Transduce pushes the elements of src through t into r, one at a time, and
// returns r's result. A stop is not an error. After a failure the result is the
// zero value. Everything that the run opened is closed when Transduce returns
// or panics.
func Transduce[A, B, R any](src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	return transduce("xf.Transduce", cancel.New(), src, t, r)
}

// TransduceContext is [Transduce] that fails with ctx's error once ctx is done. It checks ctx between
// elements and between reads, inside an expansion or a merge too, and interrupts a source that waits on a
// context, as source.Chan does. It cannot interrupt a Read or a step that blocks.
func TransduceContext[A, B, R any](ctx context.Context, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	arg.Check(ctx != nil, "xf.TransduceContext", "nil context")
	return transduce("xf.TransduceContext", cancel.Watch(ctx), src, t, r)
}

// Into is [Transduce] into a slice.
func Into[A, B any](src rf.Reducible[A], t Transducer[A, B]) ([]B, error) {
	return transduce("xf.Into", cancel.New(), src, t, rf.Collect[B]())
}

func transduce[A, B, R any](fn string, scope *cancel.Scope, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R]) (R, error) {
	arg.Check(src != nil, fn, "nil source")
	from := sources.Of[A](src)
	push := drive.Push(from.Push, stages.StageOf(fn, t), from.Contexts)
	return drive.Reduce(scope, sources.Source[B]{Push: push, Contexts: from.Contexts}, reducers.Of[B, R](fn, r))
}

// Eduction returns the outputs of t over src as a source that can only be pushed. Nothing is read until it
// is, and each run starts afresh. [Fold] can read it in parallel if it can read src so, and t is stateless.
func Eduction[A, B any](src rf.Reducible[A], t Transducer[A, B]) rf.Reducible[B] {
	arg.Check(src != nil, "xf.Eduction", "nil source")
	return sources.NewHandle[B, rf.Reducible[B]](drive.Through(sources.Of[A](src), stages.StageOf("xf.Eduction", t)))
}
