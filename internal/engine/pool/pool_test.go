package pool_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/testkit"
)

func TestAJobHandsOverInOrderAndIsHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p *pool.Pool[int]
		var handed atomic.Int64
		var got []int
		work := func(j *pool.Job[int]) error {
			for i := 0; i < 3 && p.HandOver(j, func() { got = append(got, 10*j.Value+i) }); i++ {
				handed.Add(1)
			}
			return nil
		}
		p = pool.New(pool.Config[int]{Workers: 3, Capacity: 3, HandsOver: true, NewWorker: func() func(*pool.Job[int]) error { return work }})
		defer p.Close()
		p.AddFrom(func(add func(int) bool) error {
			for i := 1; add(i); i++ {
			}
			return nil
		})
		synctest.Wait()
		testkit.Equal(t, handed.Load(), 3) // one for each job
		for _, want := range []int{1, 2} {
			v, _, _ := p.Take()
			testkit.Equal(t, v, want)
		}
		testkit.Equal(t, got, []int{10, 11, 12, 20, 21, 22})
	})
}
