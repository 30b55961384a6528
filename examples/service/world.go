package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"
)

// startServer stands in for an API. It fails the first request for each id that ends in 7.
func startServer() *httptest.Server {
	var failed sync.Map
	mux := http.NewServeMux()
	mux.HandleFunc("GET /users/{id}", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(20 * time.Millisecond)
		id := r.PathValue("id")
		if strings.HasSuffix(id, "7") {
			if _, before := failed.LoadOrStore(id, true); !before {
				http.Error(w, "try again", http.StatusServiceUnavailable)
				return
			}
		}
		_, _ = io.WriteString(w, "user "+id)
	})
	return httptest.NewServer(mux)
}

// produce stands in for a queue. It sends 0, 1, 2 and so on until ctx is done. The func sent waits for that,
// and returns how many were received.
func produce(ctx context.Context) (events <-chan int, sent func() int) {
	ch, count := make(chan int), make(chan int, 1)
	go func() {
		for id := 0; ; id++ {
			select {
			case ch <- id:
				time.Sleep(8 * time.Millisecond)
			case <-ctx.Done():
				count <- id
				return
			}
		}
	}()
	return ch, func() int { return <-count }
}
