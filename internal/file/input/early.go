package input

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/file/fetch"
)

// Early opens a remote input before its turn, and begins to fetch it. The first run that opens the input takes that over.
type Early struct {
	open   func(context.Context) (*File, error)
	ctx    context.Context
	cancel func()
	// atOffsets is set by a format that will not read the input from front to back.
	atOffsets atomic.Bool

	mu     sync.Mutex
	opened bool // and not yet taken
	file   *File
	err    error
}

// WithEarly returns s with an Early for a run under scope, which must be closed.
func (s Spec) WithEarly(scope *cancel.Scope) Spec {
	s.Early = &Early{open: s.Open}
	s.Early.ctx, s.Early.cancel = scope.ReadContext()
	s.Open = s.Early.take
	return s
}

// WillReadAt tells e, unless that is nil, to fetch an index and not the front.
func (e *Early) WillReadAt() {
	if e != nil {
		e.atOffsets.Store(true)
	}
}

// Open opens the input, which is fetched after those of a lower rank in q. A failure waits for the input's turn.
func (e *Early) Open(q *fetch.Queue, rank int) {
	if e.ctx.Err() != nil {
		return
	}
	f, err := e.open(e.ctx)
	if err == nil {
		f.remote.FetchEarly(q, rank, e.atOffsets.Load())
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.opened, e.file, e.err = true, f, err
}

func (e *Early) claim() (opened bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	opened, e.opened = e.opened, false
	return opened
}

func (e *Early) take(ctx context.Context) (*File, error) {
	if !e.claim() {
		return e.open(ctx)
	} else if e.err != nil {
		return nil, e.err
	}
	stop, release := context.AfterFunc(ctx, e.cancel), e.file.close
	e.file.close = func() error {
		stop()
		return release()
	}
	return e.file, nil
}

// Cancel interrupts Open, and all that it has begun.
func (e *Early) Cancel() { e.cancel() }

// Close is Cancel that also closes the input, if no run has taken it. Open must have returned. Close is idempotent.
func (e *Early) Close() error {
	if e.cancel(); e.claim() && e.err == nil {
		return e.file.Close()
	}
	return nil
}
