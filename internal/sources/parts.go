package sources

import (
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/halting"
	"github.com/transduce/transduce/internal/run"
)

// A Part is a run of consecutive elements of a source. If it stops, the parts
// after it do not count.
type Part[T any] struct {
	Push Pusher[T]
	// Dropped is set for a part that an earlier one can drop without ending the
	// run, as a stop inside one input of a Concat drops the rest of that input.
	// Its answer is final once all earlier parts have ended.
	Dropped func() bool
}

// MaxParts bounds the parts of any source, whatever is asked for.
const MaxParts = 1 << 16

// LargeParts, in place of a number of parts, lets the source choose as 0 does, but
// asks a file for fewer and larger ones.
const LargeParts = -1

// PartsOf returns the parts of s, which is its own only part if it does not split.
func PartsOf[T any](s Source[T], n int) ([]Part[T], error) {
	if s.Split == nil {
		return []Part[T]{{Push: s.Push}}, nil
	}
	parts, err := s.Split(n)
	if err == errs.ErrStop { // as a handler of a file's header may return
		return []Part[T]{Ended[T](err)}, nil
	}
	return parts, err
}

// Ended returns the part that has no elements, and ends with err.
func Ended[T any](err error) Part[T] {
	return Part[T]{Push: func(*halting.Signal, run.Inlet[T]) error { return err }}
}

// MapParts returns the Split that gives wrap of each part of src.
func MapParts[A, B any](src Source[A], wrap func(Pusher[A]) Pusher[B]) func(n int) ([]Part[B], error) {
	return func(n int) ([]Part[B], error) {
		parts, err := PartsOf(src, n)
		if err != nil {
			return nil, err
		}
		wrapped := make([]Part[B], len(parts))
		for i, part := range parts {
			wrapped[i] = Part[B]{wrap(part.Push), part.Dropped}
		}
		return wrapped, nil
	}
}

// InTurn returns the Pusher of parts, one after another.
func InTurn[T any](parts []Part[T]) Pusher[T] {
	return func(halt *halting.Signal, in run.Inlet[T]) (err error) {
		for i := 0; i < len(parts) && err == nil; i++ {
			if part := parts[i]; part.Dropped == nil || !part.Dropped() {
				err = part.Push(halt, in)
			}
		}
		return err
	}
}

// Cut returns where part i of n begins in a span of the given size. The parts
// differ in size by at most one.
func Cut(size uint64, n, i int) uint64 {
	each, extra := size/uint64(n), size%uint64(n)
	return each*uint64(i) + min(uint64(i), extra)
}
