package source

import (
	"context"
	"slices"
	"sync"

	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/pool"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/sources"
)

// Concat returns the elements of each source in turn, with one open at a time. A
// stop that begins inside a source ends only that source.
//
// It splits between its sources, and inside those that split, so xf.Fold has one
// open for each worker. Sources that never split, such as two queries of one
// transaction, are still read one after another.
func Concat[T any](srcs ...Source[T]) Source[T] {
	inputs := make([]sources.Source[T], len(srcs))
	for i, src := range srcs {
		inputs[i] = shapeOf("source.Concat", src)
	}
	return wrap(concat(inputs))
}

func concat[T any](inputs []sources.Source[T]) sources.Source[T] {
	whole := sources.Source[T]{
		Open:     func(halt *halting.Signal) (sources.Cursor[T], error) { return pullInTurn(halt, inputs), nil },
		Push:     pushInTurn(inputs),
		Contexts: sources.SharedContexts(inputs...),
	}
	whole.Until = func(ctx context.Context) sources.Source[T] {
		ending := make([]sources.Source[T], len(inputs))
		for i, input := range inputs {
			ending[i] = pullable(sources.EndingWith(ctx, input))
		}
		return concat(ending)
	}
	// The inputs from the first that never splits to the last become one.
	first, last := len(inputs), -1
	for i, input := range inputs {
		if input.Split == nil || input.Exclusive {
			first, last = min(first, i), i
		}
	}
	units := inputs
	if first < last {
		units = slices.Concat(inputs[:first], []sources.Source[T]{{Push: pushInTurn(inputs[first : last+1])}}, inputs[last+1:])
	}
	whole.Split = func(n int) ([]sources.Part[T], error) { return splitInputs(units, n), nil }
	whole.Exclusive = last >= 0
	return whole
}

func pullInTurn[T any](halt *halting.Signal, rest []sources.Source[T]) sources.Cursor[T] {
	current := new(sources.Feed[T])
	return sources.Cursor[T]{
		OnBlame: func(err error) error { return current.Blame(err) },
		OnClose: func() error { return current.Close() },
		Next: func() (T, bool, error) {
			for {
				v, ok, err := current.Next()
				if ok || err != nil || len(rest) == 0 {
					return v, ok, err
				}
				current, rest = sources.NewFeed(rest[0], halt), rest[1:]
			}
		},
	}
}

func pushInTurn[T any](inputs []sources.Source[T]) sources.Pusher[T] {
	return func(halt *halting.Signal, in run.Inlet[T]) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			_, err = pushNested(inputs[i].Push, halt, in)
		}
		return err
	}
}

// pushNested pushes a source whose own stop is no more than its end, and reports
// whether it came to one.
func pushNested[T any](push sources.Pusher[T], halt *halting.Signal, in run.Inlet[T]) (stopped bool, err error) {
	if err := halt.Check(); err != nil {
		return false, err
	}
	gate := run.NewGate(nil, in.Step)
	if err = push(halt, run.Inlet[T]{Step: gate.Step}); errs.Failed(err) {
		return false, err
	}
	return err != nil && gate.Err == nil, gate.Err
}

// enoughInputs is how many inputs keep the cores busy without being split.
const enoughInputs = 64

// splitInputs returns at most n parts, or as many as suits if n <= 0.
func splitInputs[T any](inputs []sources.Source[T], n int) (parts []sources.Part[T]) {
	count := uint64(len(inputs))
	if n <= 0 && count >= enoughInputs {
		n = min(len(inputs), sources.MaxParts)
	}
	if 0 < n && n <= len(inputs) {
		for i := range n {
			parts = append(parts, sources.Part[T]{Push: pushInTurn(inputs[sources.Cut(count, n, i):sources.Cut(count, n, i+1)])})
		}
		return parts
	}
	for i, input := range inputs {
		share := n
		if n > 0 {
			share = int(sources.Cut(uint64(n), len(inputs), i+1) - sources.Cut(uint64(n), len(inputs), i))
		}
		parts = append(parts, confineStops(partsOf(input, share))...)
	}
	return parts
}

// partsOf splits input. If that fails or panics, the result is a part that does
// so, since a serial run would first have read the inputs before this one.
func partsOf[T any](input sources.Source[T], n int) (parts []sources.Part[T]) {
	var splitting sync.WaitGroup
	var err error
	splitting.Go(func() { // on a goroutine, for Goexit to end
		pool.Capture(func() { parts, err = sources.PartsOf(input, n) }, func(crash *pool.Crash) {
			if crash != nil || err != nil {
				parts = []sources.Part[T]{{Push: func(*halting.Signal, run.Inlet[T]) error {
					crash.Raise()
					return err
				}}}
			}
		})
	})
	splitting.Wait()
	return parts
}

// confineStops makes a stop that begins in one of parts drop the rest of those,
// and not end the run.
func confineStops[T any](parts []sources.Part[T]) []sources.Part[T] {
	var mu sync.Mutex
	var stops []int // the parts that have stopped
	isDropped := func(i int) bool { return parts[i].Dropped != nil && parts[i].Dropped() }
	confined := make([]sources.Part[T], len(parts))
	for i, part := range parts {
		confined[i].Push = func(halt *halting.Signal, in run.Inlet[T]) error {
			stopped, err := pushNested(part.Push, halt, in)
			if stopped {
				mu.Lock()
				defer mu.Unlock()
				stops = append(stops, i)
			}
			return err
		}
		if i == 0 {
			continue
		}
		confined[i].Dropped = func() bool {
			mu.Lock()
			defer mu.Unlock()
			// The stop of a part that an inner Concat has dropped does not count.
			return isDropped(i) || slices.ContainsFunc(stops, func(stop int) bool { return stop < i && !isDropped(stop) })
		}
	}
	return confined
}
