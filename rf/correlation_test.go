package rf_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

type xy [2]float64

var correlation = rf.Correlation(func(p xy) float64 { return p[0] }, func(p xy) float64 { return p[1] })

func TestCorrelationIsAccurateFarFromZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, offset := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.SampledFrom([]float64{0, 1e9, 1e15}).Draw(t, "offset")
		var points []xy
		var n, sx, sy, sxx, syy, sxy float64 // which are exact, since they are small integers
		for range 200 {
			x := float64(random.IntN(100))
			y := float64(random.IntN(100)) - x
			points = append(points, xy{x + offset, y - offset})
			n, sx, sy, sxx, syy, sxy = n+1, sx+x, sy+y, sxx+x*x, syy+y*y, sxy+x*y
		}
		want := (n*sxy - sx*sy) / math.Sqrt((n*sxx-sx*sx)*(n*syy-sy*sy))
		testkit.Equal(t, testkit.Must(inPieces(t, correlation, points, 3).Result()), want, cmpopts.EquateApprox(0, 1e-13))
	})
}

func TestCorrelationAtTheEdges(t *testing.T) {
	nan := math.NaN()
	for reason, c := range map[string]struct {
		points []xy
		want   float64
	}{
		"one element": {[]xy{{1, 2}}, nan},
		"constant x":  {[]xy{{0.1, 1}, {0.1, 2}, {0.1, 4}}, nan},
		"constant y":  {[]xy{{1, 0.1}, {2, 0.1}, {4, 0.1}}, nan},
		"NaN":         {[]xy{{1, 1}, {2, 2}, {3, nan}}, nan},
		"infinity":    {[]xy{{math.Inf(1), 1}, {2, 2}, {3, 3}}, nan},
		"overflow":    {[]xy{{1e200, 1}, {2e200, 2}}, nan},
		"underflow":   {[]xy{{1e-200, 1}, {2e-200, 2}}, nan},
		"large":       {[]xy{{1e100, 1e100}, {2e100, 2e100}}, 1},
		"small":       {[]xy{{1e-100, 2e-100}, {2e-100, 1e-100}}, -1},
	} {
		t.Run(reason, func(t *testing.T) {
			testkit.Equal(t, testkit.Must(rf.Reduce(source.Slice(c.points), correlation)), c.want, cmpopts.EquateNaNs(), cmpopts.EquateApprox(0, 1e-15))
		})
	}
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of[xy](), correlation)), rf.ErrEmpty, "rf.Correlation")
	testkit.Says(t, testkit.Panic(func() { rf.Correlation(math.Abs, nil) }), "rf.Correlation")
}

func TestCorrelationCallsItsFuncsInOrderWithManyGroups(t *testing.T) {
	const groups = 3000
	var calls strings.Builder
	key := func(v int) int { calls.WriteByte('k'); return v % groups }
	r := rf.Correlation(func(v int) float64 { calls.WriteByte('x'); return float64(v) }, func(v int) float64 { calls.WriteByte('y'); return float64(-v) })
	for _, got := range testkit.Must(xf.Fold(t.Context(), source.Range(0, 4*groups), xf.Identity[int](), rf.GroupBy(key, r), xf.Workers(1), xf.Parts(2))) {
		testkit.Equal(t, got, -1)
	}
	testkit.Equal(t, calls.String(), strings.Repeat("kxy", 4*groups))
}

func TestStoredCorrelation(t *testing.T) {
	r := printed(rf.Correlation(func(n int) float64 { return float64(n) }, func(n int) float64 { return float64(n % 3) }))
	data := golden("format1-correlation.txt")["Correlation"]
	testkit.Equal(t, fmt.Sprintf("%x", testkit.Must(stored(r, numbers[:8]...))), fmt.Sprintf("%x", data))
	testkit.Equal(t, outcome(testkit.Must(r.Resume(data)), numbers[8:]...), outcome(r.Start(), numbers...))
}

func TestSampleVariance(t *testing.T) {
	of := func(values ...float64) float64 {
		return testkit.Must(rf.Reduce(source.Slice(values), rf.Stats[float64]())).SampleVariance()
	}
	testkit.Equal(t, []float64{of(1e9+1, 1e9+3), of(5, 5), of(5), of(1, math.Inf(1)), rf.Summary[int]{}.SampleVariance()},
		[]float64{2, 0, math.NaN(), math.NaN(), math.NaN()}, cmpopts.EquateNaNs())
}
