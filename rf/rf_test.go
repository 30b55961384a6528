package rf_test

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var digits = []int{3, 1, 4, 1, 5, 9, 2, 6}

func odd(v int) bool { return v%2 == 1 }

func mod3(v int) int { return v % 3 }

func zero() int { return 0 }

func add(a, b int) int { return a + b }

// reducer checks what r makes of digits, and that it keeps the rules of a run.
func reducer[R any](t *testing.T, r rf.Reducer[int, R], want R) {
	t.Helper()
	near := cmpopts.EquateApprox(1e-12, 0)
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Slice(digits), r)), want, near)
	testkit.NoError(t, xftest.CheckReducer(r, digits, near))
}

func TestReducers(t *testing.T) {
	reducer(t, rf.Collect[int](), digits)
	reducer(t, rf.Count[int](), 8)
	reducer(t, rf.CountBy(odd), map[bool]int{true: 5, false: 3})
	reducer(t, rf.Sum[int](), 31)
	reducer(t, rf.SumBy(func(v int) float64 { return float64(v) / 2 }), 15.5)
	reducer(t, rf.Mean[int](), 3.875)
	reducer(t, rf.Stats[int](), rf.Summary[int]{Count: 8, Min: 1, Max: 9, Mean: 3.875, Variance: 6.609375})
	reducer(t, rf.Min[int](), 1)
	reducer(t, rf.Max[int](), 9)
	reducer(t, rf.MinBy(mod3), 3)
	reducer(t, rf.MaxBy(mod3), 5)
	reducer(t, rf.First[int](), 3)
	reducer(t, rf.Last[int](), 6)
	reducer(t, rf.Any(odd), true)
	reducer(t, rf.Any(func(v int) bool { return v > 9 }), false)
	reducer(t, rf.All(odd), false)
	reducer(t, rf.All(func(v int) bool { return v > 0 }), true)
	reducer(t, rf.On(mod3, rf.Set[int]()), map[int]struct{}{0: {}, 1: {}, 2: {}})
	reducer(t, rf.ToMap(func(v int) (bool, int) { return odd(v), v }), map[bool]int{true: 9, false: 6})
	reducer(t, rf.On(mod3, rf.Frequencies[int]()), map[int]int{0: 3, 1: 3, 2: 2})
	reducer(t, rf.TopK(3, cmp.Compare[int]), []int{9, 6, 5})
	reducer(t, rf.TopK(0, cmp.Compare[int]), nil)
	reducer(t, rf.On(strconv.Itoa, rf.Join(", ")), "3, 1, 4, 1, 5, 9, 2, 6")
	reducer(t, rf.On(func(int) string { return "" }, rf.Join("-")), "-------")
	reducer(t, rf.New(zero, add).WithCombine(add), 31)
	reducer(t, rf.Try(zero, func(sum, v int) (int, error) { return sum + v, lo.Ternary(v == 5, rf.ErrStop, nil) }).WithCombine(add), 14)
	reducer(t, rf.Each(func(v int) error { return lo.Ternary(v == 5, rf.ErrStop, nil) }), 5)
	reducer(t, rf.Send(t.Context(), make(chan int, 1000)), 8)
	reducer(t, rf.WriteJSONLines[int](io.Discard), 8)
	reducer(t, rf.Finish(rf.Sum[int](), strconv.Itoa), "31")
	reducer(t, rf.Both(rf.First[int](), rf.Last[int]()), lo.T2(3, 6))
	reducer(t, rf.Three(rf.Count[int](), rf.Any(odd), rf.Max[int]()), lo.T3(8, true, 9))
	reducer(t, rf.GroupBy(odd, rf.First[int]()), map[bool]int{true: 3, false: 4})
	reducer(t, rf.GroupBy(odd, xf.Before(xf.TakeLast[int](2), rf.Collect[int]())), map[bool][]int{true: {5, 9}, false: {2, 6}})
	reducer(t, xf.Before(xf.Filter(odd), rf.Sum[int]()), 19)
}

func TestNothingToReduce(t *testing.T) {
	none := source.Of[int]()
	for name, r := range map[string]rf.Reducer[int, int]{
		"rf.First": rf.First[int](), "rf.Last": rf.Last[int](), "rf.Min": rf.Min[int](), "rf.Max": rf.Max[int](),
		"rf.MinBy": rf.MinBy(mod3), "rf.MaxBy": rf.MaxBy(mod3),
	} {
		testkit.Is(t, testkit.Err(rf.Reduce(none, r)), rf.ErrEmpty, name)
	}
	testkit.Is(t, testkit.Err(rf.Reduce(none, rf.Mean[int]())), rf.ErrEmpty)
	testkit.Is(t, testkit.Err(rf.Reduce(none, rf.Stats[int]())), rf.ErrEmpty)
	testkit.Is(t, testkit.Err(rf.Reduce(source.Of(2), rf.GroupBy(mod3, xf.Before(xf.Filter(odd), rf.Max[int]())))), rf.ErrEmpty, "group 2")
	testkit.Equal(t, testkit.Must(rf.Reduce(none, rf.Three(rf.Sum[int](), rf.Any(odd), rf.All(odd)))), lo.T3(0, false, true))
}

func TestBothStopsWhenBothHave(t *testing.T) {
	got := testkit.Must(rf.Reduce(source.Iterate(0, func(v int) int { return v + 1 }),
		rf.Both(xf.Before(xf.Take[int](3), rf.Collect[int]()), rf.First[int]())))
	testkit.Equal(t, got, lo.T2([]int{0, 1, 2}, 0))
}

func TestNumbersStayAccurate(t *testing.T) {
	stats := testkit.Must(rf.Reduce(source.Of(1e9+4, 1e9+7, 1e9+13, 1e9+16), rf.Stats[float64]()))
	testkit.Equal(t, stats.Variance, 22.5, cmpopts.EquateApprox(1e-9, 0))
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Of[int8](100, 120), rf.Mean[int8]())), 110)
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Of(1, math.NaN(), 2), rf.Max[float64]())), math.NaN(), cmpopts.EquateNaNs())
}

func TestNestedReducersCloseOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		held := xf.Before(xf.NewExpanding(func(emit func(int) error) xf.Sink[int] {
			return xf.Sink[int]{Step: func(v int) error { return cmp.Or(trip(), emit(v)) }, Flush: trip, Close: ledger.Open()}
		}), rf.Count[int]())
		got, err := rf.Reduce(source.Slice(digits), rf.GroupBy(mod3, rf.Both(held, rf.Finish(held, mod3))))
		if err != nil && got != nil {
			return errors.New("a failed run has a result")
		}
		return err
	})
}

func TestBadArgumentsPanicByName(t *testing.T) {
	var none rf.Reducer[int, int]
	testkit.Misuses(t, map[string]func(){
		"rf.New: nil func":       func() { rf.New[int](nil, add) },
		"rf.MinBy: nil func":     func() { rf.MinBy[int, int](nil) },
		"rf.TopK: k is -1":       func() { rf.TopK(-1, cmp.Compare[int]) },
		"rf.Three: zero-value":   func() { rf.Three(rf.Sum[int](), rf.Sum[int](), none) },
		"rf.GroupBy: zero-value": func() { rf.GroupBy(odd, none) },
		"WithCombine: call it":   func() { rf.Sum[int]().WithCombine(add) },
		"different reducers":     func() { _ = rf.Sum[int]().Start().Merge(rf.Count[int]().Start()) },
	})
}
