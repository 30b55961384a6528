package rf_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// groupsAsAMapDoes checks the groups of keys, and their order, against a Go map in which NaN is one key: serial, folded, and merged by hand.
func groupsAsAMapDoes[K comparable](t *testing.T, key func(i int) K) {
	t.Helper()
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]K, testkit.Size(20_000, 7000))
	var want []lo.Entry[K, []int]
	numbers, isNaN := map[K]int{}, func(key K) bool { same := key; return same != key }
	for i := range keys {
		keys[i] = key(random.IntN(6000))
		n, seen := numbers[keys[i]]
		if isNaN(keys[i]) {
			n = slices.IndexFunc(want, func(e lo.Entry[K, []int]) bool { return fmt.Sprint(e.Key) == fmt.Sprint(keys[i]) })
			seen = n >= 0
		}
		if !seen {
			n, numbers[keys[i]], want = len(want), len(want), append(want, lo.Entry[K, []int]{Key: keys[i]})
		}
		want[n].Value = append(want[n].Value, i)
	}
	all, wantText := source.Range(0, len(keys)), fmt.Sprint(want)
	for _, each := range []rf.Reducer[int, []int]{rf.Collect[int](), xf.Before(xf.Identity[int](), rf.Collect[int]())} { // of which the first is batched
		r := rf.Groups(func(i int) K { return keys[i] }, each)
		left, right, cut := r.Start(), r.Start(), len(keys)*45/100
		testkit.NoError(t, errors.Join(source.Range(0, cut).Reduce(left.Step), source.Range(cut, len(keys)).Reduce(right.Step), left.Merge(right)))
		for how, got := range map[string][]lo.Entry[K, []int]{
			"serial":      testkit.Must(rf.Reduce(all, r)),
			"merged":      testkit.Must(left.Result()),
			"small parts": testkit.Must(xf.Fold(t.Context(), all, xf.Identity[int](), r)),
			"large parts": testkit.Must(xf.Fold(t.Context(), all, xf.Identity[int](), r, xf.Parts(3), xf.Workers(5))),
		} {
			if fmt.Sprint(got) != wantText { // which tells -0 from 0, and takes NaN for itself
				t.Fatalf("%s, with keys of type %T: got %d groups, which are not the %d of a map", how, keys[0], len(got), len(want))
			}
		}
	}
}

func TestKeysAreEqualAsInAMap(t *testing.T) {
	text := func(i int) string {
		return strings.Repeat("\x00", i%21) + strconv.Itoa(i / 21)[:min(i%5, 1)] + strings.Repeat("k", i/210*7)
	}
	floats := []float64{math.Copysign(0, -1), 0, math.NaN(), math.Inf(1)}
	float := func(i int) float64 { return lo.Ternary(i%50 == 0, floats[i/50%4], float64(i)) }
	type padded struct {
		A int8
		_ int32
		B int64
		C bool
		D uint16
	}
	groupsAsAMapDoes(t, func(i int) int { return (i - 3000) << (i % 60) })
	groupsAsAMapDoes(t, func(i int) int16 { return int16(i - 3000) })
	groupsAsAMapDoes(t, func(int) struct{} { return struct{}{} })
	groupsAsAMapDoes(t, text)
	groupsAsAMapDoes(t, func(i int) string {
		return lo.Ternary(i%2000 == 0, strings.Repeat("x", 1023+i/2000), strconv.Itoa(i))
	})
	groupsAsAMapDoes(t, func(i int) [2]string { s := text(i); return [2]string{s[:len(s)/2*(i%3)], s[len(s)/2*(i%3):]} })
	groupsAsAMapDoes(t, func(i int) padded { return padded{A: int8(i), B: -int64(i / 300), C: i%2 == 0, D: uint16(i % 7 << 8)} })
	groupsAsAMapDoes(t, func(i int) lo.Tuple2[string, float64] { return lo.T2(text(i%3), float(i)) })
	groupsAsAMapDoes(t, func(i int) any { return []any{i / 4, float(i), text(i), nil}[i%4] })
	groupsAsAMapDoes(t, func(i int) time.Time { return time.Unix(int64(i), 0).UTC() })
}

func TestFuncsAreCalledForEachElementInTurnWithManyKeys(t *testing.T) {
	var got, want []string
	note := func(name string) func(int) int {
		return func(v int) int { got = append(got, fmt.Sprint(name, v)); return v }
	}
	each := rf.Finish(rf.Both(rf.SumBy(note("a")), rf.On(note("b"), rf.Max[int]())), func(t lo.Tuple2[int, int]) int { return note("finish")(t.A) })
	for i := range 5000 {
		want = append(want, fmt.Sprint("key", i), fmt.Sprint("a", i), fmt.Sprint("b", i))
	}
	for i := range 5000 {
		want = append(want, fmt.Sprint("finish", i))
	}
	testkit.Must(rf.Reduce(source.Range(0, 5000), rf.GroupBy(note("key"), each)))
	testkit.Equal(t, slices.Equal(got, want), true)
	got = nil
	testkit.Must(xf.Fold(t.Context(), source.Range(0, 5000), xf.Identity[int](), rf.Groups(note("key"), each), xf.Workers(1), xf.Parts(2)))
	testkit.Equal(t, slices.Equal(got, want), true)
}

