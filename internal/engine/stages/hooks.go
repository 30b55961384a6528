// Package stages binds stages to plain func calls, and keeps the flushes and closes
// that they owe.
package stages

import (
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// Hooks are what one binding of a chain of stages owes at its end.
type Hooks struct {
	// Scope cuts the run short. It may be nil.
	Scope *cancel.Scope
	// OnMisuse, if set, hears of a stage that breaks the rules in a way that
	// the run would otherwise mend without a word.
	OnMisuse func(problem string)

	// Stages bind last to first, so the first stage's hook is at the end.
	flushes, closes []func() error
	readAhead       []readAhead // in the same order
	// stopPending is set while a failure has taken the place of a stop; see Stop.
	stopPending bool
	// FlushStopped is set once a flush has ended in a stop, which the run must
	// then hand back to its source's caller.
	FlushStopped bool
	// HoldsBack is set if a stage holds elements back. A failure that does not return through
	// the stages, as when they are pulled, must then be noted as cancel.Scope.MarkEarlierLine does.
	HoldsBack bool
	// FailedInput is set, when a stage fails on another input than that of the current step, to that input.
	FailedInput any
}

// OnFlush registers the flush of the stage being bound.
func (r *Hooks) OnFlush(flush func() error) { r.flushes = append(r.flushes, flush) }

// MayHold reports whether a stage that has been bound may hold elements.
func (r *Hooks) MayHold() bool { return r.HoldsBack || len(r.flushes)+len(r.readAhead) > 0 }

// OnClose registers the close of the stage being bound.
func (r *Hooks) OnClose(release func() error) { r.closes = append(r.closes, release) }

// A readAhead is a stage that holds inputs whose outputs a serial run would have emitted.
type readAhead struct {
	emit    func() error
	flushes int // how many there are of that stage and those after it
}

// OnUpstreamFailure registers how the stage being bound emits what it has read ahead. That
// must do nothing if the failure was its own or came through it. Call it after OnFlush.
func (r *Hooks) OnUpstreamFailure(emit func() error) {
	r.readAhead = append(r.readAhead, readAhead{emit, len(r.flushes)})
}

// DrainReadAhead returns the outcome that a serial run would have had, given that of the source.
func (r *Hooks) DrainReadAhead(err error) error {
	for _, stage := range slices.Backward(r.readAhead) {
		if !errs.Failed(err) || r.Scope.Check() != nil {
			break
		}
		if earlier := stage.emit(); earlier != nil {
			err, r.flushes = r.Scope.MarkNoLine(earlier), r.flushes[:stage.flushes]
		}
	}
	return err
}

// HeldBack returns next for a stage that emits elements after later ones have arrived. A failure of next
// may then belong to an earlier line than the one last read.
func HeldBack[T any](r *Hooks, next func(T) error) func(T) error {
	r.HoldsBack = true
	return func(v T) error { return r.Scope.MarkEarlierLine(next(v)) }
}

// Misuse reports a broken rule to OnMisuse.
func (r *Hooks) Misuse(problem string) {
	if r.OnMisuse != nil {
		r.OnMisuse(problem)
	}
}

// Stop returns the outcome of a stage that has emitted its last element, given
// the result of that emit. A failure takes the place of the stop, which is then
// owed in case the failure is caught.
func (r *Hooks) Stop(emitted error) error {
	if errs.Failed(emitted) {
		r.stopPending = true
		return emitted
	}
	return errs.ErrStop
}

// Stopped reports whether a step that returned err has stopped, even if a
// failure hides that.
func (r *Hooks) Stopped(err error) bool {
	return err == errs.ErrStop || err != nil && r.stopPending
}

// TakePendingStop returns the outcome of a step whose failure was caught: nil, or the
// stop that the failure hid.
func (r *Hooks) TakePendingStop() error {
	if r.stopPending {
		r.stopPending = false
		return errs.ErrStop
	}
	return nil
}

// FlushNext flushes the first stage that is not yet flushed, if there is one. It fails if
// the run has been cancelled.
func (r *Hooks) FlushNext() (flushed bool, err error) {
	if err := r.Scope.Check(); err != nil {
		return false, err
	}
	last := len(r.flushes) - 1
	if last < 0 {
		return false, nil
	}
	flush := r.flushes[last]
	r.flushes = r.flushes[:last]
	err = flush()
	r.FlushStopped = r.FlushStopped || err == errs.ErrStop
	return true, errs.Failure(err)
}

// Flush flushes the stages, first to last, until one fails.
func (r *Hooks) Flush() error {
	for {
		if flushed, err := r.FlushNext(); !flushed || err != nil {
			return err
		}
	}
}

// Close releases the stages, first to last. It is idempotent.
func (r *Hooks) Close() error {
	closes := r.closes
	if r.flushes, r.closes = nil, nil; len(closes) == 0 {
		return nil // which spares most runs an allocation
	}
	return errs.CloseAll(len(closes), func(i int) error { return closes[len(closes)-1-i]() })
}

// Loop runs stages for a range loop. It calls push, which binds and steps them. It then flushes and closes them, and
// panics with any failure.
func Loop(push func(r *Hooks) error) {
	err := func() (err error) {
		r := &Hooks{Scope: cancel.New()}
		defer errs.CloseInto(&err, r.Close)
		if err = errs.Failure(push(r)); err == nil {
			err = r.Flush()
		}
		return err
	}()
	if err != nil {
		panic(err)
	}
}
