package source

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Concat returns the elements of each source in turn, with one open at a time. A
// stop that begins inside a source ends only that source.
//
// xf.Fold reads several of the sources at once, and several parts of each, with a few open for each worker.
// But sources that cannot be read in parallel, such as two queries of one transaction, are still read one
// after another.
func Concat[T any](srcs ...Source[T]) Source[T] {
	inputs := make([]sources.Source[T], len(srcs))
	for i, src := range srcs {
		inputs[i] = unwrap("source.Concat", src)
	}
	return wrap(stages.Call("source.Concat", sources.Names(inputs)...), concat(inputs))
}

func concat[T any](inputs []sources.Source[T]) sources.Source[T] {
	whole := sources.Source[T]{
		Open:     func(scope *cancel.Scope) (sources.Cursor[T], error) { return pullInTurn(scope, listed(inputs)), nil },
		Push:     pushList(inputs),
		Contexts: sources.SharedContexts(inputs...),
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
		units = slices.Concat(inputs[:first], []sources.Source[T]{{Push: pushList(inputs[first : last+1])}}, inputs[last+1:])
	}
	whole.Split = func(req sources.Request) (iter.Seq[sources.Part[T]], error) { return splitInputs(units, req), nil }
	whole.Exclusive = last >= 0
	return whole
}

// A turns gives the sources that one run reads in turn. It is called once the last has been closed.
type turns[T any] = func() (src sources.Source[T], ok bool, err error)

func listed[T any](rest []sources.Source[T]) turns[T] {
	return func() (src sources.Source[T], ok bool, _ error) {
		if ok = len(rest) > 0; ok {
			src, rest = rest[0], rest[1:]
		}
		return src, ok, nil
	}
}

func pullInTurn[T any](scope *cancel.Scope, next turns[T]) sources.Cursor[T] {
	current := new(sources.LazyCursor[T])
	return sources.Cursor[T]{
		OnBlame: func(err error) error { return current.Blame(err) },
		OnClose: func() error { return current.Close() },
		Next: func() (T, bool, error) {
			for {
				v, ok, err := current.Next()
				if ok || err != nil {
					return v, ok, err
				}
				src, ok, err := next()
				if !ok {
					return v, false, err
				}
				current = sources.NewLazyCursor(src, scope)
			}
		},
	}
}

func pushList[T any](inputs []sources.Source[T]) sources.Pusher[T] {
	return func(scope *cancel.Scope, in stages.Consumer[T]) error { return pushInTurn(scope, listed(inputs), in) }
}

func pushInTurn[T any](scope *cancel.Scope, next turns[T], in stages.Consumer[T]) error {
	for {
		src, ok, err := next()
		if ok {
			_, err = pushNested(src.Push, scope, in)
		}
		if !ok || err != nil {
			return err
		}
	}
}

// pushNested pushes a source whose own stop is no more than its end, and reports
// whether it came to one.
func pushNested[T any](push sources.Pusher[T], scope *cancel.Scope, in stages.Consumer[T]) (stopped bool, err error) {
	if err := scope.Check(); err != nil {
		return false, err
	}
	gate := stages.NewGate(nil, in.Step)
	if err = push(scope, gate.Behind(in)); errs.Failed(err) {
		return false, err
	}
	return err != nil && gate.Err == nil, gate.Err
}

// enoughInputs is how many inputs keep the cores busy without being split.
const enoughInputs = 64

// splitInputs returns the parts of a Concat. It splits each input when its turn comes.
func splitInputs[T any](inputs []sources.Source[T], req sources.Request) iter.Seq[sources.Part[T]] {
	count, n := uint64(len(inputs)), req.MaxParts
	// Only a fold can drop the rest of one input, so a user gets no part smaller than that.
	if n == 0 && req.Size != sources.SmallParts && count >= enoughInputs || req.Standalone && (n == 0 || n > len(inputs)) {
		n = min(len(inputs), sources.PartLimit)
	}
	if 0 < n && n <= len(inputs) {
		return func(yield func(sources.Part[T]) bool) {
			for i := range n {
				if !yield(sources.Part[T]{MayWait: true, Push: pushList(inputs[sources.PartStart(count, n, i):sources.PartStart(count, n, i+1)])}) {
					return
				}
			}
		}
	}
	req.AmongOthers = req.AmongOthers || count > 1 && req.Size != sources.SmallParts
	return func(yield func(sources.Part[T]) bool) {
		for i, input := range inputs {
			if n > 0 {
				req.MaxParts = int(sources.PartStart(uint64(n), len(inputs), i+1) - sources.PartStart(uint64(n), len(inputs), i))
			}
			for part := range partsInTurn(input, req) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// partsInTurn returns the parts of one source among several.
func partsInTurn[T any](src sources.Source[T], req sources.Request) iter.Seq[sources.Part[T]] {
	return confineStops(sources.PartsOrFailure(func() (iter.Seq[sources.Part[T]], error) { return sources.PartsOf(src, req) }))
}

// confineStops makes a stop that begins in one of parts drop the rest of those,
// and not end the run.
func confineStops[T any](parts iter.Seq[sources.Part[T]]) iter.Seq[sources.Part[T]] {
	return func(yield func(sources.Part[T]) bool) {
		var lastStopped *bool // whether the latest part that counts has stopped
		var ended atomic.Bool // one has, so no more need be made
		isFirst := true
		for part := range parts {
			stopped := false
			confined := sources.Part[T]{MayWait: part.MayWait, Push: func(scope *cancel.Scope, in stages.Consumer[T]) (err error) {
				stopped, err = pushNested(part.Push, scope, in)
				return err
			}}
			if isFirst {
				lastStopped, isFirst = &stopped, false
			} else {
				confined.Dropped = func() bool {
					if ended.Store(*lastStopped); *lastStopped || part.Dropped != nil && part.Dropped() {
						return true
					}
					lastStopped = &stopped
					return false
				}
			}
			if ended.Load() || !yield(confined) {
				return
			}
		}
	}
}
