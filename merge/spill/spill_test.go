package spill_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func collect[T any](src source.Source[T]) ([]T, error) { return rf.Reduce(src, rf.Collect[T]()) }

// The least of these budgets writes a segment for each element, and merges them two at a time.
var budgets = rapid.Map(rapid.SampledFrom([]int{1, 1000, 20_000, 400_000, 1 << 30}), spill.Memory)

// A key has every kind of part, each from few enough values that ties are common.
type key struct {
	Text  string
	Down  spill.Descending[lo.Tuple2[string, int8]]
	Float float64
	When  time.Time
	Rest  [2]uint16
	flag  bool
}

var texts = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"", "\x00", "\x01", "\x02", "a", "\xff", "abcdefg"}), 0, 3),
	func(pieces []string) string { return strings.Join(pieces, "") })

var keys = rapid.Custom(func(t *rapid.T) key {
	small := rapid.IntRange(-1, 1)
	return key{
		texts.Draw(t, "text"), spill.Desc(lo.T2(texts.Draw(t, "down"), int8(127*small.Draw(t, "int")))),
		rapid.SampledFrom([]float64{math.NaN(), -math.NaN(), math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 5e-324, math.Inf(1)}).Draw(t, "float"),
		time.Unix(1e11*int64(small.Draw(t, "seconds")), int64(small.Draw(t, "nanos"))).In(time.FixedZone("", 3600*small.Draw(t, "zone"))),
		[2]uint16{uint16(small.Draw(t, "first")), uint16(small.Draw(t, "second"))}, rapid.Bool().Draw(t, "flag"),
	}
})

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(b.Down.Key.A, a.Down.Key.A), cmp.Compare(b.Down.Key.B, a.Down.Key.B),
		cmp.Compare(a.Float, b.Float), a.When.Compare(b.When), slices.Compare(a.Rest[:], b.Rest[:]), cmp.Compare(fmt.Sprint(a.flag), fmt.Sprint(b.flag)))
}

func TestSortDistinctAndGroupAgreeWithAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Each key differs from a common one from some part on, so that later parts decide too.
		base, pool := keys.Draw(t, "base"), rapid.SliceOfN(keys, 1, 30).Draw(t, "keys")
		for i := range pool {
			k, same := &pool[i], rapid.IntRange(0, 4).Draw(t, "same")
			k.Text, k.Down = lo.Ternary(same > 0, base.Text, k.Text), lo.Ternary(same > 1, base.Down, k.Down)
			k.Float, k.When = lo.Ternary(same > 2, base.Float, k.Float), lo.Ternary(same > 3, base.When, k.When)
		}
		keyOf := func(i int) (key, error) { return pool[i*i%97%len(pool)], nil }
		n, budget := rapid.IntRange(0, 400).Draw(t, "n"), budgets.Draw(t, "budget")
		want := lo.Range(n)
		byKey := func(a, b int) int { return compareKeys(testkit.Must(keyOf(a)), testkit.Must(keyOf(b))) }
		slices.SortStableFunc(want, byKey)
		testkit.Equal(t, testkit.Must(collect(spill.SortBy(source.Range(0, n), keyOf, budget))), want)

		firsts := slices.CompactFunc(slices.Clone(want), func(a, b int) bool { return byKey(a, b) == 0 })
		testkit.Equal(t, testkit.Must(collect(spill.DistinctBy(source.Range(0, n), keyOf, budget))), firsts)

		groups := testkit.Must(collect(spill.GroupBy(source.Range(0, n), keyOf, rf.Collect[int](), budget)))
		testkit.Equal(t, lo.FlatMap(groups, func(g lo.Entry[key, []int], _ int) []int { return g.Value }), want)
		testkit.Equal(t, len(groups), len(firsts))
		for i, g := range groups {
			testkit.Equal(t, compareKeys(g.Key, testkit.Must(keyOf(firsts[i]))), 0)
		}
	})
}

type pair = merge.Pair[int, int]

func TestJoinAgreesWithAMapJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.IntRange(0, 999), 0, 60)
		left, right, kind := values.Draw(t, "left"), values.Draw(t, "right"), merge.Kind(rapid.IntRange(0, 3).Draw(t, "kind"))
		span := rapid.IntRange(1, 40).Draw(t, "keys")
		mod := func(v int) int { return v % span }
		lefts, rights := lo.GroupBy(left, mod), lo.GroupBy(right, mod)
		var want []pair
		for k := range span {
			for _, a := range lefts[k] {
				for _, b := range rights[k] {
					want = append(want, pair{Left: a, Right: b, HasLeft: true, HasRight: true})
				}
				if rights[k] == nil && (kind == merge.Left || kind == merge.Full) {
					want = append(want, pair{Left: a, HasLeft: true})
				}
			}
			for _, b := range rights[k] {
				if lefts[k] == nil && (kind == merge.Right || kind == merge.Full) {
					want = append(want, pair{Right: b, HasRight: true})
				}
			}
		}
		keyOf := func(v int) (int, error) { return mod(v), nil }
		testkit.Equal(t, testkit.Must(collect(spill.Join(kind, source.Slice(left), source.Slice(right), keyOf, keyOf, budgets.Draw(t, "budget")))), want)
	})
}

func lastDigit(v int) (int, error) { return v % 10, nil }

func TestEachKeepsTheRulesOfASource(t *testing.T) {
	src := source.Of(12, 1, 22, 3, 11)
	for _, budget := range []spill.Option{spill.Memory(1), spill.Memory(1 << 20)} {
		testkit.NoError(t, xftest.CheckSource(spill.SortBy(src, lastDigit, budget), []int{1, 11, 12, 22, 3}))
		testkit.NoError(t, xftest.CheckSource(spill.DistinctBy(src, lastDigit, budget), []int{1, 12, 3}))
		testkit.NoError(t, xftest.CheckSource(spill.GroupBy(src, lastDigit, rf.First[int](), budget), []lo.Entry[int, int]{{Key: 1, Value: 1}, {Key: 2, Value: 12}, {Key: 3, Value: 3}}))
		testkit.NoError(t, xftest.CheckSource(spill.Join(merge.Inner, source.Of(2), src, lastDigit, lastDigit, budget),
			[]pair{{Left: 2, Right: 12, HasLeft: true, HasRight: true}, {Left: 2, Right: 22, HasLeft: true, HasRight: true}}))
	}
}

func TestNoExitLeavesAFile(t *testing.T) {
	dir := t.TempDir()
	left := func() int { return testkit.Holding(dir) + len(testkit.Must(os.ReadDir(dir))) }
	testkit.EveryExit(t, left, func(trip func() error) error {
		keyOf := func(v int) (int, error) { return v % 2, trip() }
		opts := []spill.Option{spill.Memory(1), spill.Dir(dir)}
		joined := spill.Join(merge.Full, source.Range(0, 3), spill.SortBy(source.Range(0, 5), keyOf, opts...), keyOf, keyOf, opts...)
		grouped := spill.GroupBy(joined, func(p pair) (int, error) { return keyOf(p.Left) }, rf.Each(func(pair) error { return trip() }), opts...)
		return testkit.Err(xf.Into(grouped, xf.Check(func(lo.Entry[int, int]) error { return trip() })))
	})
}

func TestFilesHaveNoNameWhileTheyAreInUse(t *testing.T) {
	dir := t.TempDir()
	sorted := spill.SortBy(source.Range(0, 1000), lastDigit, spill.Memory(1000), spill.Dir(dir))
	for range source.Through(sorted, xf.Take[int](1)).MustSeq() {
		testkit.Equal(t, len(testkit.Must(os.ReadDir(dir))), 0)
		if open := testkit.Holding(dir); open > 1 {
			t.Errorf("%d files are open, so those of earlier passes are not freed", open)
		}
	}
}

func TestAMissingFolderIsNamedAndOnlyMattersToALargeInput(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	lines := source.Lines(source.Text(strings.Repeat("x\n", 1000)))
	same := func(s string) (string, error) { return s, nil }
	_, err := collect(spill.SortBy(lines, same, spill.Memory(1000), spill.Dir(dir)))
	testkit.Is(t, err, fs.ErrNotExist, dir, "spill.Dir")
	testkit.Equal(t, strings.Fields(err.Error())[0], "spill.SortBy:") // and no line, which is not to blame
	testkit.Equal(t, len(testkit.Must(collect(spill.SortBy(lines, same, spill.Memory(1000), spill.Dir(t.TempDir()))))), 1000)

	small := spill.SortBy(source.Range(0, 10), lastDigit, spill.Dir(dir))
	if allocated := testkit.Allocated(func() { testkit.Must(collect(small)) }); allocated > 16<<10 {
		t.Errorf("sorting ten elements allocated %d bytes", allocated)
	}
}

