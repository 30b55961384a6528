package xf_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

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
