package source_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

const ms = time.Millisecond

// sleeping takes as many milliseconds as its input says, or until its context ends.
func sleeping(ctx context.Context, n int) (int, error) {
	select {
	case <-time.After(time.Duration(n) * ms):
		return n, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// idleAfter returns a source that gives vs and then waits for ever.
func idleAfter(vs ...int) source.Source[int] {
	return source.Concat(source.Slice(vs), source.Chan(context.Background(), make(chan int)))
}

// timeline runs src, and returns each element and then the outcome, with the millisecond at which it came.
func timeline[T any](ctx context.Context, src source.Source[T], t xf.Transducer[T, T]) (events []string) {
	began := time.Now()
	note := func(v any) { events = append(events, fmt.Sprint(v, "@", time.Since(began).Milliseconds())) }
	_, err := xf.TransduceContext(ctx, src, t, rf.Each(func(v T) error { note(v); return nil }))
	note(err)
	return events
}

func TestConcurrentGivesEachResultAsSoonAsItCan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, all := t.Context(), xf.Identity[int]()
		testkit.Equal(t, timeline(ctx, source.Concurrent(idleAfter(5, 1, 9, 2), 2, sleeping), xf.Take[int](4)), []string{"5@5", "1@5", "9@10", "2@10", "<nil>@10"})

		// The later failure comes first in time, and the hour of work after it is cut short.
		failing := func(ctx context.Context, n int) (int, error) {
			n, err := sleeping(ctx, n)
			return n, lo.Ternary(n%2 == 1, fmt.Errorf("odd %d", n), err)
		}
		testkit.Equal(t, timeline(ctx, source.Concurrent(idleAfter(4, 7, 1, 3_600_000), 4, failing), all), []string{"4@4", "odd 7@7"})

		broken := source.Concat(source.Of(3, 1), source.FromSeq2(func(yield func(int, error) bool) { yield(0, io.ErrUnexpectedEOF) }))
		testkit.Equal(t, timeline(ctx, source.Concurrent(broken, 2, sleeping), all), []string{"3@3", "1@3", "unexpected EOF@3"})

		short, cancel := context.WithTimeout(ctx, 10*ms)
		defer cancel()
		batched := source.Batched(source.Concurrent(idleAfter(1, 3_600_000), 2, sleeping), 10, time.Hour)
		testkit.Equal(t, timeline(short, batched, xf.Identity[[]int]()), []string{"context deadline exceeded@10"})
	})
}

func TestConcurrentHoldsTwoElementsForEachWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read atomic.Int64
		c := source.Concurrent(source.Through(source.Repeat(0), xf.Tap(func(int) { read.Add(1) })), 3, sleeping).Pull()
		_, _, _ = c.Next()
		synctest.Wait()
		testkit.Equal(t, read.Load(), 1+2*3)
		testkit.NoError(t, c.Close())
	})
}

func TestWorkersGetTheRunsValues(t *testing.T) {
	src := source.Concurrent(source.Of(1), 1, func(ctx context.Context, _ int) (any, error) { return ctx.Value(key{}), nil })
	for _, drive := range drivers(context.WithValue(t.Context(), key{}, "value"), src) {
		testkit.Equal(t, testkit.Must(drive()), []any{"value"})
	}
}

// ticking sends 0, 1, 2 and so on, one each pause, until the test ends. It counts those that were received.
func ticking(t *testing.T, pause time.Duration) (<-chan int, *atomic.Int64) {
	ch, sent := make(chan int), new(atomic.Int64)
	go func() {
		for tick := time.Tick(pause); ; sent.Add(1) {
			select {
			case <-tick:
			case <-t.Context().Done():
				return
			}
			select {
			case ch <- int(sent.Load()):
			case <-t.Context().Done():
				return
			}
		}
	}()
	return ch, sent
}

func TestBatchedGoesBySizeOrByTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for size, want := range map[int][]string{2: {"[0 1]@20", "[2 3]@40", "<nil>@40"}, 9: {"[0 1 2]@35", "[3 4 5]@65", "<nil>@65"}} {
			ch, _ := ticking(t, 10*ms)
			testkit.Equal(t, timeline(t.Context(), source.Batched(source.Chan(t.Context(), ch), size, 25*ms), xf.Take[[]int](2)), want)
		}
		broken := source.Through(source.Range(0, 9), xf.Check(func(v int) error { return lo.Ternary(v == 3, io.EOF, nil) }))
		testkit.Equal(t, timeline(t.Context(), source.Batched(broken, 2, time.Hour), xf.Identity[[]int]()), []string{"[0 1]@0", "[2]@0", "EOF@0"})
	})
}

