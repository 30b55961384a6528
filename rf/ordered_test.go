package rf_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func foldInts[R any](t *testing.T, n int, r rf.Reducer[int, R], opts ...xf.FoldOption) (R, error) {
	return xf.Fold(t.Context(), source.Range(0, n), xf.Identity[int](), r, opts...)
}

func failingAt(at int, err error) func(int) error {
	return func(v int) error { return lo.Ternary(v == at, err, nil) }
}

func TestInOrderGetsAllThatPrecedesAFailure(t *testing.T) {
	const n, bad = 300_000, 250_001
	for _, parts := range []int{1, 2, 100} { // large parts hand over before they end
		var got []int
		keep := rf.InOrder(rf.Each(func(v int) error { got = append(got, v); return nil }))
		_, err := xf.Fold(t.Context(), source.Range(0, n), xf.Check(failingAt(bad, testkit.ErrBoom)), keep, xf.Parts(parts))
		testkit.Same(t, err, testkit.ErrBoom)
		testkit.Equal(t, slices.Equal(got, lo.Range(bad)), true)

		// The second branch fails first, and the first gets no more than in a serial run.
		first, second := rf.InOrder(rf.Each(failingAt(bad+1, io.EOF))), rf.InOrder(rf.Each(failingAt(bad, testkit.ErrBoom)))
		testkit.Same(t, testkit.Err(foldInts(t, n, rf.Both(first, second), xf.Parts(parts))), testkit.ErrBoom)

		// A serial run stops before it comes to the failure.
		stopping := rf.InOrder(rf.Each(failingAt(bad-1, rf.ErrStop)))
		count, err := xf.Fold(t.Context(), source.Range(0, n), xf.Check(failingAt(bad, testkit.ErrBoom)), stopping, xf.Parts(parts))
		testkit.NoError(t, err)
		testkit.Equal(t, count, bad)
	}
}

func TestASlowReducerHoldsTheWorkersBack(t *testing.T) {
	million := xf.Mapcat(func(int) iter.Seq[int] { return source.Range(0, 1_000_000).MustSeq() })
	for name, tc := range map[string]struct {
		src   source.Source[int]
		stage xf.Transducer[int, int]
	}{
		"huge parts":                 {source.Range(0, 1<<30), xf.Identity[int]()},
		"an expansion":               {source.Range(0, 100), million},
		"an input that cannot split": {source.Repeat(1), xf.Identity[int]()},
	} {
		for _, chunked := range []func(int, rf.Reducer[int, int], rf.Reducer[int, int]) rf.Reducer[int, int]{nil, rf.Chunked[int, int, int], rf.ChunkedUpTo[int, int, int]} {
			synctest.Test(t, func(t *testing.T) {
				var made atomic.Int64
				slow := func(int) error { time.Sleep(time.Hour); return rf.ErrStop }
				r := rf.InOrder(rf.Each(slow))
				if chunked != nil {
					r = chunked(1000, rf.Count[int](), rf.Each(slow))
				}
				stages := xf.Comp(tc.stage, xf.Tap(func(int) { made.Add(1) }))
				testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), tc.src, stages, r, xf.Workers(2), xf.Parts(4))), 1)
				if made.Load() > 2*3*33_000 {
					t.Errorf("%s: the workers made %d elements while the first waited", name, made.Load())
				}
			})
		}
	}
}

func TestACancellationIsSeenBetweenTheElementsThatWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	seen := 0
	_, err := xf.Fold(ctx, source.Range(0, 100_000), xf.Identity[int](), rf.InOrder(rf.Each(func(int) error { seen++; cancel(); return nil })))
	testkit.Same(t, err, context.Canceled)
	testkit.Equal(t, seen, 1)
}

func TestChunked(t *testing.T) {
	batches := rf.Chunked(3, rf.Collect[int](), rf.Collect[[]int]())
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Range(0, 8), batches)), [][]int{{0, 1, 2}, {3, 4, 5}, {6, 7}})
	testkit.Equal(t, testkit.Must(foldInts(t, 8, batches, xf.Parts(2))), [][]int{{0, 1, 2}, {3, 4, 5}, {6, 7}})
	testkit.Equal(t, testkit.Must(foldInts(t, 10, rf.Chunked(500, rf.Sum[int](), rf.Collect[int]()))), []int{45})
	testkit.Equal(t, testkit.Must(foldInts(t, 0, batches)), nil)
	mixed := source.Concat(source.Of(0), source.FromSeq(slices.Values([]int{1, 2})), source.Of(3))
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), mixed, xf.Identity[int](), batches)), [][]int{{0, 1, 2}, {3}})
	upTo := rf.ChunkedUpTo(3, rf.Collect[int](), rf.Collect[[]int]())
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), mixed, xf.Identity[int](), upTo)), [][]int{{0}, {1, 2}, {3}})
	testkit.Equal(t, testkit.Must(rf.Reduce(mixed, upTo)), [][]int{{0, 1, 2}, {3}})

	firsts := rf.Chunked(3, rf.First[int](), rf.Collect[int]())
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Range(0, 8), firsts)), []int{0, 3, 6})
	byParity := rf.GroupBy(func(v int) int { return v % 2 }, firsts)
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Range(0, 8), byParity)), map[int][]int{0: {0, 6}, 1: {1, 7}})

	// OrElse does not cover one empty chunk.
	empty := rf.Chunked(3, xf.Before(xf.Filter(func(int) bool { return false }), rf.First[int]()), rf.Count[int]())
	testkit.Is(t, testkit.Err(rf.Reduce(source.Range(0, 8), rf.OrElse(empty, 0))), rf.ErrEmpty)
	testkit.NoError(t, errors.Join(xftest.CheckReducer(batches, digits), xftest.CheckReducer(rf.InOrder(rf.First[int]()), digits)))
	testkit.Misuses(t, map[string]func(){
		"rf.Chunked: size is 0":     func() { rf.Chunked(0, rf.Count[int](), rf.Count[int]()) },
		"rf.ChunkedUpTo: size is 0": func() { rf.ChunkedUpTo(0, rf.Count[int](), rf.Count[int]()) },
	})
}

