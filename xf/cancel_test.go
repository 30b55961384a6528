package xf_test

import (
	"context"
	"iter"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func TestParallelBeginsNoElementAfterACancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var begun []int
		work := xf.Tap(func(v int) {
			if begun = append(begun, v); v == 0 {
				synctest.Wait() // The caller reads ahead as far as it may.
				cancel()
			}
		})
		_, err := xf.TransduceContext(ctx, source.Range(0, 100), xf.Parallel(1, work), rf.Each(func(int) error {
			synctest.Wait() // The worker goes as far as it will before the caller can end it.
			return nil
		}))
		testkit.Is(t, err, context.Canceled)
		testkit.Equal(t, begun, []int{0})
	})
}

// foldInTurn folds the numbers from 0 to 29 in three parts. Each part waits in
// its first element, and they go on one at a time in the given order. It returns
// the elements that the last part has seen.
func foldInTurn[R any](order []int, check func(int) error, r rf.Reducer[int, R]) (seen []int, err error) {
	turns := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{})}
	stage := xf.Check(func(v int) error {
		if <-turns[v/10]; v >= 20 {
			seen = append(seen, v)
		}
		return check(v)
	})
	var fold sync.WaitGroup
	fold.Go(func() {
		_, err = xf.Fold(context.Background(), source.Range(0, 30), stage, r, xf.Parts(3), xf.Workers(3))
	})
	for _, part := range order {
		synctest.Wait()
		close(turns[part])
	}
	fold.Wait()
	return seen, err
}

// The first part is still busy, so the caller cannot yet know how the second ended.
func TestFoldCancelsLaterPartsAsSoonAsOneEnds(t *testing.T) {
	for name, c := range map[string]struct{ exit, want error }{
		"failure": {testkit.ErrBoom, testkit.ErrBoom},
		"stop":    {rf.ErrStop, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				seen, err := foldInTurn([]int{1, 2, 0}, func(v int) error {
					if v == 15 {
						return c.exit
					}
					return nil
				}, rf.Count[int]())
				testkit.Is(t, err, c.want)
				testkit.Equal(t, seen, []int{20})
			})
		})
	}
}

// One branch stops in the first part and the other in the second, so neither
// part stops by itself.
func TestFoldCancelsLaterPartsWhenCombiningEndsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finds := func(sought int) rf.Reducer[int, bool] { return rf.Any(func(v int) bool { return v == sought }) }
		seen, err := foldInTurn([]int{0, 1, 2}, func(int) error { return nil }, rf.Both(finds(5), finds(15)))
		testkit.NoError(t, err)
		testkit.Equal(t, seen, []int{20})
	})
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
