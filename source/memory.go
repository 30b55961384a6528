package source

import (
	"iter"
	"math"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Of returns its arguments. xf.Fold can read it in parallel.
func Of[T any](vs ...T) Source[T] { return slice("source.Of", vs) }

// Slice returns the elements of s, which is not copied and must not change during a run. xf.Fold can read
// it in parallel.
func Slice[T any](s []T) Source[T] { return slice("source.Slice", s) }

func slice[T any](name string, s []T) Source[T] {
	// Each func does its work only when it is called, since most runs over a slice are short and use one.
	return wrap(name, sources.Source[T]{
		Open: func(scope *cancel.Scope) (sources.Cursor[T], error) {
			return sources.StopOnUntil(func(*cancel.Scope) (sources.Cursor[T], error) { return sources.Items(s), nil })(scope.InMemory())
		},
		Push: func(scope *cancel.Scope, in stages.Consumer[T]) error { return pushSlice(scope.InMemory(), in, s) },
		Split: func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			return spans(req, uint64(len(s)), func(from, to uint64) sources.Pusher[T] {
				return func(scope *cancel.Scope, in stages.Consumer[T]) error { return pushSlice(scope, in, s[from:to]) }
			}), nil
		},
	})
}

func pushSlice[T any](scope *cancel.Scope, in stages.Consumer[T], s []T) error {
	if !scope.CanEnd() {
		return stages.StepAll(in, scope, s)
	}
	return sources.StopPushOnUntil(func(scope *cancel.Scope, in stages.Consumer[T]) error { return stages.StepAll(in, scope, s) })(scope, in)
}

// spans returns the parts of size elements that are all at hand, any span of which part pushes.
func spans[T any](req sources.Request, size uint64, part func(from, to uint64) sources.Pusher[T]) iter.Seq[sources.Part[T]] {
	// Elements may be slow, so even a few get a part each.
	count := min(max(size>>16, 64), 4096)
	if req.MaxParts > 0 {
		count = min(uint64(req.MaxParts), sources.PartLimit)
	} else if req.Size == sources.MediumParts {
		count = min(max(size>>15, 64), math.MaxInt32)
	} else if req.Size == sources.SmallParts {
		count = min(max(size>>13, 64), math.MaxInt32)
	}
	n := int(max(min(count, size), 1))
	return sources.NumberedParts(n, func(i int) sources.Pusher[T] {
		return part(sources.PartStart(size, n, i), sources.PartStart(size, n, i+1))
	})
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Range returns the integers i with from <= i < to, in order. xf.Fold can read it in parallel.
func Range[T integer](from, to T) Source[T] {
	to = max(from, to)
	open, push := count(from, to).Open, pushRange(from, to)
	return wrap("source.Range", sources.Source[T]{
		Open: func(scope *cancel.Scope) (sources.Cursor[T], error) { return open(scope.InMemory()) },
		Push: func(scope *cancel.Scope, in stages.Consumer[T]) error { return push(scope.InMemory(), in) },
		Split: func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
			// Both the size and the bounds are right even where they wrap around.
			return spans(req, uint64(to)-uint64(from), func(start, end uint64) sources.Pusher[T] { return pushRange(from+T(start), from+T(end)) }), nil
		},
	})
}

//go:noinline
func pushRange[T integer](from, to T) sources.Pusher[T] {
	return sources.StopPushOnUntil(func(scope *cancel.Scope, in stages.Consumer[T]) error {
		step, canCancel := in.Step, scope.CanCancel()
		for i := from; i != to; i++ {
			if err := step(i); err != nil {
				return err
			}
			if canCancel && !scope.Quiet() {
				if err := scope.Check(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func count[T integer](from, to T) sources.Source[T] {
	return generate(func() next[T] {
		i := from
		return func() (T, bool, error) {
			if i == to {
				return 0, false, nil
			}
			i++
			return i - 1, true, nil
		}
	})
}

// Entries returns the keys and values of m, in no particular order. Each run
// copies them as it starts.
func Entries[K comparable, V any](m map[K]V) Source[lo.Entry[K, V]] {
	return wrap("source.Entries", sources.Opened(func(scope *cancel.Scope) (sources.Cursor[lo.Entry[K, V]], error) {
		return unwrap("source.Entries", Slice(lo.Entries(m))).Open(scope)
	}))
}

// Repeat returns v without end. Limit it with xf.Take.
func Repeat[T any](v T) Source[T] {
	return iterate("source.Repeat", v, func(v T) T { return v })
}

// Iterate returns first, f(first), f(f(first)) and so on without end. It calls f
// only when that element is wanted.
func Iterate[T any](first T, f func(T) T) Source[T] {
	arg.Func(f != nil, "source.Iterate")
	return iterate("source.Iterate", first, f)
}

func iterate[T any](name string, first T, f func(T) T) Source[T] {
	return wrap(name, generate(func() next[T] {
		v, started := first, false
		return func() (T, bool, error) {
			if started {
				v = f(v)
			}
			started = true
			return v, true, nil
		}
	}))
}
