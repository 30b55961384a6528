package source_test

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestUntil(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*ms)
		defer cancel()
		pages := source.Pages(t.Context(), func(ctx context.Context, page int) ([]int, int, error) {
			return []int{page, page}, page + 1, testkit.Err(sleeping(ctx, 2))
		})
		slow := xf.Tap(func(int) { time.Sleep(4 * ms) })
		testkit.Equal(t, timeline(t.Context(), source.Until(ctx, pages), slow), []string{"0@6", "0@10", "<nil>@10"})
		testkit.Equal(t, timeline(t.Context(), source.Until(ctx, source.Repeat(1)), slow), []string{"<nil>@0"})

		// A step's own error is not taken for the shutdown, and a cancelled run fails.
		ctx, cancel = context.WithCancel(t.Context())
		_, err := rf.Reduce(source.Until(ctx, source.Repeat(1)), rf.Each(func(int) error { cancel(); return ctx.Err() }))
		testkit.Same(t, err, context.Canceled)
		ctx, cancel = context.WithTimeout(t.Context(), 5*ms)
		defer cancel()
		testkit.Equal(t, timeline(ctx, source.Until(ctx, idleAfter()), slow), []string{"context deadline exceeded@5"})
	})
}

// shutDown runs build's source under an Until that ends after a second, with every driver, and wants the same from each.
func shutDown[T any](t *testing.T, build func() source.Source[T], want ...T) {
	t.Helper()
	for name := range drivers(t.Context(), source.Of[T]()) {
		synctest.Test(t, func(t *testing.T) {
			shutdown, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			got, err := drivers(t.Context(), source.Until(shutdown, build()))[name]()
			testkit.NoError(t, err)
			testkit.Equal(t, got, want)
		})
	}
}

func itself(v int) (int, error) { return v, nil }

func TestUntilEndsTheInputOfASort(t *testing.T) {
	shutDown(t, func() source.Source[int] { return spill.SortBy(idleAfter(3, 1, 2), itself) }, 1, 2, 3)
	shutDown(t, func() source.Source[int] { return spill.SortBy(idleAfter(3, 1, 2), itself, spill.Memory(1)) }, 1, 2, 3)
	shutDown(t, func() source.Source[int] { return spill.DistinctBy(idleAfter(3, 1, 3), itself) }, 1, 3)
	shutDown(t, func() source.Source[lo.Entry[int, int]] {
		return spill.GroupBy(idleAfter(3, 1, 3), itself, rf.Count[int]())
	}, lo.Entry[int, int]{Key: 1, Value: 1}, lo.Entry[int, int]{Key: 3, Value: 2})
	shutDown(t, func() source.Source[merge.Pair[int, int]] {
		return spill.Join(merge.Inner, source.Of(1, 2), idleAfter(2, 3), itself, itself)
	}, merge.Pair[int, int]{Left: 2, Right: 2, HasLeft: true, HasRight: true})
}

func TestUntilMakesNoPairWithAMissingSide(t *testing.T) {
	key, both := func(v int) int { return v }, merge.Pair[int, int]{Left: 1, Right: 1, HasLeft: true, HasRight: true}
	shutDown(t, func() source.Source[merge.Pair[int, int]] { return merge.ZipLongest(source.Of(1, 2), idleAfter(1)) }, both)
	shutDown(t, func() source.Source[merge.Pair[int, int]] {
		return merge.Join(merge.Left, source.Of(1, 5), idleAfter(1, 2), key, key)
	}, both)
	shutDown(t, func() source.Source[lo.Tuple2[int, int]] { return merge.ZipStrict(source.Of(1, 2), idleAfter(1)) }, lo.T2(1, 1))
	shutDown(t, func() source.Source[int] {
		return merge.Lockstep(func(a, b int) int { return 10*a + b }, source.Of(1, 2), idleAfter(3))
	}, 13)
	for _, kind := range []merge.Kind{merge.Left, merge.Full} {
		shutDown(t, func() source.Source[merge.Pair[int, int]] {
			return spill.Join(kind, source.Of(1, 5), idleAfter(1), itself, itself)
		}, both)
		shutDown(t, func() source.Source[merge.Pair[int, int]] {
			return spill.Join(kind, idleAfter(1, 2), source.Of(1, 5), itself, itself)
		}, both, merge.Pair[int, int]{Left: 2, HasLeft: true})
		shutDown(t, func() source.Source[merge.Pair[int, int]] {
			return spill.Join(kind, idleAfter(1), idleAfter(1), itself, itself)
		})
	}
	shutDown(t, func() source.Source[merge.Pair[int, int]] {
		return spill.Join(merge.Right, idleAfter(1), source.Of(1, 5), itself, itself)
	}, both)
	// The 5 has been read, so it comes out.
	shutDown(t, func() source.Source[int] { return merge.Sorted(cmp.Compare[int], source.Of(5, 6), idleAfter(1)) }, 1, 5)
}

