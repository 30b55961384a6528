package xf_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestParallelSitsOnNoElementWhileWorkersAreIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int64
		emitted := 0
		paced := xf.Tap(func(v int) {
			time.Sleep(time.Millisecond)
			if int(begun.Load()) != v || emitted < v-1 {
				t.Fatalf("of %d inputs, %d have been begun and %d emitted", v, begun.Load(), emitted)
			}
		})
		stages := xf.Comp3(paced, xf.Parallel(2, xf.Tap(func(int) { begun.Add(1) })), xf.Tap(func(int) { emitted++ }))
		testkit.Equal(t, len(testkit.Must(xf.Into(source.Range(0, 2000), stages))), 2000)
	})
}

func TestParallelDeliversWhatWasReadBeforeAFailure(t *testing.T) {
	src := source.Through(source.Range(0, 9), xf.Check(failOn(5, io.EOF)))
	for _, ending := range []error{nil, rf.ErrStop, os.ErrClosed} {
		outcome := func(middle func(xf.Pullable[int, int]) xf.Transducer[int, int]) string {
			var d diary
			stages := xf.Comp4(d.stage("a", 7, failOn(0, nil)), middle(xf.Check(failOn(3, ending))), middle(xf.Map(double)), xf.PartitionAll[int](2))
			var seen [][]int
			_, err := xf.Transduce(src, stages, rf.Each(func(batch []int) error { seen = append(seen, batch); return nil }))
			return fmt.Sprint(seen, err, slices.Contains(d, "flush-a"))
		}
		synctest.Test(t, func(t *testing.T) {
			slow := xf.Tap(func(int) { time.Sleep(time.Second) })
			testkit.Equal(t,
				outcome(func(s xf.Pullable[int, int]) xf.Transducer[int, int] { return xf.Parallel(2, xf.CompPull(slow, s)) }),
				outcome(func(s xf.Pullable[int, int]) xf.Transducer[int, int] { return s }))
		})
	}
}

func TestMustSeq(t *testing.T) {
	var d diary
	stages := xf.CompPull8(d.stage("a", 7, failOn(0, nil)), xf.Identity[int](), xf.Identity[int](), xf.Identity[int](),
		xf.Identity[int](), xf.Identity[int](), xf.Map(double), xf.PartitionAll[int](2))
	seq := stages.MustSeq(slices.Values([]int{1, 2}))
	testkit.Equal(t, slices.Collect(seq), [][]int{{2, 4}, {14}})
	d = nil
	for range seq {
		break
	}
	testkit.Equal(t, d.String(), "a1 a2 close-a")

	id := xf.Identity[int]()
	failing := xf.CompPull7(id, id, id, id, id, id, xf.Check(failOn(1, io.EOF))).MustSeq(slices.Values([]int{1}))
	if err := testkit.Panic(func() { _ = slices.Collect(failing) }); !errors.Is(err, io.EOF) {
		t.Errorf("the loop panicked with %v, want %v", err, io.EOF)
	}
}
