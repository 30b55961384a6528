package xf

import (
	"iter"
	"slices"
	"sync"

	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/sources"
)

// folding is one run of Fold. Workers fill an accumulator for each part, and
// the caller merges those in order.
type folding[T, R any] struct {
	reducer reducers.Reducer[T, R]
	halt    *halting.Signal
	pool    *pool.Pool[*foldPart[T, R]]
	total   *reducers.Accumulator[T, R] // nil before the first part
}

type foldPart[T, R any] struct {
	sources.Part[T]
	halt    *halting.Signal
	abandon func() // fires halt
	acc     *reducers.Accumulator[T, R]
	dropped bool // is the caller's
}

func (f *folding[T, R]) fold(src sources.Source[T], config foldConfig) (result R, err error) {
	reading, stopReading := f.halt.Child()
	parts, err := sources.PartsOf(src, sources.Request{N: config.parts, Halt: reading})
	if err != nil {
		return result, err
	}
	workers := min(config.workers, sources.MaxParts)
	f.pool = pool.New(pool.Config[*foldPart[T, R]]{
		Workers: workers, Capacity: 2 * workers, HandsOver: true,
		NewWorker: func() func(*pool.Job[*foldPart[T, R]]) error { return f.fill },
		OnGiveUp: func(parts iter.Seq[**foldPart[T, R]]) {
			stopReading()
			for part := range parts {
				(*part).abandon()
			}
		},
	})
	stopWorkers := sync.OnceFunc(f.stopWorkers)
	defer func() { _ = closeIfStarted(f.total) }() // for a panic; Result closes otherwise
	defer stopWorkers()
	f.pool.AddFrom(func(add func(*foldPart[T, R]) bool) error {
		parts(func(p sources.Part[T]) bool {
			part := &foldPart[T, R]{Part: p}
			part.halt, part.abandon = f.halt.Child()
			return add(part)
		})
		return nil
	})
	for f.mergeOldest() {
	}
	if stopWorkers(); f.total == nil {
		f.total = f.reducer.Start(f.halt)
	}
	return f.total.Result()
}

// fill runs one part, on a worker.
func (f *folding[T, R]) fill(job *pool.Job[*foldPart[T, R]]) error {
	part := job.Value
	if job.Optional = part.Dropped != nil; job.Optional {
		f.pool.HandOver(job, func() {
			if part.dropped = part.Dropped(); part.dropped {
				part.abandon()
			}
		})
	}
	part.acc = f.reducer.Start(part.halt)
	part.acc.Fill(part.halt, part.Push)
	return part.acc.Err()
}

// mergeOldest waits for the next part and merges it. It reports whether the fold goes on.
func (f *folding[T, R]) mergeOldest() bool {
	part, ok, outcome := f.pool.Take()
	if !ok {
		_ = outcome.Get() // for a panic; a failure to split is a part
		return false
	}
	if part.dropped {
		_ = closeIfStarted(part.acc) // a serial run would not have come to it
		return true
	}
	errs.CloseOnPanic(func() { _ = outcome.Get() }, func() error { return closeIfStarted(part.acc) }) // acc has the error
	if f.total == nil {
		f.total = part.acc
	} else {
		_ = f.total.Merge(part.acc) // total keeps the outcome
	}
	return f.total.Err() == nil
}

// stopWorkers ends the workers, and closes the parts that were not merged.
func (f *folding[T, R]) stopWorkers() {
	f.pool.Close()
	left := slices.Collect(f.pool.Left())
	// A serial run would not have come to these parts, so their errors do not count.
	_ = errs.CloseAll(len(left), func(i int) error { return closeIfStarted((*left[i]).acc) })
}

func closeIfStarted[T, R any](acc *reducers.Accumulator[T, R]) error {
	if acc == nil {
		return nil
	}
	return acc.Close()
}
