// Package run is how a run is represented: stages, reducers and sources bound
// to plain func calls, with the flushes and closes that they owe.
//
// The public recipe types each hold one of the types here, in a Box.
package run

import "slices"

// A Run is what one binding of a chain of stages owes at its end.
type Run struct {
	// Halt cuts the run short. It may be nil.
	Halt *Halt
	// OnMisuse, if set, hears of a stage that breaks the rules in a way that
	// the run would otherwise mend without a word.
	OnMisuse func(problem string)

	// Stages bind last to first, so the first stage's hook is at the end.
	flushes, closes []func() error
	readAhead       []readAhead // in the same order
	// stopOwed is set while a failure has taken the place of a stop; see Stop.
	stopOwed bool
	// flushStopped is set once a flush has ended in a stop, which the run must
	// then hand back to its source's caller.
	flushStopped bool
}

// OnFlush registers the flush of the stage being bound.
func (r *Run) OnFlush(flush func() error) { r.flushes = append(r.flushes, flush) }

// OnClose registers the close of the stage being bound.
func (r *Run) OnClose(release func() error) { r.closes = append(r.closes, release) }

// A readAhead is a stage that holds inputs whose outputs a serial run would have emitted.
type readAhead struct {
	emit    func() error
	flushes int // how many there are of that stage and those after it
}

// OnUpstreamFailure registers how the stage being bound emits what it has read ahead. That
// must do nothing if the failure was its own or came through it. Call it after OnFlush.
func (r *Run) OnUpstreamFailure(emit func() error) {
	r.readAhead = append(r.readAhead, readAhead{emit, len(r.flushes)})
}

// catchUp returns the outcome that a serial run would have had, given that of the source.
func (r *Run) catchUp(err error) error {
	for _, stage := range slices.Backward(r.readAhead) {
		if !Failed(err) || r.Halt.Check() != nil {
			break
		}
		if earlier := stage.emit(); earlier != nil {
			err, r.flushes = Unplaced(earlier), r.flushes[:stage.flushes]
		}
	}
	return err
}

// Misuse reports a broken rule to OnMisuse.
func (r *Run) Misuse(problem string) {
	if r.OnMisuse != nil {
		r.OnMisuse(problem)
	}
}

// Stop returns the outcome of a stage that has emitted its last element, given
// the result of that emit. A failure takes the place of the stop, which is then
// owed in case the failure is caught.
func (r *Run) Stop(emitted error) error {
	if Failed(emitted) {
		r.stopOwed = true
		return emitted
	}
	return ErrStop
}

// Stopped reports whether a step that returned err has stopped, even if a
// failure hides that.
func (r *Run) Stopped(err error) bool {
	return err == ErrStop || err != nil && r.stopOwed
}

// Resume returns the outcome of a step whose failure was caught: nil, or the
// stop that the failure hid.
func (r *Run) Resume() error {
	if r.stopOwed {
		r.stopOwed = false
		return ErrStop
	}
	return nil
}

// FlushNext flushes the first stage that is not yet flushed, if there is one.
func (r *Run) FlushNext() (flushed bool, err error) {
	last := len(r.flushes) - 1
	if last < 0 {
		return false, nil
	}
	flush := r.flushes[last]
	r.flushes = r.flushes[:last]
	err = flush()
	r.flushStopped = r.flushStopped || err == ErrStop
	return true, Failure(err)
}

// Flush flushes the stages, first to last, until one fails.
func (r *Run) Flush() error {
	for {
		if err := r.Halt.Check(); err != nil {
			return err
		}
		if flushed, err := r.FlushNext(); !flushed || err != nil {
			return err
		}
	}
}

// Close releases the stages, first to last. It is idempotent.
func (r *Run) Close() error {
	closes := r.closes
	r.flushes, r.closes = nil, nil
	slices.Reverse(closes)
	return CloseAll(len(closes), func(i int) error { return closes[i]() })
}

// CloseOnPanic calls start, and calls release if start panics or calls Goexit. It
// is for a constructor whose caller cannot yet have deferred a close.
func CloseOnPanic(start func(), release func() error) {
	started := false
	defer func() {
		if !started {
			_ = release() // the panic outranks it
		}
	}()
	start()
	started = true
}

// Loop runs stages for a range loop. It calls push, which binds and steps them, and sets broke if the loop
// ends early. It then flushes and closes them, and panics with any failure, unless the loop has ended.
func Loop(push func(r *Run, broke *bool) error) {
	var broke bool
	err := func() (err error) {
		r := new(Run)
		defer CloseInto(&err, r.Close)
		if err = Failure(push(r, &broke)); err == nil {
			err = r.Flush()
		}
		return err
	}()
	if err != nil && !broke {
		panic(err)
	}
}
