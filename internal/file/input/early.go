package input

import (
	"cmp"
	"context"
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
	// These are what is known before Start: see MaySkip and WillRead.
	maySkip, willRead, atOffsets atomic.Bool

	opened  chan struct{} // is closed once file and outcome are set
	file    *File
	outcome pool.Outcome
	waiting atomic.Bool // it has been started, and not yet taken or closed
}

// WithEarly returns s with an Early for a run under scope, which must be closed.
func (s Spec) WithEarly(scope *cancel.Scope) Spec {
	s.Early = &Early{open: s.Open}
	s.Early.ctx, s.Early.cancel = scope.ReadContext()
	s.Open = s.Early.take
	return s
}

// MaySkip tells e, unless that is nil, that the input has been asked for its partition. It may then not be wanted at
// all, so it is opened early only after WillRead.
func (e *Early) MaySkip() {
	if e != nil {
		e.maySkip.Store(true)
	}
}

// WillRead tells e, unless that is nil, that a source has been made of the input. If that reads at offsets, e fetches an index and not the front.
func (e *Early) WillRead(atOffsets bool) {
	if e != nil {
		e.willRead.Store(true)
		e.atOffsets.Store(atOffsets)
	}
}

// Start opens the input on a goroutine, and has it fetched after those of a lower rank in q. A failure waits for the input's turn.
func (e *Early) Start(q *fetch.Queue, rank int) {
	if e.maySkip.Load() && !e.willRead.Load() {
		return
	}
	e.opened = make(chan struct{})
	e.waiting.Store(true)
	go pool.Catch(func() (err error) {
		if e.file, err = e.open(e.ctx); err == nil {
			e.file.remote.FetchEarly(q, rank, e.atOffsets.Load())
		}
		return err
	}, func(outcome pool.Outcome) {
		e.outcome = outcome
		close(e.opened)
	})
}

func (e *Early) take(ctx context.Context) (*File, error) {
	if !e.waiting.Swap(false) {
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
	if e.cancel(); !e.waiting.Swap(false) {
		return nil
	} else if <-e.opened; e.file == nil {
		return nil
	}
	return e.file.Close()
}
