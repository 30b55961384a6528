package xf

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// ErrNotParallel is the failure of [Fold] or [Parallel] when given a stage with
// state or a reducer that cannot combine. The error that wraps it names which.
var ErrNotParallel = run.ErrNotParallel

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
// Fold gives what Transduce gives, up to float rounding, including which
// failure, stop or panic comes first. A worker's panic is raised again in the
// caller, as an error that holds the worker's stack. The funcs in t and r are
// called concurrently, and may see elements beyond the one that ends the run.
// Under rf.GroupBy or rf.Both, a later part may thus fail on an element that an
// inner reducer's stop would have spared.
//
// If t has state or r cannot combine, Fold returns [ErrNotParallel] before
// anything is read.
func Fold[A, B, R any](ctx context.Context, src rf.Reducible[A], t Transducer[A, B], r rf.Reducer[B, R], opts ...FoldOption) (result R, err error) {
	const fn = "xf.Fold"
	arg.Check(ctx != nil && src != nil, fn, "nil context or source")
	stage, reducer := run.StageOf(fn, t), run.Reducer[B, R](r).Valid(fn)
	config := foldConfig{workers: runtime.GOMAXPROCS(0)}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(&config)
	}
	if serial := stage.Then(reducer.Traits(), fn).Serial; serial != nil {
		return result, fmt.Errorf("%s: %w", fn, serial)
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	parts, err := run.MapParts(src, config.parts, func(part run.Pusher[A]) run.Pusher[B] { return run.Through(part, stage) })
	if err != nil {
		return result, run.Failure(err)
	}
	if len(parts) == 0 {
		return reducer.Start(nil).Result()
	}
	f := &folding[B, R]{reducer: reducer, cancelled: run.Watch(ctx)}
	return f.fold(parts, min(config.workers, len(parts)))
}

// folding is one run of Fold. Workers fill an accumulator for each part, and
// the caller merges those in order.
type folding[T, R any] struct {
	reducer   run.Reducer[T, R]
	cancelled *run.Halt
	wanted    run.Horizon
}

type foldPart[T, R any] struct {
	index int64
	push  run.Pusher[T]
	acc   *run.Accumulator[T, R]
	crash *run.Crash
	done  chan struct{}
}

func (f *folding[T, R]) fold(parts []run.Pusher[T], workers int) (R, error) {
	var (
		total   *run.Accumulator[T, R]
		pending []*foldPart[T, R] // handed out and not yet merged, oldest first
		queue   = make(chan *foldPart[T, R], 2*workers)
		crew    sync.WaitGroup
	)
	dismiss := sync.OnceFunc(func() {
		if len(pending) > 0 {
			f.wanted.EndBefore(pending[0].index)
		}
		close(queue)
		crew.Wait()
		// A serial run would not have come to these parts, so their errors do not count.
		_ = run.CloseAll(len(pending), func(i int) error { return closeIfStarted(pending[i].acc) })
	})
	defer func() { _ = closeIfStarted(total) }() // for a panic; Result closes otherwise
	defer dismiss()
	for range workers {
		crew.Go(func() {
			for part := range queue {
				f.fill(part)
			}
		})
	}

	for next := 0; total == nil || total.Err() == nil; {
		for ; next < len(parts) && len(pending) < cap(queue); next++ {
			part := &foldPart[T, R]{index: int64(next), push: parts[next], done: make(chan struct{})}
			pending = append(pending, part)
			queue <- part
		}
		if len(pending) == 0 {
			break
		}
		oldest := pending[0]
		<-oldest.done
		oldest.crash.Raise()
		pending[0], pending = nil, pending[1:]
		if total == nil {
			total = oldest.acc
		} else {
			_ = total.Merge(oldest.acc) // total keeps the outcome
		}
	}
	dismiss()
	return total.Result()
}

// fill runs one part, on a worker.
func (f *folding[T, R]) fill(part *foldPart[T, R]) {
	halt := f.wanted.Watch(part.index).Or(f.cancelled)
	run.Capture(func() {
		part.acc = f.reducer.Start(halt)
		part.acc.Fill(halt, part.push)
	}, func(crash *run.Crash) {
		if part.crash = crash; crash != nil || part.acc.Err() != nil {
			f.wanted.EndBefore(part.index + 1)
		}
		close(part.done)
	})
}

func closeIfStarted[T, R any](acc *run.Accumulator[T, R]) error {
	if acc == nil {
		return nil
	}
	return acc.Close()
}
