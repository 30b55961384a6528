package spill_test

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func modulo(n int) func(int) (int, error) {
	return func(v int) (int, error) { return v * 7919 % n, nil }
}

func TestGroupsThatFitNeedNoDisk(t *testing.T) {
	noDisk := []spill.Option{spill.Memory(2 << 20), spill.Dir(filepath.Join(t.TempDir(), "missing"))}
	all := source.Range(0, 100_000)
	sums := testkit.Must(collect(spill.GroupBy(all, modulo(50), rf.Both(rf.Sum[int](), rf.CountBy(func(v int) int { return v % 3 })), noDisk...)))
	testkit.Equal(t, len(sums), 50)
	testkit.Equal(t, sums[0], lo.Entry[int, lo.Tuple2[int, map[int]int]]{Value: lo.T2(50*1999*2000/2, map[int]int{0: 667, 1: 666, 2: 667})})

	testkit.Says(t, testkit.Err(collect(spill.GroupBy(all, modulo(50), rf.Collect[int](), noDisk...))), "missing")
	testkit.Says(t, testkit.Err(collect(spill.GroupBy(all, modulo(50_000), rf.Count[int](), noDisk...))), "missing")
}

// sameAtAnyBudget compares r with itself inside an InOrder, which cannot combine, and so is never held in memory.
func sameAtAnyBudget[R any](t *testing.T, r rf.Reducer[int, R]) {
	t.Helper()
	outcome := func(r rf.Reducer[int, R], keys, memory int) string {
		return fmt.Sprint(testkit.Pull(spill.GroupBy(source.Range(0, 3000), modulo(keys), r, spill.Memory(memory), spill.Dir(t.TempDir())).Pull()))
	}
	for _, keys := range []int{7, 1000} {
		want := outcome(rf.InOrder(r), keys, 1<<20)
		for _, memory := range []int{2000, 20_000, 100_000, 1 << 24} {
			if got := outcome(r, keys, memory); got != want {
				t.Errorf("%v, %d keys, %d bytes:\ngot  %.300s\nwant %.300s", r, keys, memory, got, want)
			}
		}
	}
}

func TestGroupsAreTheSameAtAnyBudget(t *testing.T) {
	sameAtAnyBudget(t, rf.SumBy(func(v int) float64 { return 1 / float64(v+1) }))
	sameAtAnyBudget(t, rf.SumBy(func(v int) int { return []int{math.MaxInt, math.MaxInt, -math.MaxInt}[v/1000] }))
	sameAtAnyBudget(t, rf.Three(rf.Collect[int](), rf.First[int](), rf.Groups(func(v int) int { return v % 4 }, rf.Last[int]())))
	sameAtAnyBudget(t, rf.Any(func(v int) bool { return v%11 == 0 }))
	sameAtAnyBudget(t, rf.On(func(v int) fmt.Stringer { return nil }, rf.Last[fmt.Stringer]())) // which cannot be stored
	sameAtAnyBudget(t, xf.Before(xf.TryMap(func(v int) (int, error) {
		if v == 3 || v == 2500 {
			return 0, fmt.Errorf("bad %d", v)
		}
		return v, nil
	}), rf.Count[int]()))
}

func TestHeldGroupsCopyBorrowedElements(t *testing.T) {
	lines := source.BorrowedLines(source.Text("first\n" + strings.Repeat("other\n", 30_000)))
	groups := testkit.Must(collect(spill.GroupBy(lines, func([]byte) (int, error) { return 0, nil }, rf.First[[]byte]())))
	testkit.Equal(t, string(groups[0].Value), "first")
}