func TestABorrowedLineIsNotHeldWithManyKeys(t *testing.T) {
	var text strings.Builder
	want := map[string]lo.Tuple2[int, int]{}
	for i := range 60_000 {
		line := strings.Repeat("k", i%3*9) + strconv.Itoa(i%9000)
		text.WriteString(line + "\n")
		want[line] = lo.T2(want[line].A+1, want[line].B+int(line[len(line)-1]))
	}
	lines := source.BorrowedLines(source.File(testkit.File(t, "keys", text.String())))
	r := rf.GroupBy(mem.String, rf.Both(rf.Count[[]byte](), rf.SumBy(func(line []byte) int { return int(line[len(line)-1]) })))
	testkit.Equal(t, maps.Equal(testkit.Must(rf.Reduce(lines, r)), want), true)
	testkit.Equal(t, maps.Equal(testkit.Must(xf.Fold(t.Context(), lines, xf.Identity[[]byte](), r)), want), true)
}

func TestManyGroupsAreStoredWithWhatIsQueued(t *testing.T) {
	acc := rf.GroupBy(strconv.Itoa, rf.Sum[int]()).Start()
	testkit.NoError(t, source.Range(0, 3000).Reduce(acc.Step))
	resumed := testkit.Must(rf.Groups(strconv.Itoa, rf.Sum[int]()).Resume(testkit.Must(acc.MarshalBinary())))
	testkit.NoError(t, errors.Join(source.Range(0, 4000).Reduce(resumed.Step), acc.Close()))
	testkit.Equal(t, testkit.Must(resumed.Result()), lo.Times(4000, func(i int) lo.Entry[string, int] {
		return lo.Entry[string, int]{Key: strconv.Itoa(i), Value: lo.Ternary(i < 3000, 2*i, i)}
	}))
}

func TestManyWorkersDoNotHoldATableEach(t *testing.T) {
	keys := testkit.Size(400_000, 100_000)
	rows := 10 * keys
	peak := func(workers int, src source.Source[int]) int {
		var most atomic.Int64
		before := testkit.LiveHeap()
		watch := xf.Tap(func(v int) {
			if v%(rows/4) == rows/5 {
				most.Store(max(most.Load(), int64(testkit.LiveHeap()-before)))
			}
		})
		testkit.Must(xf.Fold(t.Context(), src, watch, rf.Groups(func(v int) int { return v * 7919 % keys }, rf.Count[int]()), xf.Workers(workers)))
		return int(most.Load())
	}
	one := peak(1, source.FromSeq(source.Range(0, rows).MustSeq()))
	if many := peak(16, source.Range(0, rows)); many > 4*one || one > 160*keys {
		t.Errorf("one table takes %d bytes, and 16 workers %d", one, many)
	}
}

func TestAFoldOfManyGroupsSurvivesEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		closing := xf.New(func() xf.Machine[int, int] {
			return xf.Machine[int, int]{Step: func(v int) (int, bool, error) { return v, true, nil }, Close: ledger.Open()}
		}).Stateless()
		seldom := xf.Check(func(v int) error {
			if v%2500 != 0 {
				return nil
			}
			return trip()
		})
		each := xf.Before(xf.CompPull(closing, seldom), rf.Count[int]())
		return testkit.Err(xf.Fold(t.Context(), source.Range(0, 7500), xf.Identity[int](), rf.Groups(func(v int) int { return v % 2100 }, each), xf.Parts(3)))
	})
}

// A source that does not split is one part, however long it is.
func TestGroupsOfOneLongPartHoldLittle(t *testing.T) {
	const count, groups, size = 20_000, 1100, 2000
	type record struct {
		id   int
		text string
	}
	type mixedKey struct {
		id   float64 // so that the key is not packed into bytes
		text string
	}
	type wide [size]byte
	id, text := func(r record) int { return r.id % groups }, func(r record) string { return r.text }
	for name, r := range map[string]rf.Reducer[record, int]{
		"Last":      groupCount(id, rf.Last[record]()),
		"MaxBy":     groupCount(id, rf.MaxBy(func(r record) int { return r.id })),
		"Min":       groupCount(id, rf.On(text, rf.Min[string]())),
		"an array":  groupCount(id, rf.On(func(record) wide { return wide{} }, rf.Last[wide]())),
		"long keys": groupCount(func(r record) mixedKey { return mixedKey{float64(id(r)), r.text} }, rf.Count[record]()),
	} {
		runtime.GC() // with LiveHeap's, this empties the pools that the last case filled
		before, most := testkit.LiveHeap(), 0
		records := source.FromSeq(func(yield func(record) bool) {
			for i := 0; i < count && yield(record{i, strings.Repeat("x", size)}); i++ {
			}
			most = testkit.LiveHeap() - before
		})
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), records, xf.Identity[record](), r)), groups)
		if most > count*size/2 {
			t.Errorf("%s holds %d bytes of the %d that it was given", name, most, count*size)
		}
	}
}

func groupCount[T any, K comparable, R any](key func(T) K, r rf.Reducer[T, R]) rf.Reducer[T, int] {
	return rf.Finish(rf.Groups(key, r), func(groups []lo.Entry[K, R]) int { return len(groups) })
}