func TestAShutdownAtAnyInstantLosesNothing(t *testing.T) {
	enrich := func(ctx context.Context, v int) (int, error) { return v, testkit.Err(sleeping(ctx, 1+v*7%11)) }
	for name, build := range map[string]func(shutdown context.Context, ch <-chan int) source.Source[[]int]{
		"the service": func(shutdown context.Context, ch <-chan int) source.Source[[]int] {
			return source.Batched(source.Concurrent(source.Until(shutdown, source.Chan(context.Background(), ch)), 2, enrich), 4, 9*ms)
		},
		"Until last, with the context of Chan": func(shutdown context.Context, ch <-chan int) source.Source[[]int] {
			return source.Until(shutdown, source.Batched(source.Concurrent(source.Chan(shutdown, ch), 2, enrich), 4, 9*ms))
		},
		"Batches": func(shutdown context.Context, ch <-chan int) source.Source[[]int] {
			return source.Until(shutdown, source.Batches(shutdown, ch, 4, 9*ms))
		},
		"stages that hold elements": func(shutdown context.Context, ch <-chan int) source.Source[[]int] {
			held := source.FromPush(xf.Eduction(source.Concat(source.Chan(shutdown, ch)), xf.TakeLast[int](1000)))
			return source.Until(shutdown, source.Through(held, xf.PartitionAll[int](4)))
		},
		"a cursor of our own": func(shutdown context.Context, ch <-chan int) source.Source[[]int] {
			own := source.NewContext(func(ctx context.Context) (source.Cursor[int], error) { return source.Chan(ctx, ch).Pull(), nil })
			return source.Through(source.Until(shutdown, own), xf.PartitionAll[int](4))
		},
	} {
		t.Run(name, func(t *testing.T) {
			for instant := range 2 * 80 {
				synctest.Test(t, func(t *testing.T) {
					shutdown, cancel := context.WithTimeout(t.Context(), time.Duration(instant/2)*ms/2)
					defer cancel()
					ch, sent := ticking(t, 2*ms)
					src := source.Through(build(shutdown, ch), xf.Tap(func([]int) { time.Sleep(3 * ms) }))
					batches := testkit.Must(drivers(t.Context(), src)[[]string{"TransduceContext", "pulled"}[instant%2]]())
					synctest.Wait()
					testkit.Equal(t, slices.Concat(batches...), lo.Range(int(sent.Load())))
				})
			}
		})
	}
}

func TestLiveSourcesKeepTheRules(t *testing.T) {
	same := func(_ context.Context, v int) (int, error) { return v, nil }
	gives(t, source.Concurrent(source.Range(0, 9), 2, same), lo.Range(9)...)
	gives(t, source.Batched(source.Range(0, 5), 2, time.Hour), []int{0, 1}, []int{2, 3}, []int{4})
	gives(t, source.Until(t.Context(), source.Range(0, 3)), 0, 1, 2)

	var ledger testkit.Ledger
	tracked := func(visit func() error, closeErr error) source.Source[int] {
		return source.New(func() (source.Cursor[int], error) {
			release := ledger.Open()
			closer := testkit.Closer(func() error { _ = release(); return closeErr })
			return &testkit.Cursor[int]{Closer: closer, Items: lo.Range(7), Visit: visit}, nil
		})
	}
	testkit.EveryExit(t, ledger.Count, func(trip func() error) error {
		worked := source.Concurrent(tracked(trip, nil), 2, func(_ context.Context, v int) (int, error) { return v, trip() })
		return testkit.Err(rf.Reduce(source.Batched(worked, 2, time.Hour), rf.Each(func([]int) error { return trip() })))
	})
	testkit.Is(t, testkit.Err(rf.Reduce(source.Concurrent(tracked(nil, io.ErrClosedPipe), 1, same), rf.First[int]())), io.ErrClosedPipe)
	testkit.Misuses(t, map[string]func(){
		"source.Concurrent: workers is 0": func() { source.Concurrent(source.Of(1), 0, same) },
		"source.Batched: maxWait":         func() { source.Batched(source.Of(1), 1, 0) },
		"source.Until: nil source":        func() { source.Until[int](t.Context(), nil) },
	})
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