func TestHeldGroupsCountWhatTheirBytesDoNotShow(t *testing.T) {
	const budget, n = 4 << 20, 4000
	padding := strings.Repeat("x", 4000)
	id := func(line string) string { return line[:strings.IndexByte(line, ',')] }
	roomySlice := rf.New(func() []int { return make([]int, 0, 1000) }, func(s []int, _ string) []int { return s }).WithCombine(func(s, _ []int) []int { return s })
	type counts = map[int]int
	roomyMap := rf.New(func() counts { return make(counts, 1000) }, func(m counts, _ string) counts { return m }).WithCombine(func(m, _ counts) counts { return m })
	for name, tc := range map[string]struct {
		r       rf.Reducer[string, int]
		keys    int
		padding string
	}{
		"a field of each line": {rf.On(id, rf.Finish(rf.Collect[string](), func(ids []string) int { return len(ids) })), 5, padding},
		"spare capacity":       {rf.Finish(roomySlice, func([]int) int { return 0 }), n, ""},
		"room in a map":        {rf.Finish(roomyMap, func(counts) int { return 0 }), n, ""},
	} {
		base, most := testkit.LiveHeap(), 0
		lines := generated(n, func(v int) string {
			if v%1000 == 999 {
				most = max(most, testkit.LiveHeap()-base)
			}
			return fmt.Sprint(v, ",", tc.padding)
		})
		key := func(line string) (int, error) {
			v, err := strconv.Atoi(id(line))
			return v % tc.keys, err
		}
		testkit.Must(rf.Reduce(spill.GroupBy(lines, key, tc.r, spill.Memory(budget)), rf.First[lo.Entry[int, int]]()))
		if most > budget/2 {
			t.Errorf("%s: %d bytes were live, with a budget of %d", name, most, budget)
		}
	}
}

// The groups are held from the start, and get most of their elements from the disk.
func TestAHeldGroupIsFreedWhenItEnds(t *testing.T) {
	const budget, n, keys = 2 << 20, 20_000, 50
	for name, r := range map[string]rf.Reducer[string, int]{
		"Collect": rf.Finish(rf.Collect[string](), func(all []string) int { return len(all) }), "CountDistinct": rf.CountDistinct[string](),
	} {
		base, live := testkit.LiveHeap(), 0
		lines := generated(n, func(v int) string { return fmt.Sprintf("%-500d", v) })
		key := func(line string) (int, error) {
			v, err := strconv.Atoi(strings.TrimSpace(line))
			return v % keys, err
		}
		testkit.Must(rf.Reduce(spill.GroupBy(lines, key, r, spill.Memory(budget)), rf.Each(func(group lo.Entry[int, int]) error {
			if testkit.Equal(t, group.Value, n/keys); group.Key == keys-1 {
				live = testkit.LiveHeap() - base
			}
			return nil
		})))
		if live > budget {
			t.Errorf("%s: %d bytes were live at the last group, with a budget of %d", name, live, budget)
		}
	}
}

func TestHeldGroupsKeepToTheBudget(t *testing.T) {
	const budget, n = 4 << 20, 150_000
	type sketch struct{ Counts []int }
	large := rf.New(func() sketch { return sketch{make([]int, 500)} }, func(s sketch, _ int) sketch { return s }).WithCombine(func(s, _ sketch) sketch { return s })
	turnsDense := rf.New(func() sketch { return sketch{} }, func(s sketch, v int) sketch {
		if v >= 50_000 && s.Counts == nil {
			s.Counts = make([]int, 2000)
		}
		return s
	}).WithCombine(func(s, _ sketch) sketch { return s })
	keys := map[string]int{"growing states": 50, "states that jump": 500}
	for name, r := range map[string]rf.Reducer[int, int]{
		"states that jump": rf.Finish(turnsDense, func(sketch) int { return 0 }),
		"many keys":        rf.Count[int](), "large states": rf.Finish(large, func(sketch) int { return 0 }), "growing states": rf.CountDistinct[int](),
	} {
		base, most := testkit.LiveHeap(), 0
		watched := generated(n, func(v int) int {
			if v%10_000 == 0 {
				most = max(most, testkit.LiveHeap()-base)
			}
			return v
		})
		testkit.Must(rf.Reduce(spill.GroupBy(watched, modulo(cmp.Or(keys[name], n)), r, spill.Memory(budget)), rf.First[lo.Entry[int, int]]()))
		if most > budget/2 {
			t.Errorf("%s: %d bytes were live, with a budget of %d", name, most, budget)
		}
	}
}
