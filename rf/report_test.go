package rf_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

// gives checks the result of r, serially and folded, allowing for float rounding.
func gives[T, R any](t *testing.T, r rf.Reducer[T, R], input []T, want R) {
	t.Helper()
	got, err := rf.Reduce(source.Slice(input), r)
	for _, parts := range []int{2, 7, 0} {
		testkit.NoError(t, err)
		testkit.Equal(t, got, want, cmpopts.EquateApprox(1e-9, 0), cmpopts.EquateNaNs())
		if parts > 0 {
			got, err = xf.Fold(t.Context(), source.Slice(input), xf.Chain[T](), r, xf.Parts(parts))
		}
	}
}

// keepsRulesAndGives is gives for an input that is short enough for xftest.
func keepsRulesAndGives[T, R any](t *testing.T, r rf.Reducer[T, R], input []T, want R) {
	t.Helper()
	if len(input) > 0 {
		testkit.NoError(t, xftest.CheckReducer(r, input, cmpopts.EquateApprox(1e-9, 0), cmpopts.EquateNaNs()))
	}
	gives(t, r, input, want)
}

func lastDigit(n int) int { return n % 10 }

func byLastDigit(a, b int) int { return cmp.Compare(a%10, b%10) }

func TestOrElse(t *testing.T) {
	large := xf.Before(xf.Filter(func(n int) bool { return n > 10 }), rf.Min[int]())
	input := []int{1, 21, 2, 11}
	keepsRulesAndGives(t, rf.OrElse(large, -1), input, 11)
	keepsRulesAndGives(t, rf.OrElse(large, -1), nil, -1)
	keepsRulesAndGives(t, rf.GroupBy(lastDigit, rf.OrElse(large, -1)), input, map[int]int{1: 11, 2: -1})

	groups := rf.GroupBy(lastDigit, large)
	testkit.Is(t, testkit.Err(rf.Reduce(source.Slice(input), groups)), rf.ErrEmpty, "OrElse", "2")
	testkit.Is(t, testkit.Err(rf.Reduce(source.Slice(input), rf.OrElse(groups, nil))), rf.ErrEmpty, "OrElse")
	failing := rf.Each(func(int) error { return testkit.ErrBoom })
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1), rf.OrElse(failing, 0))), testkit.ErrBoom)
}

func TestMinFuncAndMaxFuncKeepTheFirstOfEquals(t *testing.T) {
	input := []int{15, 29, 31, 19, 11, 41, 39}
	keepsRulesAndGives(t, rf.MinFunc(byLastDigit), input, 31)
	keepsRulesAndGives(t, rf.MaxFunc(byLastDigit), input, 29)
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of[int](), rf.MinFunc(byLastDigit))), rf.ErrEmpty, "rf.MinFunc")
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of[int](), rf.MaxFunc(byLastDigit))), rf.ErrEmpty, "rf.MaxFunc")
}

func TestQuantile(t *testing.T) {
	for q, want := range map[float64]float64{0: 10, 0.25: 17.5, 0.5: 25, 0.9: 65, 1: 80} {
		keepsRulesAndGives(t, rf.Quantile[int](q), []int{80, 10, 30, 20}, want)
	}
	median := rf.Quantile[float64](0.5)
	gives(t, median, []float64{1, 2, math.NaN(), 3, 4}, math.NaN())
	gives(t, median, []float64{-1e308, 1e308}, 0)
	gives(t, median, []float64{1, math.Inf(1)}, math.Inf(1))
	gives(t, rf.Quantile[int8](0.5), []int8{-128, 127}, -0.5)
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of[float64](), median)), rf.ErrEmpty, "rf.Quantile")
}

func TestCountDistinct(t *testing.T) {
	keepsRulesAndGives(t, rf.CountDistinct[string](), strings.Split("a,b,,a,c,d,e,f,b,,g", ","), 8)
	keepsRulesAndGives(t, rf.CountDistinct[int](), nil, 0)
	keepsRulesAndGives(t, rf.GroupBy(lastDigit, rf.CountDistinct[int]()), []int{1, 2, 11, 1, 2}, map[int]int{1: 2, 2: 1})
}

type tally struct{ First, Count, Unset int }

func firstOf(s *tally) *int { return &s.First }
func countOf(s *tally) *int { return &s.Count }

func TestStructOfFields(t *testing.T) {
	r := rf.Struct(rf.Field(firstOf, rf.First[int]()), rf.Field(countOf, rf.Count[int]()))
	input := []int{21, 2, 11, 1, 12}
	keepsRulesAndGives(t, r, input, tally{21, 5, 0})
	keepsRulesAndGives(t, rf.GroupBy(lastDigit, r), input, map[int]tally{1: {21, 3, 0}, 2: {2, 2, 0}})
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of[int](), r)), rf.ErrEmpty, "rf.First")

	seen := 0
	counting := xf.Map(func(n int) int { seen++; return n })
	testkit.Must(xf.Transduce(source.Slice(input), counting, rf.Struct(rf.Field(firstOf, rf.First[int]()))))
	testkit.Equal(t, seen, 1)
}

