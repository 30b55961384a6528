package rf

import (
	"math"
	"math/bits"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// Quantile returns the value below which the fraction q of the elements lie, or [ErrEmpty]: Quantile(0.5)
// is the median. It is exact, and interpolates between neighbours as SQL's percentile_cont does. It holds
// every element, and any NaN makes the result NaN. It panics unless q is from 0 to 1.
func Quantile[T number](q float64) Reducer[T, float64] {
	arg.Check(0 <= q && q <= 1, "rf.Quantile", "q must be from 0 to 1")
	type sample struct {
		values list[T]
		result float64
		ready  bool // the result has replaced the values
	}
	pool := newChunkPool[T]()
	prepare := func(s *sample) {
		if values := s.values.slice(pool); len(values) > 0 {
			*s = sample{result: quantile(values, q), ready: true}
		}
	}
	return basic(reducers.Basic[T, sample, float64]{
		Name: "rf.Quantile", Batchable: true, Prepare: prepare,
		Step: func(samples *reducers.Slots[sample]) func(T) error {
			return func(v T) error {
				samples.Current().values.add(v, pool)
				return nil
			}
		},
		Merge: func(left, right *sample) { left.values.absorb(&right.values, pool) },
		Result: func(s *sample) (float64, error) {
			if prepare(s); !s.ready {
				return 0, errs.Empty("rf.Quantile")
			}
			return s.result, nil
		},
		Serialize: func(c reducers.StateCodec, s *sample) { s.values.serialize(c, pool) },
	})
}

// quantile reorders the values, of which there must be some.
func quantile[T number](values []T, q float64) float64 {
	whole, fraction := math.Modf(q * float64(len(values)-1))
	rank, negativeZero := int(whole), false
	for i := 0; isFloat[T]() && i < len(values); i++ {
		if v := float64(values[i]); math.IsNaN(v) {
			return v
		} else if v == 0 && math.Signbit(v) {
			negativeZero = true
		}
	}
	if negativeZero && fraction == 0 && isZeroAt(values, rank) {
		slices.Sort(values) // 0 and -0 are equal, so selecting could give the other one
	} else {
		selectRank(values, rank)
	}
	below := values[rank]
	if fraction == 0 {
		return float64(below)
	}
	above := slices.Min(values[rank+1:])
	if gap := distance(below, above); isFinite(gap) {
		return float64(below) + gap*fraction
	}
	return float64(below)*(1-fraction) + float64(above)*fraction
}

// isZeroAt reports whether sorting would put a zero at values[rank].
func isZeroAt[T number](values []T, rank int) bool {
	negative, positive := 0, 0
	for _, v := range values {
		negative, positive = negative+oneIf(v < 0), positive+oneIf(v > 0)
	}
	return negative <= rank && rank < len(values)-positive
}

// selectRank puts at values[rank] what sorting would, with nothing greater before it and nothing less after it. There must
// be no NaN. It is quickselect, which sorts what is left after too many poor pivots, and so is never quadratic.
func selectRank[T number](values []T, rank int) {
	for rounds := 2 * bits.Len(uint(len(values))); rounds > 0 && len(values) > 8; rounds-- {
		quarter := len(values) / 4
		a, b, c := values[quarter], values[2*quarter], values[3*quarter]
		pivot, front := max(min(a, b), min(max(a, b), c)), 0
		for i, v := range values {
			values[i], values[front] = values[front], v
			front += oneIf(v < pivot)
		}
		if front == 0 { // the pivot is the least value, so all its copies are set aside
			for i, v := range values {
				values[i], values[front] = values[front], v
				front += oneIf(v == pivot)
			}
			if rank < front {
				return
			}
		}
		if rank < front {
			values = values[:front]
		} else {
			values, rank = values[front:], rank-front
		}
	}
	slices.Sort(values)
}

// oneIf compiles to no branch, which would be mispredicted for half of the values.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
