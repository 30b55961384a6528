package xf_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A diary records what its stages are asked to do.
type diary []string

func (d *diary) note(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }
func (d *diary) String() string                  { return strings.Join(*d, " ") }

// stage passes elements on, and emits flushed at the end unless that is 0.
func (d *diary) stage(name string, flushed int, step func(int) error) xf.Pullable[int, int] {
	return xf.New(func() xf.Machine[int, int] {
		return xf.Machine[int, int]{
			Step:  func(v int) (int, bool, error) { d.note("%s%d", name, v); return v, true, step(v) },
			Flush: func() (int, bool, error) { d.note("flush-%s", name); return flushed, flushed != 0, nil },
			Close: func() error { d.note("close-%s", name); return nil },
		}
	})
}

func TestOrderOfEffects(t *testing.T) {
	const closes = " close-a close-b close-c"
	for _, tc := range []struct {
		reason string
		b      func(int) error
		want   string
	}{
		{"exhausted", failOn(0, nil), "a1 b1 c1 a2 b2 c2 flush-a b7 c7 flush-b c8 flush-c"},
		{"a stop skips the flushes before it", failOn(1, rf.ErrStop), "a1 b1 c1 flush-b c8 flush-c"},
		{"a stop during a flush", failOn(7, rf.ErrStop), "a1 b1 c1 a2 b2 c2 flush-a b7 c7 flush-b c8 flush-c"},
		{"no flush after a failure", failOn(2, io.EOF), "a1 b1 c1 a2 b2"},
		{"a failure during a flush", failOn(7, io.EOF), "a1 b1 c1 a2 b2 c2 flush-a b7"},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			var d diary
			s := xf.CompPull3(d.stage("a", 7, failOn(0, nil)), d.stage("b", 8, tc.b), d.stage("c", 0, failOn(0, nil)))
			src := source.Of(1, 2)
			for _, drive := range []func() error{
				func() error { return testkit.Err(xf.Into(src, s)) },
				func() error { return testkit.Err(testkit.Pull[int](source.Through(src, s).Pull())) },
				func() error { return testkit.Err(rf.Reduce(src, xf.Before(s, rf.Count[int]()))) },
				func() error { r := xf.Start(s, failOn(0, nil)); _, _ = r.Step(1), r.Step(2); return r.Finish() },
			} {
				d = nil
				err := drive()
				testkit.Equal(t, d.String(), tc.want+closes)
				testkit.Equal(t, err != nil, strings.Contains(tc.reason, "failure"))
			}
		})
	}
}

func TestNothingFlushesIntoAStoppedReducer(t *testing.T) {
	var d diary
	got := testkit.Must(xf.Transduce(source.Of(1, 2), d.stage("a", 7, failOn(0, nil)), rf.First[int]()))
	testkit.Equal(t, fmt.Sprint(got, " ", &d), "1 a1 close-a")
}

func TestCursorFlushesOnDemand(t *testing.T) {
	var d diary
	c := source.Through(source.Of[int](), xf.CompPull(d.stage("a", 7, failOn(0, nil)), d.stage("b", 8, failOn(0, nil)))).Pull()
	v, _, _ := c.Next()
	testkit.NoError(t, c.Close())
	testkit.Equal(t, fmt.Sprint(v, " ", &d), "7 flush-a b7 close-a close-b")
}

func TestCloseErrors(t *testing.T) {
	closer := testkit.Closer(func() error { return os.ErrClosed })
	for _, s := range []xf.Transducer[int, int]{
		xf.New(func() xf.Machine[int, int] {
			return xf.Machine[int, int]{Step: func(v int) (int, bool, error) { return v, true, nil }, Close: closer}
		}),
		xf.Comp(xf.WithOpen(func(int) (io.Closer, error) { return closer, nil }), xf.Map(func(io.Closer) int { return 1 })),
		xf.MapcatSource(func(int) source.Source[int] {
			return source.New(func() (source.Cursor[int], error) { return &testkit.Cursor[int]{Closer: closer, Items: digits}, nil })
		}),
	} {
		for _, outcome := range []error{nil, rf.ErrStop, testkit.ErrBoom} {
			n, err := xf.Transduce(source.Of(1), s, rf.Each(func(int) error { return outcome }))
			testkit.Is(t, err, os.ErrClosed)
			testkit.Equal(t, n, 0)
			testkit.Equal(t, errors.Is(err, outcome), outcome == testkit.ErrBoom)
		}
	}
}

