package rf

import (
	"math"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
)

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// isFloat costs nothing, since the compiler works it out for each type.
func isFloat[T number]() bool { return T(1)/2 != 0 }

func add[N number](left, right *N) { *left += *right }

// Count returns the number of elements.
func Count[T any]() Reducer[T, int] {
	return basic(reducers.Basic[T, int, int]{
		Name: "rf.Count", Batchable: true, Exact: true, Counts: true, Merge: add[int], Result: itself[int],
		Step: func(counts *reducers.Slots[int]) func(T) error {
			return func(T) error {
				*counts.Current()++
				return nil
			}
		},
	})
}

// Mean returns the arithmetic mean of integers or floats, or [ErrEmpty]. Its sum
// does not overflow, and does not lose small elements beside large ones.
func Mean[T number]() Reducer[T, float64] {
	return basic(reducers.Basic[T, average, float64]{
		Name: "rf.Mean", Batchable: true, Merge: (*average).absorb,
		Step: func(averages *reducers.Slots[average]) func(T) error {
			return func(v T) error {
				averages.Current().add(float64(v))
				return nil
			}
		},
		Result: func(a *average) (float64, error) {
			if a.n == 0 {
				return 0, errs.Empty("rf.Mean")
			}
			return a.mean(), nil
		},
	})
}

// An average is a count and a compensated sum.
type average struct {
	n        int64
	sum      float64
	rounding float64 // what the additions to sum have rounded off
	// huge is the sum, divided by hugeScale, of the elements that could make sum
	// overflow. Infinities and NaN go here too, and so cannot spoil rounding.
	huge float64
}

const hugeFrom, hugeScale = 0x1p900, 0x1p128

func (a *average) add(v float64) {
	if a.n++; -hugeFrom < v && v < hugeFrom {
		a.addSmall(v)
	} else {
		a.huge += v / hugeScale
	}
}

// addSmall is Knuth's two-sum, which finds the exact error of an addition.
func (a *average) addSmall(v float64) {
	sum := a.sum + v
	added := sum - a.sum
	a.sum, a.rounding = sum, a.rounding+((a.sum-(sum-added))+(v-added))
}

func (a *average) absorb(other *average) {
	a.addSmall(other.sum)
	a.n, a.rounding, a.huge = a.n+other.n, a.rounding+other.rounding, a.huge+other.huge
}

func (a *average) mean() float64 {
	n := float64(a.n)
	return (a.sum+a.rounding)/n + a.huge/n*hugeScale
}

// A Summary is the result of [Stats].
type Summary[T number] struct {
	Count    int
	Min, Max T
	Mean     float64
	// Variance is that of the population; see also [Summary.SampleVariance].
	// It is NaN if an element is infinite or NaN.
	Variance float64
}

// SampleVariance returns the variance with Count-1 as its divisor, as SQL's var_samp does. Its square
// root is the sample standard deviation. It is NaN for fewer than two elements.
func (s Summary[T]) SampleVariance() float64 {
	if s.Count < 2 {
		return math.NaN()
	}
	return s.Variance * (float64(s.Count) / float64(s.Count-1))
}

// Stats summarises integers or floats in one pass, or returns [ErrEmpty]. The
// variance stays accurate when it is tiny beside the mean, as that of timestamps is.
func Stats[T number]() Reducer[T, Summary[T]] {
	return basic(reducers.Basic[T, moments[T], Summary[T]]{
		Name: "rf.Stats", Batchable: true, Merge: (*moments[T]).absorb, Result: (*moments[T]).summary,
		Step: func(all *reducers.Slots[moments[T]]) func(T) error {
			return func(v T) error {
				m := all.Current()
				if m.average.n == 0 {
					m.min, m.max, m.origin = v, v, v
				} else if inside := m.min < v && v < m.max; !inside { // as NaN is not
					m.min, m.max = min(m.min, v), max(m.max, v)
				}
				m.average.add(float64(v))
				// This is Welford's update, which never subtracts one large sum from another.
				offset := distance(m.origin, v)
				gap := offset - m.centre
				m.centre += gap / float64(m.average.n)
				m.squares += gap * (offset - m.centre)
				return nil
			}
		},
	})
}

// moments measures elements from the first of them, so that a float64 has digits
// to spare for their differences.
type moments[T number] struct {
	average          average
	min, max, origin T
	centre           float64 // the mean, less origin
	squares          float64 // the sum of squared distances from the mean
}

// distance returns to - from. Integers are subtracted before they are rounded.
func distance[T number](from, to T) float64 {
	if !isFloat[T]() {
		if d := int64(uint64(to) - uint64(from)); d < 0 == (to < from) { // which it is unless d overflowed
			return float64(d)
		}
	}
	return float64(to) - float64(from)
}

// absorb is the pairwise update of Chan, Golub and LeVeque.
func (m *moments[T]) absorb(other *moments[T]) {
	if other.average.n == 0 {
		return
	}
	if m.average.n == 0 {
		*m = *other
		return
	}
	n, added := float64(m.average.n), float64(other.average.n)
	gap, share := distance(m.origin, other.origin)+other.centre-m.centre, added/(n+added)
	m.squares += other.squares + gap*gap*n*share
	m.centre += gap * share
	m.min, m.max = min(m.min, other.min), max(m.max, other.max)
	m.average.absorb(&other.average)
}

func (m *moments[T]) summary() (Summary[T], error) {
	if m.average.n == 0 {
		return Summary[T]{}, errs.Empty("rf.Stats")
	}
	variance := m.squares / float64(m.average.n)
	if !isFinite(float64(m.min)) || !isFinite(float64(m.max)) {
		variance = math.NaN()
	} else if !isFinite(variance) {
		variance = math.Inf(1) // a distance has overflowed
	}
	mean := min(max(m.average.mean(), float64(m.min)), float64(m.max))
	return Summary[T]{int(m.average.n), m.min, m.max, mean, variance}, nil
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }
