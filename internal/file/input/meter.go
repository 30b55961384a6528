package input

import (
	"io"
	"sync"
)

// A meter reports the progress of one run, one call at a time even when parts
// are read at once. The nil meter reports nothing.
type meter struct {
	report      func(read, total int64)
	mu          sync.Mutex
	read, total int64
}

func newMeter(report func(read, total int64), total int64) *meter {
	if report == nil {
		return nil
	}
	return &meter{report: report, total: total}
}

func (m *meter) add(n int64) {
	if m == nil || n == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.read += n
	m.report(m.read, m.total)
}

// watch returns r with its reads counted.
//
//go:noinline
func (m *meter) watch(r io.Reader) io.Reader {
	if m == nil {
		return r
	}
	return readFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		m.add(int64(n))
		return n, err
	})
}
