package rf

import (
	"fmt"
	"math"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/value/memo"
)

// Sum adds up integers or floats. The sum of no elements is 0. A sum of integers is exact, and fails if the
// total does not fit in T; what it passes through on the way need not fit. Floats are added in float64, since a
// float32 sum soon loses the small ones. For a decimal type, use [New] with its Add method.
func Sum[T number]() Reducer[T, T] {
	sum, _ := sumOfType.Get(T(0), func() (any, error) {
		if isFloat[T]() {
			return sumOfFloats[T](), nil
		}
		return sumOfIntegers[T](), nil
	})
	return sum.(Reducer[T, T])
}

// sumOfType has the Sum of each type, by its zero, which spares a short run the making of one.
var sumOfType memo.Map[any, any]

// SumBy is the [Sum] of f(element).
func SumBy[T any, N number](f func(T) N) Reducer[T, N] {
	arg.Func(f != nil, "rf.SumBy")
	return renamed("rf.SumBy", On(f, Sum[N]()))
}

func sumOfFloats[T number]() Reducer[T, T] {
	return basic(reducers.Basic[T, float64, T]{
		Name: "rf.Sum", Batchable: true, Merge: add[float64],
		Step: func(sums *reducers.Slots[float64]) func(T) error {
			return func(v T) error {
				*sums.Current() += float64(v)
				return nil
			}
		},
		Result: func(sum *float64) (T, error) { return T(*sum), nil },
	})
}

func sumOfIntegers[T number]() Reducer[T, T] {
	return basic(reducers.Basic[T, wideSum, T]{
		Name: "rf.Sum", Batchable: true, Exact: true, Result: narrowed[T],
		Merge: func(left, right *wideSum) { *left = wideSum{left.high + right.high, left.low}.plus(right.low, false) },
		Step: func(sums *reducers.Slots[wideSum]) func(T) error {
			return func(v T) error {
				sum := sums.Current()
				if low := sum.low + int64(v); low >= 0 && (isSigned[T]() || int64(v) >= 0) {
					sum.low = low // with no carry
					return nil
				}
				*sum = sum.plus(int64(v), v < 0)
				return nil
			}
		},
		Serialize: func(c reducers.StateCodec, sum *wideSum) {
			total, err := narrowed[T](sum) // which is all that the format holds
			c.Fail(err)
			if c.Value(&total); c.Reading() {
				*sum = sum.plus(int64(total), total < 0)
			}
		},
	})
}

// isSigned costs nothing, since the compiler works it out for each type.
func isSigned[T number]() bool { return T(0)-1 < 0 }

// A wideSum is the integer high × 2^63 + low, which no sum of fewer than 2^62 integers overflows. Its low is
// never negative, so one test of a sign finds a carry.
type wideSum struct{ high, low int64 }

// plus adds the signed or unsigned integer that has the 64 bits of n.
func (s wideSum) plus(n int64, negative bool) wideSum {
	if negative {
		s.high--
	} else if n < 0 {
		s.high++
	}
	low := uint64(s.low) + uint64(n&math.MaxInt64)
	return wideSum{s.high + int64(low>>63), int64(low & math.MaxInt64)}
}

// narrowed returns sum as the integer type T, if that can hold it.
func narrowed[T number](sum *wideSum) (T, error) {
	total := T(sum.high<<63 | sum.low)
	if (wideSum{}).plus(int64(total), total < 0) != *sum {
		return 0, sum.tooLarge(total)
	}
	return total, nil
}

func (s wideSum) tooLarge(sample any) error {
	about := float64(s.high+s.high&1)*0x1p63 + float64(s.high<<63|s.low) // so that a small negative total is not rounded to 0
	return fmt.Errorf("rf.Sum: the total, about %.4g, does not fit in %T; convert each element to a wider integer or to float64, with rf.SumBy", about, sample)
}
