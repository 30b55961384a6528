package xf_test

import (
	"iter"
	"os"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestHugeExpansionHasAFlatHeap(t *testing.T) {
	size := int64(testkit.Size(10_000_000, 1_000_000))
	base, growth := testkit.LiveHeap(), 0
	expansion := xf.Eduction(source.Of(size), xf.Comp(
		xf.Mapcat(func(n int64) iter.Seq[int64] { return source.Range(0, n).MustSeq() }),
		xf.Tap(func(v int64) {
			if v%1_000_000 == 999_999 {
				growth = max(growth, testkit.LiveHeap()-base)
			}
		}),
	))
	pushed := testkit.Must(rf.Reduce(expansion, rf.Sum[int64]()))

	var pulled int64
	c := source.FromPush(expansion).Pull()
	for v, ok, _ := c.Next(); ok; v, ok, _ = c.Next() {
		pulled += v
	}
	sum := size * (size - 1) / 2
	testkit.Equal(t, []int64{pushed, pulled}, []int64{sum, sum})
	if t.Logf("the live heap grew by %d bytes", growth); growth > 256<<10 {
		t.Fail()
	}
}

func TestWithOpenHasOneFileAtATime(t *testing.T) {
	path := testkit.File(t, "one.txt", "a\nb\n")
	var previous *os.File
	lines := xf.Comp3(xf.Take[string](10_000), xf.WithOpen(os.Open), xf.MapcatSource(func(f *os.File) source.Source[string] {
		if previous != nil {
			testkit.Is(t, previous.Close(), os.ErrClosed)
		}
		previous = f
		return source.Lines(source.Reader(f))
	}))
	testkit.Equal(t, testkit.Must(xf.Transduce(source.Repeat(path), lines, rf.Count[string]())), 20_000)
	testkit.Is(t, previous.Close(), os.ErrClosed)
}

func TestNoAllocationPerElement(t *testing.T) {
	pair := []int{1, 2}
	pull := xf.CompPull5(xf.Map(double), xf.Remove(odd), xf.Drop[int](1), xf.Dedupe[int](), xf.Take[int](1<<30))
	push := xf.Comp(pull, xf.MapcatSlice(func(int) []int { return pair }))
	allocations := func(n int) float64 {
		return testing.AllocsPerRun(5, func() {
			testkit.Must(xf.Transduce(source.Range(0, n), push, rf.Sum[int]()))
			c := source.Through(source.Range(0, n), pull).Pull()
			for _, ok, _ := c.Next(); ok; _, ok, _ = c.Next() {
			}
		})
	}
	testkit.Equal(t, allocations(10_000), allocations(10))
}
