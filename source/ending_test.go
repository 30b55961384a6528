package source_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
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

func TestAStopAfterALiveSourceIsNoCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for closeErr, want := range map[error]error{nil: nil, io.ErrClosedPipe: io.ErrClosedPipe} {
			closing := xf.New(func() xf.Machine[int, int] {
				return xf.Machine[int, int]{Step: func(v int) (int, bool, error) { return v, true, nil }, Close: func() error { return closeErr }}
			})
			src := source.FromPush(xf.Eduction(source.Range(0, 100), closing))
			concurrent := source.Through(source.Concurrent(src, 2, sleeping), xf.Tap(func(int) { time.Sleep(time.Second) }))
			batched := source.Through(source.Batched(src, 2, time.Hour), xf.Tap(func([]int) { time.Sleep(time.Second) }))
			testkit.Same(t, testkit.Err(rf.Reduce(concurrent, rf.First[int]())), want)
			testkit.Same(t, testkit.Err(rf.Reduce(batched, rf.First[[]int]())), want)
		}
	})
}

func TestAWorkersFailureStopsTheReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ch := make(chan int)
		var received atomic.Bool
		go func() {
			ch <- 50
			ch <- 1
			time.Sleep(10 * ms) // by when the second has failed, and the first is still at work
			select {
			case ch <- 2:
				received.Store(true)
			case <-t.Context().Done():
			}
		}()
		src := source.Concurrent(source.Chan(t.Context(), ch), 2, func(ctx context.Context, n int) (int, error) {
			return n, cmp.Or(testkit.Err(sleeping(ctx, n)), lo.Ternary(n == 1, testkit.ErrBoom, nil))
		})
		testkit.Equal(t, timeline(t.Context(), src, xf.Identity[int]()), []string{"50@50", "boom@50"})
		testkit.Equal(t, received.Load(), false)
	})
}

func TestNothingIsFlushedAfterACancellation(t *testing.T) {
	for name := range drivers(t.Context(), source.Of[[]int]()) {
		ctx, cancel := context.WithCancel(t.Context())
		flushed := false
		last := xf.CompPull(xf.Tap(func(int) { cancel() }), xf.Take[int](1))
		batches := xf.CompPull3(last, xf.PartitionAll[int](9), xf.Tap(func([]int) { flushed = true }))
		_, err := drivers(t.Context(), source.Through(source.WithContext(ctx, source.Of(1, 2)), batches))[name]()
		testkit.Same(t, err, context.Canceled)
		testkit.Equal(t, flushed, false)
	}
}

func TestAContextThatIsHandedOutHasTheEarliestDeadline(t *testing.T) {
	report := func(ctx context.Context) string {
		deadline, _ := ctx.Deadline()
		left := time.Until(deadline)
		<-ctx.Done()
		return fmt.Sprint(left, ctx.Err())
	}
	for early := range 3 {
		for _, kind := range []string{"Pages", "NewContext", "Concurrent"} {
			synctest.Test(t, func(t *testing.T) {
				var contexts [3]context.Context // of the driver, of WithContext, and of Pages or a second WithContext
				for i := range contexts {
					ctx, cancel := context.WithTimeout(t.Context(), lo.Ternary(i == early, time.Second, time.Hour))
					defer cancel()
					contexts[i] = ctx
				}
				var got string
				src := map[string]source.Source[int]{
					"Pages": source.Pages(contexts[2], func(ctx context.Context, _ int) ([]int, int, error) {
						got = report(ctx)
						return nil, 0, ctx.Err()
					}),
					"NewContext": source.WithContext(contexts[2], source.NewContext(func(ctx context.Context) (source.Cursor[int], error) {
						got = report(ctx)
						return nil, ctx.Err()
					})),
					"Concurrent": source.Concurrent(source.WithContext(contexts[2], source.Of(1)), 1, func(ctx context.Context, _ int) (int, error) {
						got = report(ctx)
						return 0, ctx.Err()
					}),
				}[kind]
				_, err := xf.TransduceContext(contexts[0], source.WithContext(contexts[1], src), xf.Identity[int](), rf.Count[int]())
				testkit.Same(t, err, context.DeadlineExceeded)
				testkit.Equal(t, got, "1s context deadline exceeded")
			})
		}
	}
}

func TestUsersCodeGetsErrorsAsTheyAre(t *testing.T) {
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100)))
	fail := xf.Parallel(1, xf.Check(func(string) error { return testkit.ErrBoom }))
	var seen []error

	group := xf.GroupAdjacent(func(string) int { return 0 }, xf.Before(fail, rf.Count[string]()))
	_, err := xf.Into(lines, xf.Catch(group, func(_ string, err error) error { seen = append(seen, err); return err }))
	seen = append(seen, err)

	watch := xf.NewExpanding(func(emit func(string) error) xf.Sink[string] {
		return xf.Sink[string]{Step: func(s string) error { seen = append(seen, emit(s)); return seen[len(seen)-1] }}
	})
	_, err = xf.Into(lines, xf.Comp(watch, fail))
	seen = append(seen, err, testkit.Err(xf.Into(struct{ rf.Reducible[string] }{lines}, fail)))
	seen = slices.DeleteFunc(seen, func(err error) bool { return err == nil })
	testkit.Equal(t, len(seen), 5)
	for _, err := range seen {
		testkit.Same(t, err, testkit.ErrBoom)
	}
}

func TestAFailureAfterOneThatWasCaughtHasItsLine(t *testing.T) {
	fail := xf.Parallel(1, xf.Check(func(string) error { return io.EOF }))
	group := xf.GroupAdjacent(func(string) int { return 0 }, xf.Before(fail, rf.Count[string]()))
	check := xf.Check(func(s string) error { return lo.Ternary(s == "bad", testkit.ErrBoom, nil) })
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100) + "bad"))
	_, err := xf.Into(lines, xf.Comp(check, xf.Catch(group, func(string, error) error { return nil })))
	testkit.Is(t, err, testkit.ErrBoom, "text:101")
}

func TestManyFailuresToEndAreCheapToPrint(t *testing.T) {
	failing := rf.Using(func() (rf.Reducer[int, int], func(bool) error, error) {
		return rf.Count[int](), func(bool) error { return errors.New("cannot end") }, nil
	})
	_, err := rf.Reduce(source.Range(0, 10_000), rf.Route(func(v int) int { return v }, func(int) rf.Reducer[int, int] { return failing }))
	var text string
	if bytes := testkit.Allocated(func() { text = err.Error() }); bytes > 4<<20 {
		t.Errorf("printing allocated %d bytes", bytes)
	}
	testkit.Equal(t, strings.Count(text, "cannot end"), 10_000)
}
