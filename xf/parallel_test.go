package xf_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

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

func TestParallelEqualsSerial(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 5000).Draw(t, "n")
		end := rapid.SampledFrom([]error{nil, rf.ErrStop, io.EOF}).Draw(t, "end")
		s := xf.CompPull3(xf.Check(failOn(rapid.IntRange(0, 5000).Draw(t, "at"), end)), xf.Filter(odd), xf.Map(double))
		run := func(s xf.Transducer[int, int]) (got []int, err error) {
			_, err = xf.Transduce(source.Range(0, n), s, rf.Each(func(v int) error { got = append(got, v); return nil }))
			return got, err
		}
		want, wantErr := run(s)
		got, gotErr := run(xf.Parallel(rapid.IntRange(1, 5).Draw(t, "workers"), s))
		testkit.Same(t, gotErr, wantErr)
		testkit.Equal(t, fmt.Sprint(got), fmt.Sprint(want))
	})
}

func TestParallelSpreadsAFewSlowElements(t *testing.T) {
	for _, quick := range []int{0, 5000} { // after which batches are large
		synctest.Test(t, func(t *testing.T) {
			began := time.Now() // on the bubble's clock, which only sleep moves
			slow := xf.Tap(func(v int) {
				if v >= quick {
					time.Sleep(time.Second)
				}
			})
			testkit.Must(xf.Into(source.Range(0, quick+8), xf.Parallel(4, slow)))
			testkit.Equal(t, time.Since(began), 2*time.Second)
		})
	}
}

func TestParallelReadAheadIsBounded(t *testing.T) {
	var read atomic.Int64
	ahead := 0
	s := xf.Comp(xf.Tap(func(int) { read.Add(1) }), xf.Parallel(2, xf.Identity[int]()))
	testkit.Must(xf.Transduce(source.Range(0, 200_000), s, rf.Each(func(v int) error {
		ahead = max(ahead, int(read.Load())-v)
		return nil
	})))
	if ahead > 2*1024 {
		t.Fatalf("read %d elements ahead", ahead)
	}
}
