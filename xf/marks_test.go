package xf_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestAFailureAfterParallelComesBackAsItIs(t *testing.T) {
	parallel, fail := xf.Parallel(2, xf.Identity[int]()), func(int) error { return testkit.ErrBoom }
	src := xf.Eduction(source.Range(0, 100), parallel)
	testkit.Same(t, src.Reduce(fail), testkit.ErrBoom)
	testkit.Same(t, testkit.Must(src.(rf.Splitter[int]).Split(2))[0].Reduce(fail), testkit.ErrBoom)

	r := xf.Start(parallel, fail)
	testkit.Same(t, source.Range(0, 100).Reduce(r.Step), testkit.ErrBoom)
	testkit.Same(t, r.Step(0), testkit.ErrBoom)
	testkit.Same(t, r.Finish(), testkit.ErrBoom)
}

func TestAFailureAfterParallelGetsNoLineThroughAUsersSource(t *testing.T) {
	lines := source.Lines(source.Text(strings.Repeat("x\n", 100)))
	wrapped := xf.MapcatSource(func(string) rf.Reducible[int] { return reducing(source.Of(1).Reduce) })
	_, err := xf.Into(lines, xf.Comp(wrapped, xf.Parallel(1, xf.Check(failOn(1, testkit.ErrBoom)))))
	testkit.Same(t, err, testkit.ErrBoom)
}

// errorList is an error that == cannot compare.
type errorList []error

func (l errorList) Error() string { return fmt.Sprint([]error(l)) }

func TestAnErrorThatCannotBeComparedIsReportedOnce(t *testing.T) {
	fail := rf.Each(func(int) error { return errorList{testkit.ErrBoom} })
	for want, wrap := range map[string]func(error) error{
		"[boom]":             func(err error) error { return err },
		"mine: [boom]":       func(err error) error { return fmt.Errorf("mine: %w", err) },
		"[boom]\nmine":       func(err error) error { return errors.Join(err, errors.New("mine")) },
		"[boom]\nnot [boom]": func(error) error { return errors.New("not [boom]") },
	} {
		_, err := rf.Reduce(reducing(func(step func(int) error) error { return wrap(step(1)) }), fail)
		testkit.Equal(t, fmt.Sprint(err), want)
	}
}

func TestBatchesOfSmallGroupsAreSmall(t *testing.T) {
	const groups = 10_000
	batches := rf.GroupBy(double, xf.Before(xf.PartitionAll[int](1000), rf.Count[[]int]()))
	if each := testkit.Allocated(func() { testkit.Must(rf.Reduce(source.Range(0, groups), batches)) }) / groups; each > 1500 {
		t.Errorf("allocated %d bytes for each group of one element", each)
	}
}
