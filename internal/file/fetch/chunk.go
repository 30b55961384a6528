package fetch

import (
	"context"
	"fmt"
	"io"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/pool"
)

// A chunk is the bytes of one request, which may serve several ranges.
type chunk struct {
	offset, size int64
	payer        *Section // whose share of the budget it takes
	readers      int      // the ranges that have yet to read it
	cancel       func()
	arrived      bool

	done    chan struct{} // is closed once the rest is set
	data    []byte
	outcome pool.Outcome
}

// request fetches about size more bytes of r. If r has fewer, the chunk goes on into the ranges that closely follow it.
func (s *Scheduler) request(r *Range, size int64) {
	c := &chunk{offset: r.requested, payer: r.section, done: make(chan struct{})}
	limit, end := c.offset+size, c.offset
	if r.end < limit+size && s.used+2*size <= budgetBytes {
		limit = max(limit, r.end) // which spares a request for a small rest
	}
	for ; r != nil && c.offset <= r.requested && r.requested < min(limit, end+gapBytes+1) && r.requested < r.end; r = r.next {
		r.chunks, r.requested = append(r.chunks, c), min(r.end, limit)
		c.readers, end = c.readers+1, max(end, r.requested)
	}
	c.size = end - c.offset
	s.charge(c, c.size)
	s.requests++

	f, buf := c.payer.file, s.buffer(c.size)
	ctx, cancel := context.WithCancel(f.ctx)
	c.cancel = cancel
	f.requests.Go(func() {
		if buf == nil {
			buf = make([]byte, c.size)
		}
		pool.Catch(func() error { return f.fill(ctx, buf, c.offset) }, func(outcome pool.Outcome) {
			cancel()
			s.mu.Lock()
			defer s.mu.Unlock()
			c.data, c.outcome, c.arrived = buf, outcome, true
			close(c.done)
			s.requests--
			s.freeIfUnused(c)
			s.fetchAhead()
		})
	})
}

func (s *Scheduler) charge(c *chunk, size int64) {
	s.used += size
	c.payer.held += size
	c.payer.queue.held += size
}

// release notes that one range needs c no more.
func (s *Scheduler) release(c *chunk) {
	if c.readers--; c.readers == 0 {
		c.cancel()
		s.freeIfUnused(c)
	}
}

func (s *Scheduler) freeIfUnused(c *chunk) {
	if c.readers == 0 && c.arrived {
		s.charge(c, -c.size)
		s.keepSpare(c.data)
	}
}

// fill reads the bytes of f from an offset into buf, with one request.
func (f *File) fill(ctx context.Context, buf []byte, offset int64) (err error) {
	body, err := f.open(ctx, offset, int64(len(buf)))
	if err != nil {
		return err
	}
	defer errs.CloseInto(&err, body.Close)
	n, err := io.ReadFull(body, buf)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("%w: a read of %d bytes at offset %d gave only %d; the input was cut short, or the connection was", io.ErrUnexpectedEOF, len(buf), offset, n)
	} else if err != nil {
		return err
	}
	if _, err = io.ReadFull(body, make([]byte, 1)); err == nil {
		return fmt.Errorf("a read of %d bytes at offset %d gave more; if the server ignores ranges, give the source.RemoteFile a Size of -1", len(buf), offset)
	} else if err != io.EOF {
		return err
	}
	return nil
}
