package reducers

import (
	"errors"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// An Accumulator is one run of a reducer, with the rules of a run around it.
type Accumulator[T, R any] struct {
	states   States[T, R] // with one slot; nil once closed
	slot     int          // always 0
	consumer stages.Consumer[T]
	serial   *stages.NotParallel
	err      error // the first stop or failure
	// stepping is set during a Step, and so stays set after a panic in one.
	stepping bool
	held     Resources
}

// Start begins a run.
func (r *Reducer[T, R]) Start(env Env) *Accumulator[T, R] {
	a := &Accumulator[T, R]{err: r.Traits.Err}
	if env.Fold == nil {
		a.serial = stages.CannotCombine(r.Traits)
	}
	a.states = r.States(env, &a.slot)
	errs.CloseOnPanic(func() {
		if a.consumer = a.states.Consumer(); a.err == nil {
			a.err = a.states.Add()
		}
	}, a.Close)
	return a
}

var errPanicked = errors.New("an earlier Step panicked, or is still running; this run can only be closed")

// noticePanic makes a failure of a step that has not returned.
func (a *Accumulator[T, R]) noticePanic() {
	if a.stepping && a.err == nil {
		a.err = errPanicked
	}
}

// Err returns the stop or failure that ended a's input, if there is one.
func (a *Accumulator[T, R]) Err() error { return a.err }

// Step adds v, unless a has stopped or failed.
func (a *Accumulator[T, R]) Step(v T) error {
	if a.noticePanic(); a.err != nil {
		return a.err
	}
	a.stepping = true
	err := a.consumer.Step(v)
	a.stepping = false
	if err != nil {
		a.err = err
	}
	return err
}

// Fill adds to a everything that push has, and keeps its outcome as Step would.
func Fill[T, R any](a *Accumulator[T, R], scope *cancel.Scope, push func(*cancel.Scope, stages.Consumer[T]) error) {
	if a.err == nil {
		a.err = push(scope, a.consumer)
	}
}

// Fail ends a with err, unless that is nil or a has failed already.
func Fail[T, R any](a *Accumulator[T, R], err error) {
	if err != nil && !errs.Failed(a.err) {
		a.err = err
	}
}

// onlySlot is the Targets of a Merge of two states with one slot each.
var onlySlot = Targets{From: []int32{0}, Into: []int32{0}}

// Merge absorbs and closes right. The outcome is what it would have been had a
// been stepped with right's elements.
func (a *Accumulator[T, R]) Merge(right *Accumulator[T, R]) (err error) {
	defer func() { a.err = errs.WithClose(a.err, right.Close()); err = a.err }()
	a.noticePanic()
	right.noticePanic()
	switch {
	case a.err != nil:
	case a.serial != nil:
		a.err = a.serial
	case errs.Failed(right.err):
		a.err = right.err
	default:
		stop := right.err
		if a.err = a.states.Merge(right.states, onlySlot, func(int) { stop = errs.ErrStop }); a.err == nil {
			a.err = stop
		}
	}
	return a.err
}

// AddExact merges right into a, and leaves right as it is. Their reducer must be Exact, so that cannot fail.
func AddExact[T, R any](a, right *Accumulator[T, R]) {
	_ = a.states.Merge(right.states, onlySlot, nil)
}

// Result flushes a unless it has failed, and closes it.
func (a *Accumulator[T, R]) Result() (result R, err error) {
	ok := false
	defer func() {
		if err = errs.WithClose(err, a.close(ok)); err != nil {
			var zero R
			result = zero
		}
	}()
	if a.noticePanic(); errs.Failed(a.err) {
		return result, a.err
	}
	result, err = a.states.Result(0)
	ok = err == nil
	return result, err
}

// Close releases a without flushing it. It is idempotent.
func (a *Accumulator[T, R]) Close() error { return a.close(false) }

func (a *Accumulator[T, R]) close(ok bool) error {
	states := a.states
	if states == nil {
		return nil
	}
	a.states = nil
	if !errs.Failed(a.err) {
		a.err = errs.ErrEnded
	}
	return a.held.closeRun(ok, states)
}

// CloseIfStarted closes a, unless that is nil.
func CloseIfStarted[T, R any](a *Accumulator[T, R]) error {
	if a == nil {
		return nil
	}
	return a.Close()
}