func TestEveryStageClosesThoughOnePanics(t *testing.T) {
	var ledger testkit.Ledger
	held := tripwire[int](&ledger, func() error { return nil })
	for _, start := range []func() xf.Machine[int, int]{
		func() xf.Machine[int, int] { panic(testkit.ErrBoom) },
		func() xf.Machine[int, int] {
			return xf.Machine[int, int]{Step: func(int) (int, bool, error) { return 0, true, nil }, Close: func() error { panic(testkit.ErrBoom) }}
		},
	} {
		s := xf.CompPull3(held, xf.New(start), held)
		both := rf.Both(xf.Before(held, rf.Count[int]()), xf.Before(s, rf.Count[int]()))
		testkit.Is(t, testkit.Panic(func() { _, _ = xf.Into(source.Of(1), s) }), testkit.ErrBoom)
		testkit.Is(t, testkit.Panic(func() { _, _ = testkit.Pull[int](source.Through(source.Of(1), s).Pull()) }), testkit.ErrBoom)
		testkit.Is(t, testkit.Panic(func() { _, _ = rf.Reduce(source.Of(1), both) }), testkit.ErrBoom)
		testkit.Equal(t, ledger.Count(), 0)
	}
}

// reducing is a source that a user wrote, with no help from the library.
type reducing func(step func(int) error) error

func (r reducing) Reduce(step func(int) error) error { return r(step) }

func TestNestedStopEndsOnlyThatSource(t *testing.T) {
	for _, nested := range []func(int) rf.Reducible[int]{
		func(v int) rf.Reducible[int] { return xf.Eduction(source.Repeat(v), xf.Take[int](1)) },
		func(v int) rf.Reducible[int] {
			return reducing(func(step func(int) error) error { _ = step(v); return rf.ErrStop })
		},
	} {
		testkit.Equal(t, testkit.Must(xf.Into(source.Of(1, 2, 3), xf.MapcatSource(nested))), []int{1, 2, 3})
		testkit.Equal(t, testkit.Must(xf.Into(source.Of(1, 2, 3), xf.Comp(xf.MapcatSource(nested), xf.Take[int](2)))), []int{1, 2})
	}
	taken := xf.Eduction(source.Repeat(1), xf.Take[int](1))
	testkit.NoError(t, taken.Reduce(failOn(0, nil)))
	testkit.Same(t, taken.Reduce(failOn(1, rf.ErrStop)), rf.ErrStop)
}

func TestCarelessLoopsCannotLoseAnError(t *testing.T) {
	careless := func(step func(int) error) error { _, _, _ = step(1), step(2), step(3); return nil }
	expand := xf.NewExpanding(func(emit func(int) error) xf.Sink[int] {
		return xf.Sink[int]{Step: func(int) error { return careless(emit) }}
	})
	for _, src := range []rf.Reducible[int]{reducing(careless), xf.Eduction(source.Of(0, 0), expand)} {
		var seen []int
		_, err := rf.Reduce(src, rf.Each(func(v int) error { seen = append(seen, v); return failOn(2, io.EOF)(v) }))
		testkit.Is(t, err, io.EOF)
		testkit.Equal(t, seen, []int{1, 2})
	}
}

func TestCatch(t *testing.T) {
	skip := func(int, error) error { return nil }
	_, err := xf.Into(source.Of(1), xf.Comp(xf.Catch(xf.Identity[int](), skip), xf.Check(failOn(1, io.EOF))))
	testkit.Is(t, err, io.EOF)

	_, err = xf.Into(source.Of(1), xf.Catch(xf.Check(failOn(1, io.EOF)), func(v int, err error) error { return fmt.Errorf("at %d: %w", v, err) }))
	testkit.Is(t, err, io.EOF, "at 1")

	// The stop comes with the very element that then fails.
	until := xf.CompPull(xf.TakeUntil(func(v int) bool { return v == 2 }), xf.Check(failOn(2, io.EOF)))
	testkit.Equal(t, testkit.Must(xf.Into(source.Of(1, 2, 3), xf.Catch(until, skip))), []int{1})

	// A caught failure does not cancel the flush.
	sums := xf.CompPull(xf.PartitionAll[int](2), xf.TryMap(func(vs []int) (int, error) { return vs[0], failOn(3, io.EOF)(vs[0]) }))
	testkit.Equal(t, testkit.Must(xf.Into(source.Range(1, 6), xf.Catch(sums, skip))), []int{1, 5})
}

