package fetch

import (
	"io"
	"sync"

	"github.com/transduce/transduce/internal/engine/pool"
)

// A background reader has leastBuffers whatever the budget, and more if that has room.
const bufferBytes, leastBuffers, mostBuffers = 32 << 10, 2, 64

// InBackground returns r, read ahead on a goroutine of its own, so that to decompress it does not delay its parser. The Close of
// the result waits for that goroutine, so call it only once a read of r can wait no longer. It does not close r.
func (f *File) InBackground(r io.Reader) io.ReadCloser {
	b := &background{full: make(chan []byte, mostBuffers), free: make(chan []byte, mostBuffers), closed: make(chan struct{}), scheduler: f.scheduler}
	b.reader.Go(func() {
		pool.Catch(func() error { return b.fill(r) }, func(end pool.Outcome) {
			b.end = end
			close(b.full)
		})
	})
	return b
}

type background struct {
	scheduler  *Scheduler
	full, free chan []byte // full is closed once end is set
	end        pool.Outcome
	buffers    int
	closed     chan struct{}
	reader     sync.WaitGroup

	current, unread []byte
}

func (b *background) fill(r io.Reader) error {
	for empty := 0; empty < 100; empty++ { // the patience of package bufio
		var buf []byte
		if len(b.free) == 0 && (b.buffers < leastBuffers || b.buffers < mostBuffers && b.scheduler.reserve(bufferBytes)) {
			b.buffers++
			b.free <- make([]byte, bufferBytes)
		}
		select {
		case buf = <-b.free:
		case <-b.closed:
			return io.ErrClosedPipe
		}
		n, err := r.Read(buf[:cap(buf)])
		if b.full <- buf[:n]; err != nil {
			return err
		} else if n > 0 {
			empty = 0
		}
	}
	return io.ErrNoProgress
}

func (b *background) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		if b.current != nil {
			b.free <- b.current
		}
		var ok bool
		if b.current, ok = <-b.full; !ok {
			return 0, b.end.Get()
		}
		b.unread = b.current
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *background) Close() error {
	close(b.closed)
	b.reader.Wait()
	b.scheduler.reserve(-bufferBytes * int64(max(b.buffers-leastBuffers, 0)))
	return nil
}
