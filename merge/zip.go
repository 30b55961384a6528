package merge

import (
	"errors"
	"fmt"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/source"
)

// ErrLength is the failure of [ZipStrict] when one source ends first.
var ErrLength = errors.New("the sources differ in length")

// Zip pairs the elements of a and b, up to the end of the shorter. It reads a
// first, so if b is the shorter, one more element of a is read.
func Zip[A, B any](a source.Source[A], b source.Source[B]) source.Source[lo.Tuple2[A, B]] {
	return zipped("merge.Zip", a, b, func(left *sources.LazyCursor[A], right *sources.LazyCursor[B]) func() (lo.Tuple2[A, B], bool, error) {
		return func() (pair lo.Tuple2[A, B], ok bool, err error) {
			if pair.A, ok, err = left.Next(); ok {
				pair.B, ok, err = right.Next()
			}
			return pair, ok, err
		}
	})
}

// ZipStrict is [Zip] that fails with [ErrLength] if one source ends first.
func ZipStrict[A, B any](a source.Source[A], b source.Source[B]) source.Source[lo.Tuple2[A, B]] {
	return zipped("merge.ZipStrict", a, b, func(left *sources.LazyCursor[A], right *sources.LazyCursor[B]) func() (lo.Tuple2[A, B], bool, error) {
		pairs := 0
		return func() (lo.Tuple2[A, B], bool, error) {
			pair, ok, err := nextOfBoth(left, right)
			if ok && pair.HasLeft != pair.HasRight {
				ok, err = false, fmt.Errorf("merge.ZipStrict: %w: the %s one ended after %d elements; use Zip or ZipLongest to allow that",
					ErrLength, lo.Ternary(pair.HasLeft, "right", "left"), pairs)
			}
			pairs++
			return lo.T2(pair.Left, pair.Right), ok, err
		}
	})
}

// ZipLongest pairs the elements of a and b, up to the end of the longer.
func ZipLongest[A, B any](a source.Source[A], b source.Source[B]) source.Source[Pair[A, B]] {
	return zipped("merge.ZipLongest", a, b, func(left *sources.LazyCursor[A], right *sources.LazyCursor[B]) func() (Pair[A, B], bool, error) {
		return func() (Pair[A, B], bool, error) { return nextOfBoth(left, right) }
	})
}

// zipped is ofTwo for a zip.
func zipped[A, B, T any](fn string, a source.Source[A], b source.Source[B],
	start func(*sources.LazyCursor[A], *sources.LazyCursor[B]) func() (T, bool, error),
) source.Source[T] {
	return ofTwo(fn, byPosition(fn, a), byPosition(fn, b), start)
}

// byPosition returns src, telling the sources inside it that their elements are paired by position.
func byPosition[T any](fn string, src source.Source[T]) source.Source[T] {
	shape := public.Unwrap(fn, src)
	open := shape.Open
	shape.Open = func(scope *cancel.Scope) (sources.Cursor[T], error) { return open(scope.PairByPosition()) }
	return public.Wrap(shape.Name, shape)
}

func nextOfBoth[A, B any](left *sources.LazyCursor[A], right *sources.LazyCursor[B]) (pair Pair[A, B], ok bool, err error) {
	if pair.Left, pair.HasLeft, err = left.Next(); err == nil {
		pair.Right, pair.HasRight, err = right.Next()
	}
	return pair, err == nil && (pair.HasLeft || pair.HasRight), err
}

// Lockstep takes one element from each source that still has one, and joins
// those with f, from left to right, up to the end of the longest. An element
// that is alone is given as it is.
func Lockstep[T any](f func(T, T) T, srcs ...source.Source[T]) source.Source[T] {
	arg.Func(f != nil, "merge.Lockstep")
	srcs = lo.Map(srcs, func(src source.Source[T], _ int) source.Source[T] { return byPosition("merge.Lockstep", src) })
	return ofMany("merge.Lockstep", srcs, func(inputs []*sources.LazyCursor[T]) func() (T, bool, error) {
		for _, input := range inputs {
			input.Paired = true
		}
		return func() (joined T, some bool, err error) {
			alive := inputs[:0]
			for _, input := range inputs {
				v, ok, err := input.Next()
				switch {
				case err != nil:
					return v, false, err
				case !ok:
					continue
				case some:
					joined = f(joined, v)
				default:
					joined, some = v, true
				}
				alive = append(alive, input)
			}
			inputs = alive
			return joined, some, nil
		}
	})
}

// Interleave takes one element from each source in turn, passing over those
// that have ended, up to the end of the longest.
func Interleave[T any](srcs ...source.Source[T]) source.Source[T] {
	return ofMany("merge.Interleave", srcs, func(inputs []*sources.LazyCursor[T]) func() (T, bool, error) {
		round, alive := inputs, inputs[:0] // those yet to take this turn, and those that gave an element in it
		return func() (v T, ok bool, err error) {
			for !ok && err == nil {
				if len(round) == 0 {
					if round, alive = alive, alive[:0]; len(round) == 0 {
						break
					}
				}
				if v, ok, err = round[0].Next(); ok {
					alive = append(alive, round[0])
				}
				round = round[1:]
			}
			return v, ok, err
		}
	})
}
