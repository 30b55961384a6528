package xf_test

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func statelessStage(t *rapid.T) xf.Transducer[int, int] {
	k := rapid.IntRange(0, 40).Draw(t, "k")
	return rapid.SampledFrom([]xf.Transducer[int, int]{
		xf.Map(func(v int) int { return (v*7 + k) % 41 }),
		xf.Filter(func(v int) bool { return v%4 != k%4 }),
		xf.MapcatSlice(func(v int) []int { return []int{v, k}[:v%3] }),
		xf.MapcatSource(func(v int) rf.Reducible[int] { return xf.Eduction(source.Repeat(v), xf.Take[int](2)) }),
		xf.Check(failOn(k, rf.ErrStop)).Named("Stop"),
		xf.Check(failOn(k, fmt.Errorf("bad %d", k))).Named("Fail"),
		xf.Catch(xf.Check(failOn(k, io.EOF)), func(int, error) error { return nil }),
	}).Draw(t, "stage")
}

type foldCase struct {
	*rapid.T
	src   rf.Reducible[int]
	stage xf.Transducer[int, int]
	opts  []xf.FoldOption
}

func agree[R any](c foldCase, r rf.Reducer[int, R]) {
	c.Helper()
	want, wantErr := xf.Transduce(c.src, c.stage, r)
	got, gotErr := xf.Fold(context.Background(), c.src, c.stage, r, c.opts...)
	testkit.Equal(c, fmt.Sprint(gotErr), fmt.Sprint(wantErr))
	testkit.Equal(c, got, want, cmpopts.EquateApprox(1e-9, 1e-9))
}

func TestFoldEqualsTransduce(t *testing.T) {
	path := testkit.File(t, "numbers.txt", "")
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.IntRange(0, 40), 0, 60).Draw(t, "values")
		testkit.Rewrite(t, path, strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", "\n"))
		parsed := source.Through(source.Lines(source.File(path)), xf.TryMap(strconv.Atoi))
		sources := []rf.Reducible[int]{
			parsed, source.WithContext(t.Context(), parsed), xf.Eduction(parsed, statelessStage(t)),
			source.Slice(values), source.Range(0, len(values)), source.Through(parsed, xf.Take[int](20)),
		}
		c := foldCase{
			T: t, src: sources[rapid.IntRange(0, len(sources)-1).Draw(t, "source")],
			stage: xf.Chain(rapid.SliceOfN(rapid.Custom(statelessStage), 0, 3).Draw(t, "stages")...),
			opts:  []xf.FoldOption{xf.Workers(rapid.IntRange(1, 4).Draw(t, "workers")), xf.Parts(rapid.IntRange(1, 30).Draw(t, "parts"))},
		}
		mod := func(v int) int { return v % 5 }
		agree(c, rf.Collect[int]())
		agree(c, rf.Three(rf.Count[int](), rf.Sum[int](), rf.SumBy(double)))
		agree(c, rf.Three(rf.Mean[int](), rf.Stats[int](), rf.Last[int]()))
		agree(c, rf.Three(rf.Min[int](), rf.Max[int](), rf.Both(rf.MinBy(mod), rf.MaxBy(mod))))
		agree(c, rf.Three(rf.Set[int](), rf.Frequencies[int](), rf.CountBy(mod)))
		agree(c, rf.ToMap(func(v int) (int, int) { return mod(v), v }))
		agree(c, rf.TopK(3, func(a, b int) int { return mod(a) - mod(b) }))
		agree(c, rf.On(strconv.Itoa, rf.Join(", ")))
		agree(c, rf.First[int]())
		agree(c, rf.Any(func(v int) bool { return v > 35 }))
		agree(c, rf.All(func(v int) bool { return v < 35 }))
		agree(c, rf.GroupBy(mod, rf.Both(rf.First[int](), rf.Collect[int]())))
		agree(c, xf.Before(statelessStage(t), rf.Collect[int]()))
		agree(c, rf.New(func() string { return "" }, func(s string, v int) string { return s + strconv.Itoa(v) }).
			WithCombine(func(a, b string) string { return a + b }))
	})
}

