package drive

import (
	"iter"
	"runtime"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Fold runs r over the parts of src, on so many workers. If maxParts is 0, the source chooses its parts.
func Fold[T, R any](scope *cancel.Scope, src sources.Source[T], r reducers.Reducer[T, R], workers, maxParts int) (R, error) {
	f := &folding[T, R]{reducer: r, scope: scope, shared: reducers.Fold{Workers: min(workers, sources.PartLimit), Keys: r.Traits.Keys}}
	return f.fold(src, sources.Request{MaxParts: maxParts, Workers: f.shared.Workers})
}

// folding is one run of Fold. Workers fill an accumulator for each part, and
// the caller merges those in order.
type folding[T, R any] struct {
	reducer reducers.Reducer[T, R]
	scope   *cancel.Scope
	shared  reducers.Fold
	pool    *pool.Pool[*foldPart[T, R]]
	lead    lead
	// total is the accumulator of the first part, unless the reducer is Shared.
	total *reducers.Accumulator[T, R]
}

type foldPart[T, R any] struct {
	sources.Part[T]
	index   int
	scope   *cancel.Scope
	abandon func() // cancels scope
	state   reducers.Part
	acc     *reducers.Accumulator[T, R]
	dropped bool // is the caller's
}

func (f *folding[T, R]) fold(src sources.Source[T], req sources.Request) (result R, err error) {
	defer func() { _ = reducers.CloseIfStarted(f.total) }() // for a panic; Result closes otherwise
	if f.reducer.Traits.Shared != nil {
		if f.total = f.reducer.Start(reducers.Env{Scope: f.scope, Fold: &f.shared}); f.total.Err() != nil {
			return f.total.Result()
		}
	}
	switch {
	case f.shared.Ordered:
		req.Size = sources.SmallParts
	case f.shared.Keys == stages.QueuedKeys:
		req.Size = sources.MediumParts
	case f.shared.Keys == stages.MergedKeys:
		req.Size = sources.LargeParts
	}
	if err = f.mergeAll(src, req); f.total == nil {
		if err != nil {
			return result, err
		}
		f.total = f.reducer.Start(reducers.Env{Scope: f.scope})
	}
	reducers.Fail(f.total, err)
	return f.total.Result()
}

// mergeAll reads the parts, and merges them until one ends the run. It returns the failure to split src.
func (f *folding[T, R]) mergeAll(src sources.Source[T], req sources.Request) error {
	splitting, stopSplitting := f.scope.Child()
	req.Scope, req.Shared = splitting, new(sources.Shared)
	defer func() { _ = req.Shared.Close() }() // a serial run would not have come to the end of these
	parts, err := sources.PartsOf(src, req)
	if err != nil {
		return err
	}
	f.pool = pool.New(pool.Config[*foldPart[T, R]]{
		Workers: f.shared.Workers, Capacity: 2 * f.shared.Workers, HandsOver: true,
		NewWorker: func() func(*pool.Job[*foldPart[T, R]]) error { return f.work },
		OnGiveUp: func(parts iter.Seq[**foldPart[T, R]]) {
			for part := range parts {
				(*part).abandon()
			}
		},
	})
	defer f.stopWorkers()
	defer stopSplitting()
	f.pool.AddFrom(func(add func(*foldPart[T, R]) bool) error {
		count := 0
		parts(func(p sources.Part[T]) bool {
			part := &foldPart[T, R]{Part: p, index: count}
			count++
			part.scope, part.abandon = f.scope.Child()
			return add(part)
		})
		return nil
	})
	for f.mergeOldest() {
		f.lead.advance()
	}
	return nil
}

// isCallers reports whether the caller reads a part itself, when its turn comes. A worker would hold
// elements back while it waited for more.
func (f *folding[T, R]) isCallers(part *foldPart[T, R]) bool { return part.MayWait && f.shared.Ordered }

// work is what a worker does with a part.
func (f *folding[T, R]) work(job *pool.Job[*foldPart[T, R]]) error {
	part := job.Value
	if job.Optional = part.Dropped != nil; job.Optional {
		f.pool.HandOver(job, func() {
			if part.dropped = part.Dropped(); part.dropped {
				part.abandon()
			}
		})
	}
	if f.isCallers(part) {
		return nil
	}
	part.state.HandOver = func(deliver func() error, wait bool) bool {
		delivered := make(chan struct{})
		if f.pool.HandOver(job, func() { f.deliver(part, deliver); close(delivered) }) && wait {
			select {
			case <-delivered:
			case <-f.pool.Closed():
			}
		}
		return part.scope.Check() == nil
	}
	part.state.AwaitRoom = func(bytes int) int { return f.lead.await(part.index, bytes, f.pool.Closed()) }
	part.state.AwaitCore = func() { part.state.AwaitRoom(leadBytes / (2 * runtime.GOMAXPROCS(0))) }
	f.fill(part)
	return part.acc.Err()
}

func (f *folding[T, R]) fill(part *foldPart[T, R]) {
	part.acc = f.reducer.Start(reducers.Env{Scope: part.scope, Fold: &f.shared, Part: &part.state})
	if reducers.Fill(part.acc, part.scope, part.Push); !errs.Failed(part.acc.Err()) {
		reducers.Fail(part.acc, part.state.End())
	}
}

// deliver gives the total some of what a part has gathered, on the caller's goroutine.
func (f *folding[T, R]) deliver(part *foldPart[T, R], deliver func() error) {
	if part.dropped || f.total.Err() != nil {
		return
	}
	err := f.scope.Check()
	if err == nil {
		err = deliver()
	}
	if err != nil {
		reducers.Fail(f.total, err)
		part.abandon()
	}
}

// mergeOldest waits for the next part and merges it. It reports whether the fold goes on.
func (f *folding[T, R]) mergeOldest() bool {
	part, ok, outcome := f.pool.Take()
	if !ok {
		_ = outcome.Get() // for a panic; a failure to split is a part
		return false
	}
	// Merge closes it too. If that is not reached, a serial run would not have come so far, and the error does not count.
	defer func() { _ = reducers.CloseIfStarted(part.acc) }()
	if part.dropped {
		return true
	} else if f.isCallers(part) {
		f.fill(part)
	} else if f.shared.Ordered {
		if f.deliver(part, part.state.Take()); outcome.Crashed() || errs.Failed(part.acc.Err()) {
			// What came before the failure may have ended the run, which merging nothing shows.
			_ = f.total.Merge(f.reducer.Start(reducers.Env{Fold: &f.shared, Part: new(reducers.Part)}))
		}
		if f.total.Err() != nil {
			return false
		}
	}
	if _ = outcome.Get(); f.total == nil { // for a panic; acc has any error
		f.total, part.acc = part.acc, nil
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
	_ = errs.CloseAll(len(left), func(i int) error { return reducers.CloseIfStarted((*left[i]).acc) })
}
