package xf

import (
	"context"
	"fmt"
	"runtime"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/drive"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// ErrNotParallel is the failure of [Fold] or [Parallel] when given a stage with
// state or a reducer that cannot combine. The error that wraps it names which.
var ErrNotParallel = errs.ErrNotParallel

// A FoldOption changes how [Fold] divides its work.
type FoldOption struct{ apply func(*foldConfig) }

type foldConfig struct{ workers, parts int }

// Workers sets how many parts are read at once. The default is GOMAXPROCS. It
// panics if n is less than 1.
func Workers(n int) FoldOption {
	arg.AtLeast(1, n, "xf.Workers", "n")
	return FoldOption{func(c *foldConfig) { c.workers = n }}
}

// Parts asks the source for at most n parts. By default the source chooses by
// its size alone, so that a float sum is the same on every machine. It panics if
// n is less than 1.
func Parts(n int) FoldOption {
	arg.AtLeast(1, n, "xf.Parts", "n")
	return FoldOption{func(c *foldConfig) { c.parts = n }}
}

// Fold is [TransduceContext] on several cores. It splits src, runs t and r over
// each part, and combines the results in source order. A source that is not an
// rf.Splitter is one part. At most two results for each worker wait to be
// combined.
//
// Fold gives what Transduce gives, up to float rounding, including which failure, stop or panic comes
// first. A worker's panic is raised again in the caller, as an error that holds the worker's stack. The
// funcs in t and r are called concurrently, and may see elements beyond the one that ends the run. So if a
// reducer inside rf.GroupBy or rf.Both stops early, Fold can fail on a later element that a serial run
// would not have given it.
//
// The stages must be stateless. The reducer must combine, or be a writer, an rf.Chunked, an rf.ChunkedUpTo
// or an rf.InOrder around any other reducer. If not, Fold returns [ErrNotParallel] before anything is read.
func Fold[A, B, R any](ctx context.Context, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R], opts ...FoldOption) (result R, err error) {
	const fn = "xf.Fold"
	arg.Check(ctx != nil && src != nil, fn, "nil context or source")
	stage, reducer := stages.StageOf(fn, t), reducers.Of[B, R](fn, r)
	config := foldConfig{workers: runtime.GOMAXPROCS(0)}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(&config)
	}
	if serial := stages.Chain(stage.Traits, reducer.Traits, fn).Serial; serial != nil {
		return result, fmt.Errorf("%s: %w", fn, serial)
	}
	from := sources.Of[A](src)
	scope := cancel.Watch(ctx).With(from.Contexts...)
	if err := scope.Check(); err != nil {
		return result, err
	}
	return drive.Fold(scope, drive.Through(from, stage), reducer, config.workers, config.parts)
}
