package merge_test

import (
	"math"
	"slices"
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

// A quote has a key, and a time in seconds.
type quote struct{ ID, Key, At int }

func (q quote) keyAndTime() (int, time.Time) {
	return q.Key, q.time().In(time.FixedZone("", 3600*(q.ID%3)))
}

func (q quote) time() time.Time { return time.Unix(int64(q.At), 0) }

func asOf(left, right source.Source[quote]) source.Source[merge.Pair[quote, quote]] {
	return merge.AsOf(left, right, quote.keyAndTime, quote.keyAndTime)
}

func TestAsOfAgainstASearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func() (all []quote) {
			for id, at := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(-5, 5), 0, 10).Draw(t, "times"))) {
				all = append(all, quote{id, rapid.IntRange(0, 2).Draw(t, "key"), at})
			}
			return all
		}
		left, right := draw(), draw()
		var want []merge.Pair[quote, quote]
		for _, a := range left {
			b, _, found := lo.FindLastIndexOf(right, func(b quote) bool { return b.Key == a.Key && b.At <= a.At })
			want = append(want, merge.Pair[quote, quote]{Left: a, Right: b, HasLeft: true, HasRight: found})
		}
		testkit.NoError(t, xftest.CheckSource(asOf(source.Slice(left), source.Slice(right)), want))
	})
}

func TestAsOfRefusesDisorderAndItsRemediesWork(t *testing.T) {
	trades := source.Of(quote{At: 3})
	quotes := source.JSONLines[quote](source.File(testkit.File(t, "quotes.jsonl", `{"At":1}`+"\n"+`{"At":4}`+"\n"+`{"At":2}`)))
	pairs := rf.Collect[merge.Pair[quote, quote]]()
	testkit.Is(t, testkit.Err(rf.Reduce(asOf(trades, quotes), pairs)), merge.ErrUnsorted,
		"quotes.jsonl:3", "the right source", "T00:00:02Z", "T00:00:04Z", "spill.SortBy", "xf.Reorder")
	testkit.Is(t, testkit.Err(rf.Reduce(asOf(quotes, trades), pairs)), merge.ErrUnsorted, "quotes.jsonl:3", "the left source")
	for _, sorted := range []source.Source[quote]{
		spill.SortBy(quotes, func(q quote) (time.Time, error) { return q.time(), nil }),
		source.FromPush(xf.Eduction(quotes, xf.Reorder(quote.time, time.Minute, nil))),
	} {
		testkit.Equal(t, testkit.Must(rf.Reduce(asOf(trades, sorted), pairs))[0].Right, quote{At: 2})
	}
}

func TestAsOfHoldsOneElementForEachKey(t *testing.T) {
	const n = 300_000
	keyAndTime := func(v int) (float64, time.Time) { return []float64{0, 1, math.NaN()}[v%3], time.Unix(int64(v), 0) }
	before := testkit.LiveHeap()
	testkit.Must(rf.Reduce(merge.AsOf(source.Of(n), source.Range(0, n), keyAndTime, keyAndTime), rf.Each(func(p merge.Pair[int, int]) error {
		testkit.Equal(t, p.Right, n-3)
		if held := testkit.LiveHeap() - before; held > 1<<19 {
			t.Errorf("it holds %d bytes", held)
		}
		return nil
	})))
}
