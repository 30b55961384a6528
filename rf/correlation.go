package rf

import (
	"math"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// Correlation returns Pearson's correlation coefficient of x(element) and y(element), from -1 to 1, or [ErrEmpty]
// for no elements. It calls x and then y, once for each element, and holds no elements. It stays accurate for
// large values that lie close together, such as timestamps.
//
// The result is NaN where the coefficient is undefined: for one element, if x or y is constant, or if a value is NaN
// or infinite. It is also NaN if a float64 cannot hold the squared deviations, as when they are beyond 1e±308.
func Correlation[T any](x, y func(T) float64) Reducer[T, float64] {
	arg.Func(x != nil && y != nil, "rf.Correlation")
	return On(func(v T) point { return point{x(v), y(v)} }, basic(reducers.Basic[point, comoments, float64]{
		Name: "rf.Correlation", Batchable: true, Merge: (*comoments).absorb, Result: (*comoments).correlation,
		Step: func(all *reducers.Slots[comoments]) func(point) error {
			return func(p point) error {
				all.Current().absorb(&comoments{n: 1, origin: p})
				return nil
			}
		},
	}))
}

type point struct{ x, y float64 }

// comoments measures points from the first of them, as moments does numbers. Its fields are part of the stored format.
type comoments struct {
	n          int64
	origin     point
	centre     point   // the mean, less origin
	xx, yy, xy float64 // the sums of products of distances from the mean
}

// absorb is the pairwise update of Chan, Golub and LeVeque. The conversions keep a product and a sum from being
// fused, so that every machine stores the same bytes.
func (m *comoments) absorb(other *comoments) {
	if other.n == 0 {
		return
	}
	if m.n == 0 {
		*m = *other
		return
	}
	dx := other.origin.x - m.origin.x + other.centre.x - m.centre.x
	dy := other.origin.y - m.origin.y + other.centre.y - m.centre.y
	share := float64(other.n) / float64(m.n+other.n)
	weight := float64(m.n) * share
	m.n += other.n
	m.centre.x += float64(dx * share)
	m.centre.y += float64(dy * share)
	m.xx += other.xx + float64(dx*dx*weight)
	m.yy += other.yy + float64(dy*dy*weight)
	m.xy += other.xy + float64(dx*dy*weight)
}

func (m *comoments) correlation() (float64, error) {
	if m.n == 0 {
		return 0, errs.Empty("rf.Correlation")
	}
	if !isNormal(m.xx) || !isNormal(m.yy) {
		return math.NaN(), nil
	}
	scale := math.Sqrt(m.xx * m.yy) // one root rounds less than two
	if !isNormal(m.xx * m.yy) {
		scale = math.Sqrt(m.xx) * math.Sqrt(m.yy)
	}
	return min(max(m.xy/scale, -1), 1), nil
}

// isNormal reports whether f is positive and finite, and has lost no digits to underflow.
func isNormal(f float64) bool { return 0x1p-1022 <= f && f <= math.MaxFloat64 }
