package xf_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// A flushCounter counts the runs of a stage, and their flushes.
type flushCounter struct{ runs, flushes atomic.Int64 }

// stage returns a stateless stage whose flush gives err.
func (c *flushCounter) stage(err error) xf.Pullable[int, int] {
	return xf.New(func() xf.Machine[int, int] {
		c.runs.Add(1)
		return xf.Machine[int, int]{
			Step: func(v int) (int, bool, error) { return v, true, nil },
			Flush: func() (int, bool, error) {
				c.flushes.Add(1)
				return 0, false, err
			},
		}
	}).Stateless()
}

func TestReduceHandsBackAStopThatAnswersAFlush(t *testing.T) {
	var got [][]int
	err := xf.Eduction(source.Of(1, 2), xf.PartitionAll[int](3)).Reduce(func(batch []int) error {
		got = append(got, batch)
		return rf.ErrStop
	})
	testkit.Equal(t, got, [][]int{{1, 2}})
	if err != rf.ErrStop {
		t.Fatalf("got error %v, want rf.ErrStop itself", err)
	}
}

func TestParallelFlushesTheStageOfEachWorker(t *testing.T) {
	var c flushCounter
	_, err := xf.Into(source.Range(0, 20), xf.Parallel(3, c.stage(nil)))
	testkit.NoError(t, err)
	testkit.Equal(t, c.flushes.Load(), c.runs.Load())

	_, err = xf.Into(source.Range(0, 20), xf.Parallel(3, c.stage(testkit.ErrBoom)))
	testkit.Is(t, err, testkit.ErrBoom)
}

func TestFoldFlushesTheStageOfBeforeInEachPart(t *testing.T) {
	var c flushCounter
	sum, err := xf.Fold(t.Context(), source.Range(0, 6), xf.Identity[int](), xf.Before(c.stage(nil), rf.Sum[int]()), xf.Parts(3))
	testkit.NoError(t, err)
	testkit.Equal(t, sum, 15)
	testkit.Equal(t, c.flushes.Load(), c.runs.Load())
}

func TestMergeReportsAFailedFlushOfBefore(t *testing.T) {
	r := xf.Before(new(flushCounter).stage(testkit.ErrBoom), rf.Sum[int]())
	left, right := r.Start(), r.Start()
	testkit.NoError(t, right.Step(1))
	testkit.Is(t, left.Merge(right), testkit.ErrBoom)
	testkit.NoError(t, left.Close())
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
