package rf

import "github.com/transduce/transduce/internal/arg"

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

func add[N number](left, right *N) { *left += *right }

// Count returns the number of elements.
func Count[T any]() Reducer[T, int] {
	return plain[T, int, int]{
		name: "rf.Count", merge: add[int], result: itself[int],
		step: func(n *int) func(T) error {
			return func(T) error {
				*n++
				return nil
			}
		},
	}.build()
}

// Sum adds up integers or floats with Go's +, so an integer sum that does not
// fit in T wraps around. The sum of nothing is 0.
func Sum[T number]() Reducer[T, T] {
	return plain[T, T, T]{
		name: "rf.Sum", merge: add[T], result: itself[T],
		step: func(sum *T) func(T) error {
			return func(v T) error {
				*sum += v
				return nil
			}
		},
	}.build()
}

// SumBy is the [Sum] of f(element).
func SumBy[T any, N number](f func(T) N) Reducer[T, N] {
	arg.Func(f != nil, "rf.SumBy")
	return On(f, Sum[N]())
}

// Mean returns the arithmetic mean of integers or floats, or [ErrEmpty]. It
// adds in float64, so a narrow T does not overflow.
func Mean[T number]() Reducer[T, float64] {
	type total struct{ sum, n float64 }
	return plain[T, total, float64]{
		name: "rf.Mean",
		step: func(t *total) func(T) error {
			return func(v T) error {
				t.sum += float64(v)
				t.n++
				return nil
			}
		},
		merge: func(left, right *total) { *left = total{left.sum + right.sum, left.n + right.n} },
		result: func(t *total) (float64, error) {
			if t.n == 0 {
				return 0, errEmpty("rf.Mean")
			}
			return t.sum / t.n, nil
		},
	}.build()
}

// A Summary is the result of [Stats].
type Summary[T number] struct {
	Count    int
	Min, Max T
	Mean     float64
	// Variance is that of the population. For the sample variance, multiply
	// it by Count/(Count-1).
	Variance float64
}

// Stats summarises integers or floats in one pass, or returns [ErrEmpty]. The
// variance stays accurate when it is tiny beside the mean.
func Stats[T number]() Reducer[T, Summary[T]] {
	return plain[T, moments[T], Summary[T]]{
		name:  "rf.Stats",
		merge: (*moments[T]).absorb,
		step: func(m *moments[T]) func(T) error {
			return func(v T) error {
				m.absorb(&moments[T]{n: 1, min: v, max: v, mean: float64(v)})
				return nil
			}
		},
		result: func(m *moments[T]) (Summary[T], error) {
			if m.n == 0 {
				return Summary[T]{}, errEmpty("rf.Stats")
			}
			return Summary[T]{m.n, m.min, m.max, m.mean, m.squares / float64(m.n)}, nil
		},
	}.build()
}

type moments[T number] struct {
	n        int
	min, max T
	mean     float64
	squares  float64 // the sum of squared distances from the mean
}

// absorb is the pairwise update of Chan, Golub and LeVeque. It never subtracts
// one large sum from another, which is where the textbook formula fails.
func (m *moments[T]) absorb(other *moments[T]) {
	if other.n == 0 {
		return
	}
	if m.n == 0 {
		*m = *other
		return
	}
	gap, share := other.mean-m.mean, float64(other.n)/float64(m.n+other.n)
	m.squares += other.squares + gap*gap*float64(m.n)*share
	m.mean += gap * share
	m.min, m.max = min(m.min, other.min), max(m.max, other.max)
	m.n += other.n
}
