package rf_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func quantileBySorting(values []float64, q float64) float64 {
	values = slices.Sorted(slices.Values(values))
	rank, fraction := math.Modf(q * float64(len(values)-1))
	if math.IsNaN(values[0]) {
		return math.NaN()
	} else if fraction == 0 {
		return values[int(rank)]
	}
	below, above := values[int(rank)], values[int(rank)+1]
	if gap := above - below; gap <= math.MaxFloat64 {
		return below + gap*fraction
	}
	return below*(1-fraction) + above*fraction
}

func TestQuantileGivesWhatSortingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	special := []float64{math.Copysign(0, -1), 0, 1, -1, math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, math.NaN()}
	for _, shape := range []func(i, n int) float64{
		func(int, int) float64 { return random.NormFloat64() },
		func(i, _ int) float64 { return float64(i) },
		func(i, _ int) float64 { return float64(-i) },
		func(i, n int) float64 { return float64(min(i, n-i)) },
		func(int, int) float64 { return 7 },
		func(int, int) float64 { return special[random.IntN(2)] },
		func(int, int) float64 { return special[random.IntN(4)] },
		func(int, int) float64 { return special[random.IntN(8)] },
		func(int, int) float64 { return special[random.IntN(9)] },
	} {
		for _, n := range []int{1, 2, 8, 9, 10, 21, 100, 101, 1000, 4001} {
			values := make([]float64, n)
			for i := range values {
				values[i] = shape(i, n)
			}
			for _, q := range []float64{0, 0.1, 0.25, 0.5, 0.75, 0.999, 1, random.Float64()} {
				got := testkit.Must(rf.Reduce(source.Slice(values), rf.Quantile[float64](q)))
				testkit.Equal(t, fmt.Sprint(n, q, got), fmt.Sprint(n, q, quantileBySorting(values, q))) // in which -0 is not 0
			}
		}
	}
}

func TestQuantilesOfManyGroupsInAFold(t *testing.T) {
	const groups = 3000
	key, median := func(v int) int { return v % groups }, rf.Quantile[int](0.5)
	r := rf.GroupBy(key, rf.Both(median, xf.Before(xf.Filter(func(int) bool { return false }), rf.OrElse(median, -1))))
	all := testkit.Must(xf.Fold(t.Context(), source.Range(0, 20*groups), xf.Identity[int](), r, xf.Parts(4), xf.Workers(2)))
	for key := range groups {
		testkit.Equal(t, []float64{all[key].A, all[key].B}, []float64{float64(key) + 9.5*groups, -1})
	}
}
