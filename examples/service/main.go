// Command service is a small live pipeline that loses nothing. It takes events from a channel, looks each
// up over HTTP with a rate limit and retries, and stores the answers in batches. Ctrl-C shuts it down
// gracefully, and a second one at once.
//
// It makes up its events, and calls a server of its own on loopback, which is slow and sometimes fails.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

func main() {
	duration := flag.Duration("for", 3*time.Second, "how long to run, unless interrupted")
	flag.Parse()

	shutdown, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(shutdown, stop) // so that a second signal ends the program
	shutdown, cancel := context.WithTimeout(shutdown, *duration)
	defer cancel()

	server := startServer()
	defer server.Close()
	events, sent := produce(shutdown)
	stored := 0
	err := serve(shutdown, events, server.URL, func(batch []string) error {
		stored += len(batch)
		_, err := fmt.Printf("stored %d answers, up to %q\n", len(batch), batch[len(batch)-1])
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d events were received, and %d stored\n", sent(), stored)
}

// serve is the whole service. It returns once shutdown is done, and all that was received is stored.
func serve(shutdown context.Context, ch <-chan int, url string, store func([]string) error) error {
	limit := rate.NewLimiter(200, 8)
	enrich := func(ctx context.Context, id int) (string, error) {
		waits := backoff.NewExponentialBackOff()
		waits.InitialInterval = 10 * time.Millisecond
		return backoff.Retry(ctx, func() (string, error) {
			if err := limit.Wait(ctx); err != nil {
				return "", backoff.Permanent(err)
			}
			return get(ctx, fmt.Sprintf("%s/users/%d", url, id))
		}, backoff.WithBackOff(waits), backoff.WithMaxTries(5))
	}

	events := source.Until(shutdown, source.Chan(context.Background(), ch))
	batches := source.Batched(source.Concurrent(events, 8, enrich), 100, 200*time.Millisecond)
	_, err := rf.Reduce(batches, rf.Each(store))
	return err
}

// get makes one request. Its error is permanent unless another try could help.
func get(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // since a shutdown waits for it
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", backoff.Permanent(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if status := response.StatusCode; status != http.StatusOK {
		if err = fmt.Errorf("%s: %s", url, response.Status); status < 500 && status != http.StatusTooManyRequests {
			err = backoff.Permanent(err)
		}
	}
	return string(body), err
}
