package xf_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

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

func TestAStopFromCloseIsNoFailure(t *testing.T) {
	src := source.New(func() (source.Cursor[int], error) {
		return &testkit.Cursor[int]{Closer: testkit.Closer(func() error { return rf.ErrStop }), Items: []int{1, 2, 3}}, nil
	})
	batches := source.Through(src, xf.CompPull(xf.Take[int](1), xf.PartitionAll[int](2)))
	testkit.Equal(t, testkit.Must(testkit.Pull[[]int](batches.Pull())), [][]int{{1}})
}