func TestCancellationIsSeenWhereNothingIsEmitted(t *testing.T) {
	for reason, build := range map[string]func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]){
		"source": func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]) {
			return source.Through(source.Repeat(1), drop), xf.Identity[int]()
		},
		"expansion": func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]) {
			return source.Of(1), xf.Comp(xf.Mapcat(func(v int) iter.Seq[int] { return source.Repeat(v).MustSeq() }), drop)
		},
		"merge": func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]) {
			return merge.Interleave(source.Concat(source.Through(source.Slice(make([]int, 100)), drop))), xf.Identity[int]()
		},
		"suspended push": func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]) {
			return merge.Interleave(source.FromPush(xf.Eduction(source.Repeat(1), drop))), xf.Identity[int]()
		},
		"nested source": func(drop xf.Pullable[int, int]) (rf.Reducible[int], xf.Transducer[int, int]) {
			return source.Of(1), xf.MapcatSource(func(v int) rf.Reducible[int] { return xf.Eduction(source.Repeat(v), drop) })
		},
	} {
		t.Run(reason, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			seen := 0
			src, s := build(xf.Filter(func(int) bool {
				if seen++; seen == 5 {
					cancel()
				}
				return false
			}))
			for range 2 { // and the second run reads nothing
				_, err := xf.TransduceContext(ctx, src, s, rf.Count[int]())
				testkit.Same(t, err, context.Canceled)
				testkit.Equal(t, seen, 5)
			}
		})
	}
}

func TestRunKeepsItsFirstError(t *testing.T) {
	r := xf.Start(xf.Identity[int](), failOn(1, io.EOF))
	testkit.Is(t, r.Step(1), io.EOF)
	testkit.Is(t, r.Step(2), io.EOF)
	testkit.Is(t, r.Finish(), io.EOF)

	var d diary
	r = xf.Start(d.stage("a", 7, failOn(0, nil)), failOn(0, nil))
	testkit.NoError(t, errors.Join(r.Step(1), r.Close(), r.Close()))
	testkit.Says(t, r.Step(2), "has ended")
	testkit.Equal(t, d.String(), "a1 close-a")
}

func TestARunEndsWithARecoveredPanic(t *testing.T) {
	var d diary
	r := xf.Start(d.stage("a", 7, func(int) error { panic(testkit.ErrBoom) }), failOn(0, nil))
	testkit.Is(t, testkit.Panic(func() { _ = r.Step(1) }), testkit.ErrBoom)
	testkit.Says(t, r.Step(2), "panicked")
	testkit.Says(t, r.Finish(), "panicked")
	testkit.Equal(t, d.String(), "a1 close-a")
}

func TestASourcesOwnFailureDoesNotHideTheSteps(t *testing.T) {
	src := reducing(func(step func(int) error) error { _ = step(1); return io.ErrUnexpectedEOF })
	_, err := rf.Reduce(src, rf.Each(failOn(1, io.EOF)))
	testkit.Is(t, err, io.EOF)
	testkit.Is(t, err, io.ErrUnexpectedEOF)
}

func TestAStopFromCloseIsNoFailure(t *testing.T) {
	src := source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Closer: testkit.Closer(func() error { return rf.ErrStop }), Items: []int{1, 2, 3}}, nil
	})
	batches := source.Through(src, xf.CompPull(xf.Take[int](1), xf.PartitionAll[int](2)))
	testkit.Equal(t, testkit.Must(testkit.Pull[[]int](batches.Pull())), [][]int{{1}})
}

func TestFusionKeepsTheOrderOfEffects(t *testing.T) {
	var calls []string
	tap := func(name string) xf.Pullable[int, int] {
		return xf.Tap(func(v int) { calls = append(calls, fmt.Sprint(name, v)) })
	}
	odd := xf.Filter(func(v int) bool { calls = append(calls, fmt.Sprint("p", v)); return v%2 == 1 })
	src := source.Of(1, 2, 3, 4)
	for want, s := range map[string]xf.Pullable[int, int]{
		"f1 p1 g1 f2 p2 f3 p3 g3": xf.CompPull3(tap("f"), odd, tap("g")),
		"p1 g1 p2 p3 g3":          xf.CompPull(odd, tap("g")),
	} {
		for _, from := range []source.Source[int]{
			source.Through(src, s), source.Through(source.WithContext(t.Context(), src), s), merge.Interleave(source.Through(src, s)),
		} {
			calls = nil
			testkit.Equal(t, testkit.Must(xf.Into(from, xf.Take[int](2))), []int{1, 3})
			testkit.Equal(t, strings.Join(calls, " "), want)
		}
	}
}