func TestNotParallelIsRefusedBeforeReading(t *testing.T) {
	var ledger testkit.Ledger
	src, id, count := tracked(&ledger, digits, nil), xf.Identity[int](), rf.Count[int]()
	ctx, each := t.Context(), rf.Each(failOn(0, nil))
	testkit.Is(t, testkit.Err(xf.Fold(ctx, src, xf.Comp(id, xf.Take[int](3)), count)), xf.ErrNotParallel, "Take(3)", "xf.Transduce")
	testkit.Is(t, testkit.Err(xf.Fold(ctx, src, xf.Dedupe[int](), count)), xf.ErrNotParallel, "stage Dedupe ", "Stateless()")
	testkit.Is(t, testkit.Err(xf.Fold(ctx, src, id, each)), xf.ErrNotParallel, "rf.Each", "WithCombine")
	testkit.Is(t, testkit.Err(xf.Fold(ctx, src, id, rf.GroupBy(odd, rf.Both(count, each)))), xf.ErrNotParallel, "rf.Each")
	testkit.Is(t, testkit.Err(xf.Fold(ctx, src, id, xf.Before(xf.Drop[int](1), count))), xf.ErrNotParallel, "Drop(1)")

	bad := xf.Parallel(2, xf.Take[int](3))
	testkit.Is(t, testkit.Err(xf.Into(src, xf.Comp(id, bad))), xf.ErrNotParallel, "xf.Parallel", "Take(3)")
	testkit.Is(t, testkit.Err(rf.Reduce(src, rf.GroupBy(odd, xf.Before(bad, count)))), xf.ErrNotParallel, "Take(3)")
	testkit.Equal(t, ledger.Opened(), 0)
}

func TestFoldAndParallelSurviveEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		groups := rf.GroupBy(odd, xf.Before(tripwire[int](&ledger, trip), rf.Count[int]()))
		return testkit.Err(xf.Fold(t.Context(), source.Slice(digits), tripwire[int](&ledger, trip), groups, xf.Workers(3)))
	})
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		return testkit.Err(xf.Into(source.Range(0, 40), xf.Parallel(3, tripwire[int](&ledger, trip))))
	})

	badCombine := rf.New(func() int { return 0 }, func(int, int) int { return 0 }).WithCombine(func(a, _ int) int { return explode(a) })
	holding := xf.Before(tripwire[int](&ledger, func() error { return nil }), badCombine)
	testkit.Is(t, testkit.Panic(func() { _, _ = xf.Fold(t.Context(), source.Slice(digits), xf.Identity[int](), holding) }), testkit.ErrBoom)
	testkit.Equal(t, ledger.Count(), 0)
}

func explode(int) int { panic(testkit.ErrBoom) }

func TestWorkerPanicCarriesItsStack(t *testing.T) {
	src := source.Slice(digits)
	testkit.Is(t, testkit.Panic(func() { _, _ = xf.Fold(t.Context(), src, xf.Map(explode), rf.Sum[int]()) }), testkit.ErrBoom, "xf_test.explode")
	testkit.Is(t, testkit.Panic(func() { _, _ = xf.Into(src, xf.Parallel(2, xf.Map(explode))) }), testkit.ErrBoom, "xf_test.explode")
}

// The parts are far too long to finish, so the test hangs unless they are ended.
func TestFoldEndsOtherWorkersPromptly(t *testing.T) {
	for _, ending := range []error{rf.ErrStop, io.EOF, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		endless := source.Through(source.Range[int64](0, 1<<60), xf.Filter(func(v int64) bool { return v == 1000 }))
		_, err := xf.Fold(ctx, endless, xf.Check(func(int64) error {
			if ending == context.Canceled {
				cancel()
				return nil
			}
			return ending
		}), rf.Count[int64](), xf.Workers(4))
		cancel()
		if err != ending && (err != nil || ending != rf.ErrStop) {
			t.Fatalf("got %v from a run that ended with %v", err, ending)
		}
	}
}

func TestFoldHoldsFewAccumulators(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ledger testkit.Ledger
		most := 0
		slowStart := xf.Tap(func(v int) {
			if v%100 == 0 {
				time.Sleep(time.Second) // while the other workers run ahead
				most = max(most, ledger.Count())
			}
		})
		count := xf.Before(tripwire[int](&ledger, func() error { return nil }), rf.Count[int]())
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.Range(0, 1000), slowStart, count, xf.Workers(3), xf.Parts(1000))), 1000)
		testkit.Equal(t, most, 2*3+1)
	})
}

func TestFloatSumDoesNotDependOnWorkers(t *testing.T) {
	sum := func(workers int) float64 {
		inverse := xf.Map(func(v int) float64 { return 1 / float64(v) })
		return testkit.Must(xf.Fold(t.Context(), source.Range(1, 100_000), inverse, rf.Sum[float64](), xf.Workers(workers)))
	}
	testkit.Equal(t, sum(7), sum(1))
}

func TestFoldRefusesParallelAndNamesTheRemedy(t *testing.T) {
	fold := func(stage xf.Transducer[int, int]) ([]int, error) {
		return xf.Fold(t.Context(), source.Of(1, 2, 3), stage, rf.Collect[int]())
	}
	testkit.Is(t, testkit.Err(fold(xf.Parallel(2, xf.Map(double)))), xf.ErrNotParallel, "give it the stage without Parallel")
	testkit.Equal(t, testkit.Must(fold(xf.Map(double))), []int{2, 4, 6})
}
