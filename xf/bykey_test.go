package xf_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func add(a, b int) int { return a + b }

func TestByKey(t *testing.T) {
	// The digits are 3 1 1 4 5 9 2 6 5.
	stage(t, xf.ByKey(odd, xf.Scan(0, add)), 3, 4, 5, 4, 10, 19, 6, 12, 24)
	stage(t, xf.ByKey(odd, xf.Take[int](2)), 3, 1, 4, 2)
	stage(t, xf.ByKey(odd, xf.Take[int](0)))
	stage(t, xf.ByKey(odd, xf.PartitionAll[int](4)), []int{3, 1, 1, 5}, []int{9, 5}, []int{4, 2, 6})
	stage(t, xf.ByKey(odd, xf.Comp(xf.TakeWhile(func(v int) bool { return v != 2 }), xf.PartitionAll[int](9))), []int{4}, []int{3, 1, 1, 5, 9, 5})
	stage(t, xf.ByKey(odd, xf.ByKey(func(v int) bool { return v > 4 }, xf.TakeLast[int](1))), 1, 5, 2, 6)
	stage(t, xf.Comp(xf.ByKey(odd, xf.TakeLast[int](2)), xf.Take[int](3)), 9, 5, 2)
	stage(t, xf.ByKey(odd, xf.Comp(xf.Parallel(2, xf.Map(double)), xf.TakeLast[int](1))), 10, 12)
}

func TestByKeyClosesEveryKeyOnEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		each := xf.Comp3(xf.PartitionAll[int](2), tripwire[[]int](&ledger, trip), xf.Take[[]int](2))
		return testkit.Err(xf.Into(source.Slice(digits), xf.ByKey(func(v int) int { return v % 3 }, each)))
	})
}

func TestByKeyReleasesAKeyThatHasStopped(t *testing.T) {
	var ledger testkit.Ledger
	each := xf.Comp(tripwire[int](&ledger, func() error { return nil }), xf.Take[int](1))
	open := testkit.Must(xf.Into(source.Range(0, 100), xf.Comp(xf.ByKey(double, each), xf.Map(func(int) int { return ledger.Count() }))))
	testkit.Equal(t, open, slices.Repeat([]int{1}, 100))
}

func TestByKeyDoesNotKeepTheLineThatAKeyWasCutFrom(t *testing.T) {
	line := xf.Map(func(i int) string { return fmt.Sprintf("%04d%20000s", i, "") })
	firsts := xf.ByKey(func(line string) string { return line[:4] }, xf.Take[string](1))
	before, count := testkit.LiveHeap(), 0
	testkit.Must(xf.Transduce(source.Range(0, 1000), xf.Comp(line, firsts), rf.Each(func(string) error {
		if count++; count == 1000 && testkit.LiveHeap()-before > 2<<20 {
			t.Error("1,000 short keys hold over 2 MiB")
		}
		return nil
	})))
	testkit.Equal(t, count, 1000)
}
