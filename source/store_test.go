package source_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
)

// A store serves remote inputs, and counts what is asked of it. Under synctest its latency takes no real time.
type store struct {
	latency time.Duration
	// tamper, if set, makes the body for a request.
	tamper func(ctx context.Context, offset int64, body string) (io.Reader, error)
	bodies testkit.Ledger

	mu                     sync.Mutex
	opens, requests, bytes int
}

func (s *store) wait(ctx context.Context) error {
	select {
	case <-time.After(s.latency):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *store) note(opens, requests, bytes int) (allBytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opens, s.requests, s.bytes = s.opens+opens, s.requests+requests, s.bytes+bytes
	return s.bytes
}

func (s *store) object(name, content string) source.Input {
	return s.sized(name, content, len(content))
}
func (s *store) stream(name, content string) source.Input { return s.sized(name, content, -1) }

func (s *store) sized(name, content string, size int) source.Input {
	return source.Remote(name, func(ctx context.Context) (source.RemoteFile, error) {
		s.note(1, 0, 0)
		return source.RemoteFile{Size: int64(size), Read: func(ctx context.Context, offset, length int64) (_ io.ReadCloser, err error) {
			text := content[offset:]
			if length >= 0 {
				text = text[:length]
			}
			s.note(0, 1, len(text))
			var body io.Reader = strings.NewReader(text)
			if err = s.wait(ctx); err == nil && s.tamper != nil {
				body, err = s.tamper(ctx, offset, text)
			}
			if err != nil {
				return nil, err
			}
			return struct {
				io.Reader
				io.Closer
			}{body, testkit.Closer(s.bodies.Open())}, nil
		}}, s.wait(ctx)
	})
}

// waits returns for how many of the store's latencies f runs.
func (s *store) waits(f func()) int {
	began := time.Now()
	f()
	return int(time.Since(began) / s.latency)
}
