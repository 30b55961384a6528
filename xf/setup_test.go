package xf_test

import (
	"testing"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestAShortRunAllocatesLittle(t *testing.T) {
	ints := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	stages := xf.Comp3(
		xf.Map(func(n int) int { return 3 * n }),
		xf.Filter(func(n int) bool { return n%2 == 0 }),
		xf.Map(func(n int) int { return n + 1 }),
	)
	allocs := testing.AllocsPerRun(100, func() {
		if sum, err := xf.Transduce(source.Slice(ints), stages, rf.Sum[int]()); sum != 65 || err != nil {
			t.Fatalf("got %d, %v; want 65", sum, err)
		}
	})
	if allocs > 14 {
		t.Errorf("a run over ten ints makes %v allocations; want at most 14", allocs)
	}
}