func TestStatsOfTimestamps(t *testing.T) {
	const n, start = 1_000_000, 1_700_000_000_000_000_000
	times := make([]int64, n)
	for i := range times {
		times[i] = start + 100*int64(i)
	}
	gives(t, rf.Finish(rf.Stats[int64](), func(s rf.Summary[int64]) []float64 {
		return []float64{s.Variance, math.Round((s.Mean - start) / 1e4)}
	}), times, []float64{1e4 * (n*n - 1) / 12.0, 5000})
}

func TestMeansOfExtremes(t *testing.T) {
	inf := math.Inf(1)
	for _, r := range []rf.Reducer[float64, float64]{
		rf.Mean[float64](), rf.Finish(rf.Stats[float64](), func(s rf.Summary[float64]) float64 { return s.Mean }),
	} {
		gives(t, r, []float64{inf, 1}, inf)
		gives(t, r, []float64{1, -inf}, -inf)
		gives(t, r, []float64{inf, -inf}, math.NaN())
		gives(t, r, []float64{-1e308, 1e308}, 0)
		gives(t, r, []float64{1e308, 1e308}, 1e308)
		gives(t, r, []float64{1e20, 3, -1e20}, 1)
	}
}

func TestFloat32SumCountsBeyondItsPrecision(t *testing.T) {
	// In float32 arithmetic, adding 1 to the first element changes nothing.
	input := []float32{1 << 24}
	for range 1000 {
		input = append(input, 1)
	}
	gives(t, rf.Sum[float32](), input, 1<<24+1000)
}

func TestGroupByTellsNearlyEqualKeysApart(t *testing.T) {
	var keys []string
	for length := range 41 {
		for _, fill := range []string{"a", "\x00"} {
			base := strings.Repeat(fill, length)
			keys = append(keys, base)
			for i := range length {
				keys = append(keys, base[:i]+"b"+base[i+1:], base[:i]+"\xe1"+base[i+1:])
			}
		}
	}
	keys = append(keys, keys...)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for _, n := range []int{1, 4, 5, 6, 40, len(keys)} {
		want, positions := map[string][]int{}, make([]int, n)
		for i, key := range keys[:n] {
			want[key], positions[i] = append(want[key], i), i
		}
		gives(t, rf.GroupBy(func(i int) string { return keys[i] }, rf.Collect[int]()), positions, want)
	}
}

func TestMisusedReportsPanicByName(t *testing.T) {
	var none rf.Reducer[int, int]
	count := rf.Field(countOf, rf.Count[int]())
	testkit.Misuses(t, map[string]func(){
		"rf.OrElse":            func() { rf.OrElse(none, 0) },
		"rf.MinFunc":           func() { rf.MinFunc[int](nil) },
		"rf.MaxFunc":           func() { rf.MaxFunc[int](nil) },
		"rf.Quantile":          func() { rf.Quantile[int](math.NaN()) },
		"from 0 to 1":          func() { rf.Quantile[int](50) },
		"rf.Struct: no fields": func() { rf.Struct[int, tally]() },
		"zero-value field":     func() { rf.Struct(rf.StructField[int, tally]{}) },
		"fields 1 and 2":       func() { rf.Struct(count, count) },
		"rf.Field":             func() { rf.Field(countOf, none) },
		"rf.Field: nil":        func() { rf.Field[int, tally](nil, rf.Count[int]()) },
	})
}

func TestOrElseDoesNotHideTheResultsOfOtherParts(t *testing.T) {
	none := xf.Before(xf.Filter(func(int) bool { return false }), rf.Max[int]())
	around := rf.OrElse(rf.Both(rf.Count[int](), none), lo.T2(0, 0))
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1, 2, 3), around)), rf.ErrEmpty, "rf.Max", "move it in")
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Of(1, 2, 3), rf.Both(rf.Count[int](), rf.OrElse(none, -1)))), lo.T2(3, -1))

	inFlush := xf.Before(xf.Comp(xf.PartitionAll[int](2), xf.TryMap(func([]int) (int, error) { return 0, rf.ErrEmpty })), rf.Sum[int]())
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(1), rf.OrElse(inFlush, -1))), rf.ErrEmpty)
	testkit.Same(t, testkit.Err(rf.Reduce(source.Of(1), inFlush)), rf.ErrEmpty)
}
