package input

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/file/fetch"
)

// Early opens a remote input before its turn, and begins to fetch it. The first run that opens the input takes that over.
type Early struct {
	open   func(context.Context) (*File, error)
	ctx    context.Context
	cancel func()
	// atOffsets is set by a format that will not read the input from front to back.
	atOffsets atomic.Bool

	opening sync.WaitGroup
	opened  chan struct{} // is closed once file and outcome are set
	file    *File
	outcome pool.Outcome
	taken   atomic.Bool
}

// WithEarly returns s with an Early for a run under scope, which must be closed.
func (s Spec) WithEarly(scope *cancel.Scope) Spec {
	s.Early = &Early{open: s.Open, opened: make(chan struct{})}
	s.Early.ctx, s.Early.cancel = scope.ReadContext()
	s.Early.taken.Store(true) // until Start
	s.Open = s.Early.take
	return s
}

// WillReadAt tells e, unless that is nil, to fetch an index and not the front.
func (e *Early) WillReadAt() {
	if e != nil {
		e.atOffsets.Store(true)
	}
}

// Start opens the input on a goroutine, and has it fetched after those of a lower rank in q. A failure waits for the input's turn.
func (e *Early) Start(q *fetch.Queue, rank int) {
	e.taken.Store(false)
	e.opening.Go(func() {
		pool.Catch(func() (err error) {
			if e.file, err = e.open(e.ctx); err == nil {
				e.file.remote.FetchEarly(q, rank, e.atOffsets.Load())
			}
			return err
		}, func(outcome pool.Outcome) {
			e.outcome = outcome
			close(e.opened)
		})
	})
}

func (e *Early) take(ctx context.Context) (*File, error) {
	if e.taken.Swap(true) {
		return e.open(ctx)
	}
	stop := context.AfterFunc(ctx, e.cancel)
	if <-e.opened; e.outcome.Failed() {
		stop()
		return nil, cmp.Or(ctx.Err(), e.outcome.Get())
	}
	release := e.file.close
	e.file.close = func() error {
		stop()
		return release()
	}
	return e.file, nil
}

// Close interrupts all that Start has begun, and closes the input if no run has taken it. It is idempotent.
func (e *Early) Close() error {
	e.cancel()
	if e.opening.Wait(); e.taken.Swap(true) || e.file == nil {
		return nil
	}
	return e.file.Close()
}