func TestUntilReachesIntoAnExpansion(t *testing.T) {
	shutDown(t, func() source.Source[int] {
		return source.FromPush(xf.Eduction(source.Of(1, 2), xf.MapcatSource(func(v int) source.Source[int] { return idleAfter(v, v) })))
	}, 1, 1)
	// These batches come out only after the shutdown, and must not be lost on their way apart.
	shutDown(t, func() source.Source[int] {
		return source.FromPush(xf.Eduction(idleAfter(1, 2, 3), xf.Comp(xf.PartitionAll[int](9), xf.MapcatSource(source.Slice[int]))))
	}, 1, 2, 3)
	shutDown(t, func() source.Source[int] {
		held := source.Batched(idleAfter(2), 9, time.Hour)
		return source.FromPush(xf.Eduction(held, xf.MapcatSource(func(vs []int) source.Source[int] { return source.Range(0, vs[0]) })))
	}, 0, 1)
}

func TestUntilReachesThroughACursorOfOurs(t *testing.T) {
	shutDown(t, func() source.Source[[]int] {
		return source.New(func() (source.Cursor[[]int], error) {
			return source.Batched(idleAfter(1, 2, 3), 2, time.Hour).Pull(), nil
		})
	}, []int{1, 2}, []int{3})
}

func TestUntilHidesNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	failing := source.FromSeq2(func(yield func(int, error) bool) {
		cancel()
		yield(0, testkit.ErrBoom)
	})
	testkit.Same(t, testkit.Err(source.Collect(source.Until(ctx, failing))), testkit.ErrBoom)

	// A key func that has a context of its own is cancelled along with the input.
	ctx, cancel = context.WithCancel(t.Context())
	sorted := spill.SortBy(source.Of(1), func(int) (int, error) { cancel(); return 0, ctx.Err() })
	testkit.Same(t, testkit.Err(source.Collect(source.Until(ctx, sorted))), context.Canceled)
}

// readOnce is a pipe that has one write in it. To read it again would be to wait for ever.
type readOnce struct {
	t       *testing.T
	written string
	onRead  func()
}

func (r *readOnce) Read(p []byte) (int, error) {
	if r.written == "" {
		r.t.Error("the pipe was read after the shutdown")
		return 0, io.EOF
	}
	n := copy(p, r.written)
	r.written = r.written[n:]
	r.onRead()
	return n, nil
}

func TestUntilDeliversTheWholeLinesThatItTookFromAPipe(t *testing.T) {
	for _, format := range textFormats {
		for _, n := range []int{3, 5000} {
			text := strings.TrimSuffix(format.text(0, n), format.end) + strings.Split(format.row, "%")[0] + "12" // of which the rest has not come
			for _, zipped := range []bool{false, true} {
				for driver := range drivers(t.Context(), source.Of[int]()) {
					shutdown, end := context.WithCancel(t.Context())
					in := source.Reader(&readOnce{t, lo.Ternary(zipped, testkit.Gzip(text), text), end})
					got, err := drivers(t.Context(), source.Until(shutdown, format.read(lo.Ternary(zipped, in.Gzip(), in))))[driver]()
					if err != nil || !slices.Equal(got, lo.Range(n)) {
						t.Errorf("%s, gzip %v, %s: got %d elements and %v, want the %d", format.name, zipped, driver, len(got), err, n)
					}
				}
			}
		}
	}
}

func TestUntilDeliversWhatWasSentOnAChannel(t *testing.T) {
	for driver := range drivers(t.Context(), source.Of[int]()) {
		for _, endAt := range []int{0, 1} { // before the run, or during it
			shutdown, end := context.WithCancel(t.Context())
			ch := make(chan int, 4)
			ch <- 1
			ch <- 2
			ch <- 3
			if endAt == 0 {
				end()
			}
			busy := xf.Tap(func(v int) { // a sender that never rests must not keep the run going
				if end(); v > endAt {
					ch <- 9
				}
			})
			got, err := drivers(t.Context(), source.Until(shutdown, source.Through(source.Chan(shutdown, ch), busy)))[driver]()
			testkit.NoError(t, err)
			testkit.Equal(t, got, []int{1, 2, 3})
		}
	}

	shutdown, end := context.WithCancel(t.Context())
	end()
	ch := make(chan int, 4)
	ch <- 1
	ch <- 2
	ch <- 3
	testkit.Equal(t, testkit.Must(source.Collect(source.Until(shutdown, source.Batches(shutdown, ch, 2, time.Hour)))), [][]int{{1, 2}, {3}})
}

func TestUntilReachesThroughFiles(t *testing.T) {
	dir := filepath.Dir(testkit.File(t, "a.txt", "1\n2\n3\n"))
	testkit.Rewrite(t, filepath.Join(dir, "b.txt"), "4\n")
	for _, pulled := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		stages := xf.CompPull(xf.Tap(func(line string) {
			if line == "2" {
				cancel()
			}
		}), xf.PartitionAll[string](100))
		src := source.Until(ctx, source.Files(filepath.Join(dir, "*"), func(in source.Input) source.Source[[]string] {
			return source.Through(source.Lines(in), stages)
		}))
		var got [][]string
		if pulled {
			got = testkit.Must(testkit.Pull(src.Pull()))
		} else {
			got = testkit.Must(rf.Reduce(src, rf.Collect[[]string]()))
		}
		cancel()
		testkit.Equal(t, got, [][]string{{"1", "2"}})
	}
}
