package xf_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// windowsAsSlices checks each window against a run of r over its own elements, which are milliseconds. Some seconds have many of those.
func windowsAsSlices[R any](t *testing.T, r rf.Reducer[int, R]) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	all := lo.Times(1500, func(i int) int { return random.IntN([]int{3000, 9000, 90_000}[i%3]) })
	slices.Sort(all)
	at := func(ms int) time.Time { return time.UnixMilli(int64(ms)) }
	for _, size := range []int{700, 1000, 2500, 6000} {
		var want []xf.Span[R]
		for start := -6000; start < 90_000; start += 1000 {
			if members := lo.Filter(all, func(ms, _ int) bool { return start <= ms && ms < start+size }); len(members) > 0 {
				want = append(want, xf.Span[R]{Start: at(start).UTC(), End: at(start + size).UTC(), Value: testkit.Must(rf.Reduce(source.Slice(members), r))})
			}
		}
		got := testkit.Must(xf.Into(source.Slice(all), xf.TimeWindows(at, time.Duration(size)*time.Millisecond, time.Second, r)))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the windows of %d ms differ for %v", size, r)
		}
	}
}

func TestCrowdedWindows(t *testing.T) {
	by := func(n int) func(int) int { return func(ms int) int { return ms % n } }
	windowsAsSlices(t, rf.Three(rf.Sum[int](), rf.MinBy(by(7)), rf.Last[int]()))
	windowsAsSlices(t, rf.Groups(by(5), rf.Groups(by(1201), rf.Count[int]())))
	windowsAsSlices(t, rf.Both(rf.Count[int](), rf.Collect[int]()))
	windowsAsSlices(t, rf.SumBy(func(ms int) float64 { return 1 / float64(ms+1) })) // to the last bit
}

func TestASumIsNotWorkedOutForEachWindow(t *testing.T) {
	const elements = 10_000
	calls := 0
	sum := rf.SumBy(func(ms int) int { calls++; return ms })
	testkit.Must(xf.Into(source.Range(0, elements), xf.TimeWindows(func(ms int) time.Time { return time.UnixMilli(int64(ms)) }, time.Minute, time.Second, sum)))
	if calls > 2*elements {
		t.Errorf("%d calls for %d elements", calls, elements)
	}
}
