package xf

import (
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
	queue   chan *foldPart[T, R]
	crew    sync.WaitGroup

	mu      sync.Mutex
	parts   []sources.Part[T] // that are still to be handed out
	pending []*foldPart[T, R] // handed out and not yet merged, oldest first
}

type foldPart[T, R any] struct {
	sources.Part[T]
	halt    *halting.Signal
	abandon func() // fires halt
	acc     *reducers.Accumulator[T, R]
	crash   *pool.Crash
	done    chan struct{}
}

func (f *folding[T, R]) fold(workers int) (R, error) {
	var total *reducers.Accumulator[T, R]
	f.queue = make(chan *foldPart[T, R], 2*workers)
	dismiss := sync.OnceFunc(f.dismiss)
	defer func() { _ = closeIfStarted(total) }() // for a panic; Result closes otherwise
	defer dismiss()
	for range workers {
		f.hire()
	}
	for total == nil || total.Err() == nil {
		oldest := f.handOut()
		if oldest == nil {
			break
		}
		dropped := oldest.Dropped != nil && oldest.Dropped()
		if dropped {
			oldest.abandon()
		}
		if <-oldest.done; !dropped {
			oldest.crash.Raise()
		}
		f.mu.Lock()
		f.pending[0], f.pending = nil, f.pending[1:]
		f.mu.Unlock()
		switch {
		case dropped:
			_ = closeIfStarted(oldest.acc) // a serial run would not have come to it
		case total == nil:
			total = oldest.acc
		default:
			_ = total.Merge(oldest.acc) // total keeps the outcome
		}
	}
	dismiss()
	return total.Result()
}

// handOut queues as many parts as may be pending, and returns the oldest of
// those, or nil at the end.
func (f *folding[T, R]) handOut() *foldPart[T, R] {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.parts) > 0 && len(f.pending) < cap(f.queue) {
		part := &foldPart[T, R]{Part: f.parts[0], done: make(chan struct{})}
		part.halt, part.abandon = f.halt.Child()
		f.parts, f.pending = f.parts[1:], append(f.pending, part)
		f.queue <- part
	}
	if len(f.pending) == 0 {
		return nil
	}
	return f.pending[0]
}

// fill runs one part, on a worker.
func (f *folding[T, R]) fill(part *foldPart[T, R]) {
	pool.Capture(func() {
		part.acc = f.reducer.Start(part.halt)
		part.acc.Fill(part.halt, part.Push)
	}, func(crash *pool.Crash) {
		part.crash = crash
		// A part that may yet be dropped has not ended the run.
		if part.Dropped == nil && (crash != nil || part.acc.Err() != nil) {
			f.abandonAfter(part)
		} else if crash.EndsGoroutine() {
			f.hire()
		}
		close(part.done)
	})
}

// hire starts a worker.
func (f *folding[T, R]) hire() {
	f.crew.Go(func() {
		for part := range f.queue {
			f.fill(part)
		}
	})
}

// abandonAfter gives up every part that comes after last, or all if that is nil.
func (f *folding[T, R]) abandonAfter(last *foldPart[T, R]) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.parts = nil
	for i := len(f.pending) - 1; i >= 0 && f.pending[i] != last; i-- {
		f.pending[i].abandon()
	}
}

// dismiss ends the workers, and closes the parts that were not merged.
func (f *folding[T, R]) dismiss() {
	f.abandonAfter(nil)
	close(f.queue)
	f.crew.Wait()
	// A serial run would not have come to these parts, so their errors do not count.
	_ = errs.CloseAll(len(f.pending), func(i int) error { return closeIfStarted(f.pending[i].acc) })
}

func closeIfStarted[T, R any](acc *reducers.Accumulator[T, R]) error {
	if acc == nil {
		return nil
	}
	return acc.Close()
}