func TestOrderedReducersSurviveEveryExit(t *testing.T) {
	var ledger testkit.Ledger
	held := func(r rf.Reducer[int, int]) rf.Reducer[int, int] {
		return rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
			release := ledger.Open()
			return r, func(bool) error { return release() }, nil
		})
	}
	ofBytes := func(size int, each, then rf.Reducer[int, int]) rf.Reducer[int, int] {
		return rf.On(func(n int) []byte { return make([]byte, n) }, rf.Chunked(size, rf.On(func(b []byte) int { return len(b) }, each), then))
	}
	for _, chunked := range []func(int, rf.Reducer[int, int], rf.Reducer[int, int]) rf.Reducer[int, int]{rf.Chunked[int, int, int], rf.ChunkedUpTo[int, int, int], ofBytes} {
		testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
			tripping := rf.Each(func(int) error { return trip() })
			return testkit.Err(foldInts(t, 6, held(chunked(2, held(tripping), held(tripping))), xf.Parts(2), xf.Workers(1)))
		})
	}
}

func TestFoldRefusesBeforeReadingAndNamesInOrder(t *testing.T) {
	each, key := rf.Each(func(int) error { return nil }), func(v int) int { return v }
	count := func(r rf.Reducer[int, map[int]int]) rf.Reducer[int, int] {
		return rf.Finish(r, func(m map[int]int) int { return len(m) })
	}
	path := testkit.File(t, "out", "old")
	for _, r := range []rf.Reducer[int, int]{
		each,
		xf.Before(xf.Take[int](5), rf.Count[int]()),
		count(rf.GroupBy(key, rf.InOrder(each))),
		count(rf.Route(key, func(int) rf.Reducer[int, int] { return each })),
		rf.ToFile(path, func(io.Writer) rf.Reducer[int, int] { return each }),
	} {
		unread := xf.Tap(func(int) { t.Error("an element was read") })
		testkit.Is(t, testkit.Err(xf.Fold(t.Context(), source.Range(0, 5), unread, r)), xf.ErrNotParallel, "rf.InOrder")
		testkit.Equal(t, content(path), "old")
		testkit.Equal(t, testkit.Must(foldInts(t, 5, rf.InOrder(r))), 5)
		testkit.Rewrite(t, path, "old")
	}
}

func TestAnOrderedStateIsNeitherMergedNorStored(t *testing.T) {
	for _, r := range []rf.Reducer[int, int]{rf.InOrder(rf.Count[int]()), rf.Chunked(2, rf.Count[int](), rf.Count[int]())} {
		acc := r.Start()
		testkit.Is(t, testkit.Err(acc.MarshalBinary()), xf.ErrNotParallel)
		testkit.Is(t, acc.Merge(r.Start()), xf.ErrNotParallel)
	}
}

func TestUsingOpensOnceForAFold(t *testing.T) {
	var calls strings.Builder
	r := rf.Using(func() (rf.Reducer[int, map[int]int], func(bool) error, error) {
		calls.WriteString("open ")
		return rf.CountBy(func(v int) int { return v % 2 }), func(ok bool) error { return testkit.Err(fmt.Fprint(&calls, ok)) }, nil
	})
	testkit.Equal(t, testkit.Must(foldInts(t, 1001, r)), map[int]int{0: 501, 1: 500})
	testkit.Equal(t, calls.String(), "open true")
}

func TestChunksOfAFileHaveTheirFullSize(t *testing.T) {
	var text strings.Builder
	want := make([]int, 3)
	for n := range 25_000 {
		fmt.Fprintf(&text, "%030d\n", n)
		want[n/10_000] += n
	}
	file := source.File(testkit.File(t, "a.txt", text.String()))
	sum := xf.Before(xf.TryMap(strconv.Atoi), rf.Sum[int]())
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.Lines(file), xf.Identity[string](), rf.Chunked(10_000, sum, rf.Collect[int]()))), want)
	if cut := testkit.Must(xf.Fold(t.Context(), source.Lines(file), xf.Identity[string](), rf.ChunkedUpTo(10_000, sum, rf.Collect[int]()))); len(cut) <= 3 {
		t.Errorf("ChunkedUpTo gave %v, so the file was not split", cut)
	}

	type record struct{ fields [][]byte }
	split := xf.Map(func(line []byte) *record { return &record{bytes.Fields(line)} })
	borrowing := rf.Chunked(10_000, rf.On(func(r *record) string { return string(r.fields[0]) }, sum), rf.Collect[int]())
	testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), source.BorrowedLines(file), split, borrowing)), want)
}
