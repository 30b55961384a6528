package source_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

func filled(vs ...int) chan int {
	ch := make(chan int, len(vs))
	for _, v := range vs {
		ch <- v
	}
	close(ch)
	return ch
}

func TestChannelsKeepTheRules(t *testing.T) {
	fresh := source.New(func() (source.Cursor[int], error) { return source.Chan(t.Context(), filled(1, 2, 3)).Pull(), nil })
	gives(t, fresh, 1, 2, 3)
	gives(t, source.New(func() (source.Cursor[[]int], error) {
		return source.Batches(t.Context(), filled(1, 2, 3), 2, time.Hour).Pull(), nil
	}), []int{1, 2}, []int{3})

	ch := filled(1, 2, 3)
	src := source.Chan(t.Context(), ch)
	testkit.Equal(t, testkit.Must(rf.Reduce(src, rf.First[int]())), 1)
	testkit.Is(t, testkit.Err(source.Collect(src)), source.ErrConsumed)
	testkit.Equal(t, len(ch), 2)
}

func TestBatchesWaitNoLongerThanTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ch, began := make(chan int), time.Now()
		go func() {
			defer close(ch)
			for i, pause := range []time.Duration{60, 0, 0, 1, 3, 60} {
				time.Sleep(pause * time.Second)
				ch <- i
			}
		}()
		stamp := xf.Map(func(batch []int) string { return fmt.Sprint(batch, time.Since(began).Seconds()) })
		got := testkit.Must(xf.Into(source.Batches(t.Context(), ch, 3, 5*time.Second), stamp))
		testkit.Equal(t, got, []string{"[0 1 2] 60", "[3 4] 66", "[5] 124"})
	})
}

func TestIdleChannelEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		testkit.Is(t, testkit.Err(source.Collect(source.Batches(ctx, make(chan int), 2, time.Second))), context.DeadlineExceeded)
		testkit.Is(t, testkit.Err(source.Collect(source.Chan(ctx, filled(1)))), context.DeadlineExceeded)
	})
}

func TestPages(t *testing.T) {
	pages := [][]string{{"a", "b"}, {}, {"c"}}
	fetches, failing := 0, -1
	ctx, cancel := context.WithCancel(t.Context())
	src := source.Pages(ctx, func(_ context.Context, page int) ([]string, int, error) {
		if fetches++; page == failing {
			return pages[page], 0, testkit.ErrBoom
		}
		return pages[page], (page + 1) % len(pages), nil
	})
	gives(t, src, "a", "b", "c")

	fetches, failing = 0, 2
	testkit.Must(xf.Into(src, xf.Take[string](2)))
	testkit.Equal(t, fetches, 1)
	got, err := testkit.Pull[string](src.Pull())
	testkit.Equal(t, got, []string{"a", "b"})
	testkit.Is(t, err, testkit.ErrBoom)
	cancel()
	testkit.Is(t, testkit.Err(source.Collect(src)), context.Canceled)
}