func TestAKeysFailureHasItsLine(t *testing.T) {
	length := func(line string) (int, error) { return len(line), lo.Ternary(line == "bad", testkit.ErrBoom, nil) }
	testkit.Is(t, testkit.Err(collect(spill.SortBy(source.Lines(source.Text("a\nbad\n")), length))), testkit.ErrBoom, "text:2: ")
}

func TestAnElementMayExceedTheBudget(t *testing.T) {
	want := []string{"a", strings.Repeat("b", 300_000), strings.Repeat("b", 300_000) + "c", "c", strings.Repeat("d", 3000)}
	got := testkit.Must(collect(spill.SortBy(source.Of(want[4], want[2], want[0], want[3], want[1]), func(s string) (string, error) { return s, nil }, spill.Memory(20_000))))
	testkit.Equal(t, got, want)
}

func TestCancellationIsSeenInEveryPass(t *testing.T) {
	const n = 2000
	for _, budget := range []int{1000, 1 << 30} {
		for _, at := range []int{1, n, n + 1} { // while reading, before the merges, and in the last of them
			ctx, cancel := context.WithCancel(t.Context())
			calls := 0
			count := func(v int) (int, error) {
				if calls++; calls == at {
					cancel()
				}
				return 0, nil
			}
			groups := spill.GroupBy(source.Range(0, n), count, rf.SumBy(func(v int) int { return testkit.Must(count(v)) }), spill.Memory(budget))
			testkit.Same(t, testkit.Err(rf.Reduce(source.WithContext(ctx, groups), rf.Count[lo.Entry[int, int]]())), context.Canceled)
			if cancel(); calls > at+1 {
				t.Errorf("cancelled at call %d, and went on to call %d", at, calls)
			}
		}
	}
}

func TestWhatIsLiveStaysUnderHalfTheBudget(t *testing.T) {
	const budget, n = 8 << 20, 300_000
	text, base, most := strings.Repeat("x", 100), testkit.LiveHeap(), 0
	watch := xf.Tap(func(v lo.Tuple2[int, string]) {
		if v.A%50_000 == 49_999 {
			most = max(most, testkit.LiveHeap()-base)
		}
	})
	src := source.Through(source.Range(0, n), xf.CompPull(xf.Map(func(i int) lo.Tuple2[int, string] { return lo.T2(i, text) }), watch))
	one := func(lo.Tuple2[int, string]) (bool, error) { return true, nil }
	pairs := spill.Join(merge.Inner, source.Of(lo.T2(0, "")), spill.SortBy(src, one, spill.Memory(budget/2)), one, one, spill.Memory(budget/2))
	right := xf.Map(func(p merge.Pair[lo.Tuple2[int, string], lo.Tuple2[int, string]]) lo.Tuple2[int, string] {
		return p.Right
	})
	testkit.Equal(t, testkit.Must(xf.Transduce(pairs, xf.Comp(right, watch), rf.Count[lo.Tuple2[int, string]]())), n)
	if most > budget/2 {
		t.Errorf("%d bytes were live, with a budget of %d", most, budget)
	}
}

func TestBadArgumentsPanicByName(t *testing.T) {
	type job struct{ Inner struct{ Done chan int } }
	testkit.Misuses(t, map[string]func(){
		"spill.Memory: bytes is 0": func() { spill.Memory(0) },
		"spill.SortBy: nil func":   func() { spill.SortBy[int, int](source.Of(1), nil) },
		"spill.Join: the kind":     func() { spill.Join(7, source.Of(1), source.Of(1), lastDigit, lastDigit) },
		"job.Inner.Done is of type chan int, which cannot be written to disk exactly; use": func() {
			spill.SortBy(source.Of(job{}), func(job) (int, error) { return 0, nil })
		},
		"the field B of the key is of type []int, which has no order": func() {
			spill.SortBy(source.Of(1), func(int) (k lo.Tuple2[int, []int], _ error) { return k, nil })
		},
	})
}

func TestATypeMadeFromDescendingStillDescends(t *testing.T) {
	type byScore spill.Descending[int]
	groups := spill.GroupBy(source.Of(1, 3, 2), func(n int) (byScore, error) { return byScore(spill.Desc(n)), nil }, rf.Count[int]())
	keys := testkit.Must(xf.Into(groups, xf.Map(func(e lo.Entry[byScore, int]) int { return e.Key.Key })))
	testkit.Equal(t, keys, []int{3, 2, 1})
}
