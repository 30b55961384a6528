package main

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/destel/rill"
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func TestEveryEventIsStoredOnceAndInOrder(t *testing.T) {
	server := startServer()
	defer server.Close()
	shutdown, stop := context.WithCancel(t.Context())
	defer stop()
	events, sent := produce(shutdown)
	var stored []string
	testkit.NoError(t, serve(shutdown, events, server.URL, func(batch []string) error {
		if stored = append(stored, batch...); len(stored) > 20 {
			stop()
		}
		return nil
	}))
	testkit.Equal(t, stored, lo.Times(sent(), func(id int) string { return fmt.Sprint("user ", id) }))
}

// BenchmarkLive times the cost of the pipeline itself for one event: an ordered map on 8 workers, and batches.
func BenchmarkLive(b *testing.B) {
	for _, impl := range []struct {
		name string
		run  func(events <-chan int, store func([]int) error) error
	}{
		{"ours", func(events <-chan int, store func([]int) error) error {
			doubled := source.Concurrent(source.Chan(b.Context(), events), 8, func(_ context.Context, n int) (int, error) { return 2 * n, nil })
			return testkit.Err(rf.Reduce(source.Batched(doubled, 100, 200*time.Millisecond), rf.Each(store)))
		}},
		{"rill", func(events <-chan int, store func([]int) error) error {
			doubled := rill.OrderedMap(rill.FromChan(events, nil), 8, func(n int) (int, error) { return 2 * n, nil })
			return rill.ForEach(rill.Batch(doubled, 100, 200*time.Millisecond), 1, store)
		}},
	} {
		b.Run("impl="+impl.name, func(b *testing.B) {
			events, sum := make(chan int, 1024), 0
			go func() {
				defer close(events)
				for n := range b.N {
					events <- n
				}
			}()
			testkit.NoError(b, impl.run(events, func(batch []int) error { sum += lo.Sum(batch); return nil }))
			testkit.Equal(b, sum, b.N*(b.N-1))
		})
	}
}
