package rf_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func TestTopKEqualsAStableSort(t *testing.T) {
	byTens := func(a, b int) int { return a/10 - b/10 }
	rapid.Check(t, func(t *rapid.T) {
		k, input := rapid.IntRange(0, 6).Draw(t, "k"), rapid.SliceOfN(rapid.IntRange(0, 49), 0, 60).Draw(t, "input")
		sorted := slices.SortedStableFunc(slices.Values(input), func(a, b int) int { return byTens(b, a) })
		want := append([]int(nil), sorted[:min(k, len(sorted))]...)
		testkit.Equal(t, testkit.Must(inPieces(t, rf.TopK(k, byTens), input, 3).Result()), want)
	})
}

func TestASmallTopKAllocatesOnlyItsResult(t *testing.T) {
	const groups = 5000
	r := rf.Groups(func(v int) int { return v % groups }, rf.TopK(2, func(a, b int) int { return a - b }))
	if count := testing.AllocsPerRun(1, func() { testkit.Must(rf.Reduce(source.Range(0, 10*groups), r)) }); count > groups*3/2 {
		t.Errorf("%v allocations for %d groups", count, groups)
	}
}

func TestTopKIsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, k := rapid.SliceOfN(rapid.IntRange(0, 99), 0, 50).Draw(t, "values"), rapid.IntRange(0, 12).Draw(t, "k")
		got := testkit.Must(rf.Reduce(source.Slice(values), rf.TopK(k, func(a, b int) int { return a/10 - b/10 })))
		slices.SortStableFunc(values, func(a, b int) int { return b/10 - a/10 })
		testkit.Equal(t, got, values[:min(k, len(values))])
	})
}
