package source_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// A service: slow calls in parallel, batches by size or by time, and a shutdown that loses nothing.
func ExampleConcurrent() {
	shutdown, stop := context.WithCancel(context.Background()) // or signal.NotifyContext
	ch := make(chan string)
	go func() {
		defer stop()
		for _, event := range []string{"a", "b", "c"} {
			ch <- event
		}
	}()
	enrich := func(_ context.Context, event string) (string, error) { return strings.ToUpper(event), nil }
	store := func(batch []string) error {
		_, err := fmt.Println("store", batch)
		return err
	}

	events := source.Until(shutdown, source.Chan(context.Background(), ch))
	batches := source.Batched(source.Concurrent(events, 8, enrich), 2, time.Minute)
	fmt.Println(rf.Reduce(batches, rf.Each(store)))
	// Output:
	// store [A B]
	// store [C]
	// 2 <nil>
}
