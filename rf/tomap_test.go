package rf_test

import (
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestToMapKeepsTheLastValueOfManyKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys, from := rapid.SampledFrom([]int{5, 1024, 1500, 4000, 20_000}).Draw(t, "keys"), rapid.SampledFrom([]int{20_000, 8000}).Draw(t, "newFrom")
		entry := func(v int) (int, int) {
			if v >= from {
				return v / 2, v
			}
			return v % keys, v
		}
		input, want := upTo(20_000), map[int]int{}
		for _, v := range input {
			key, value := entry(v)
			want[key] = value
		}
		if got := testkit.Must(inPieces(t, rf.ToMap(entry), input, 2).Result()); !maps.Equal(got, want) {
			t.Fatalf("got %d entries, which are not the %d wanted", len(got), len(want))
		}
	})
}

func TestALargeToMapOfInterfaces(t *testing.T) {
	acc := rf.ToMap(func(v any) (any, bool) { return v, true }).Start()
	for v := range 3000 {
		testkit.NoError(t, acc.Step(v))
	}
	for _, v := range []float64{math.NaN(), math.NaN(), 0, math.Copysign(0, -1)} {
		testkit.NoError(t, acc.Step(v))
	}
	other := rf.ToMap(func(v any) (any, bool) { return v, true }).Start()
	testkit.NoError(t, other.Merge(acc))
	testkit.Equal(t, len(testkit.Must(other.Result())), 3002)

	acc = rf.ToMap(func(v any) (any, bool) { return v, true }).Start()
	for v := range 3000 {
		testkit.NoError(t, acc.Step(v))
	}
	testkit.Says(t, testkit.Panic(func() { _ = acc.Step([]int{}) }), "unhashable")
}

func TestToMapHoldsLittleWhenKeysRepeat(t *testing.T) {
	const keys, n = 5000, 500_000
	r := rf.ToMap(func(v int) (int, int) { return v % keys, v })
	for _, piece := range []int{n, 2000} {
		before, total := testkit.LiveHeap(), r.Start()
		for from := 0; from < n; from += piece {
			acc := r.Start()
			testkit.Must(rf.Reduce(source.Range(from, from+piece), rf.Each(acc.Step)))
			testkit.NoError(t, total.Merge(acc))
		}
		if each := (testkit.LiveHeap() - before) / keys; each > 200 {
			t.Errorf("in pieces of %d, a key takes %d bytes", piece, each)
		}
		testkit.Equal(t, len(testkit.Must(total.Result())), keys)
	}
}

func TestToMapMakesOneLargeMap(t *testing.T) {
	const n = 150_000
	r := rf.ToMap(func(v int) (int, [7]int64) { return v, [7]int64{} })
	growing := testkit.Allocated(func() {
		all := map[int][7]int64{}
		for v := range n {
			all[v] = [7]int64{}
		}
	})
	if bytes := testkit.Allocated(func() {
		testkit.Equal(t, len(testkit.Must(xf.Fold(t.Context(), source.Range(0, n), xf.Identity[int](), r, xf.Parts(4)))), n)
	}); bytes > growing*5/4 {
		t.Errorf("a fold allocated %d bytes, and one map that grows takes %d", bytes, growing)
	}
}
