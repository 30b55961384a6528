package xf_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

// counts returns the figures of m without their times.
func counts(m *xf.Meter) []xf.StageStats {
	stats := m.Stages()
	for i := range stats {
		stats[i].Time = 0
	}
	return stats
}

func TestMeasureCountsExactlyUnderEveryDriver(t *testing.T) {
	const n = 100_000
	numbers, count := source.Range(0, n), rf.Count[int]()
	for name, drive := range map[string]func(xf.Pullable[int, int]) error{
		"pushed": func(p xf.Pullable[int, int]) error { return testkit.Err(xf.Transduce(numbers, p, count)) },
		"pulled": func(p xf.Pullable[int, int]) error {
			return testkit.Err(testkit.Pull[int](source.Through(numbers, p).Pull()))
		},
		"folded": func(p xf.Pullable[int, int]) error {
			return testkit.Err(xf.Fold(context.Background(), numbers, p, count, xf.Parts(9)))
		},
		"parallel": func(p xf.Pullable[int, int]) error {
			return testkit.Err(xf.Transduce(numbers, xf.Parallel(3, p), count))
		},
		"in groups": func(p xf.Pullable[int, int]) error {
			return testkit.Err(xf.Fold(context.Background(), numbers, xf.Identity[int](), rf.GroupBy(func(v int) int { return v % 7 }, xf.Before(p, count))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var m xf.Meter
			look := xf.Check(func(v int) error {
				if v%1000 == 2 && m.Stages()[0].In > n {
					return testkit.ErrBoom
				}
				return nil
			})
			testkit.NoError(t, drive(xf.Measure(&m, xf.CompPull3(xf.Filter(odd), xf.Map(double).Named("double"), look))))
			testkit.Equal(t, counts(&m), []xf.StageStats{
				{Name: "Filter", In: n, Out: n / 2}, {Name: "double", In: n / 2, Out: n / 2}, {Name: "Check", In: n / 2, Out: n / 2},
			})
		})
	}
}

func TestMeasureCountsAFlushAStopAndAFailure(t *testing.T) {
	var m xf.Meter
	stages := xf.Measure(&m, xf.Comp3(xf.Take[int](5), xf.PartitionAll[int](2), xf.Cat[int]()))
	testkit.Must(xf.Into(source.Slice(digits), stages))
	testkit.Same(t, testkit.Err(xf.Transduce(source.Of(1, 2, 3), stages, rf.Each(failOn(1, testkit.ErrBoom)))), testkit.ErrBoom)
	testkit.Equal(t, counts(&m), []xf.StageStats{
		{Name: "Take(5)", In: 5 + 2, Out: 5 + 2}, {Name: "PartitionAll(2)", In: 5 + 2, Out: 3 + 1}, {Name: "Cat", In: 3 + 1, Out: 5 + 1},
	})
	stage(t, stages, 3, 1, 1, 4, 5)
}

func TestMeasureGivesEachStageItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock moves only by sleeping
		sleep := func(d time.Duration) func(int) error { return func(int) error { time.Sleep(d); return nil } }
		slowFlush := xf.NewExpanding(func(emit func(int) error) xf.Sink[int] {
			return xf.Sink[int]{Step: emit, Flush: func() error { return sleep(time.Second)(0) }}
		})
		var m xf.Meter
		stages := xf.Measure(&m, xf.Comp4(xf.Check(sleep(time.Microsecond)), xf.Map(double), xf.Check(sleep(time.Millisecond)), slowFlush))
		testkit.Must(xf.Transduce(source.Range(0, 1000), stages, rf.Each(sleep(time.Hour))))
		for i, want := range []time.Duration{time.Millisecond, 0, time.Second, time.Second} {
			if got := m.Stages()[i].Time; (got - want).Abs() > want/5 {
				t.Errorf("stage %d took %v, want %v", i, got, want)
			}
		}
	})
}

func TestAMeterIsATable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m xf.Meter
		testkit.Must(xf.Into(source.Range(0, 100), xf.Measure(&m, xf.Comp(xf.Filter(odd).Named("größer"), xf.Take[int](50)))))
		testkit.Equal(t, m.String(), "stage      in  out  time\ngrößer    100   50    0s\nTake(50)   50   50    0s")
	})
}
