package run

import (
	"errors"

	"github.com/transduce/transduce/internal/arg"
)

// A State is one run of a reducer. An Accumulator sees to it that Result and
// Close are called at most once, and that nothing is stepped after an error.
type State[T, R any] interface {
	// Inlet is called once, before the first element.
	Inlet() Inlet[T]
	// Merge absorbs a State of the same reducer, whose elements came later.
	Merge(right State[T, R]) error
	Result() (R, error)
	Close() error
}

// A Reducer is the recipe for a State.
type Reducer[T, R any] struct {
	traits      Traits
	start       func(*Halt) State[T, R]
	withCombine func(func(left, right R) R) Reducer[T, R]
}

// NewReducer returns the reducer whose runs begin with start.
func NewReducer[T, R any](traits Traits, start func(*Halt) State[T, R]) Reducer[T, R] {
	return Reducer[T, R]{traits: traits, start: start}
}

// ReducerOf returns the reducer in b, which was passed to fn. It panics if there
// is none.
func ReducerOf[T, R any, B Boxed[Reducer[T, R]]](fn string, b B) Reducer[T, R] {
	r := b.unbox()
	arg.Check(r.start != nil, fn, "zero-value reducer; make one with a function of package rf")
	return r
}

// Traits returns what is known of r before it runs.
func (r Reducer[T, R]) Traits() Traits { return r.traits }

// Combinable returns r with the implementation of its WithCombine.
func (r Reducer[T, R]) Combinable(with func(func(left, right R) R) Reducer[T, R]) Reducer[T, R] {
	r.withCombine = with
	return r
}

// WithCombine returns r with a way to combine, and false if r takes none.
func (r Reducer[T, R]) WithCombine(combine func(left, right R) R) (Reducer[T, R], bool) {
	if r.withCombine == nil {
		return r, false
	}
	return r.withCombine(combine), true
}

// State begins a run with no Accumulator, for a reducer that wraps r.
func (r Reducer[T, R]) State(halt *Halt) State[T, R] { return r.start(halt) }

// Start begins a run.
func (r Reducer[T, R]) Start(halt *Halt) *Accumulator[T, R] {
	state := r.start(halt)
	return &Accumulator[T, R]{state: state, inlet: state.Inlet(), serial: r.traits.Serial, err: r.traits.Err}
}

// Reduce runs r over all of src. It is the body of every serial driver.
func (r Reducer[T, R]) Reduce(halt *Halt, src Source[T]) (R, error) {
	acc := r.Start(halt.With(src.Contexts...))
	defer func() { _ = acc.Close() }() // for a panic; Result closes otherwise
	acc.Fill(halt, src.Push)
	return acc.Result()
}

// An Accumulator is a State with the rules of a run around it.
type Accumulator[T, R any] struct {
	state  State[T, R] // nil once closed
	inlet  Inlet[T]
	serial *Obstacle
	err    error // the first stop or failure
	// stepping is set during a Step, and so stays set after a panic in one.
	stepping bool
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
	err := a.inlet.Step(v)
	a.stepping = false
	if err != nil {
		a.err = err
	}
	return err
}

// Fill adds everything that push has, and keeps its outcome as Step would.
func (a *Accumulator[T, R]) Fill(halt *Halt, push Pusher[T]) {
	if a.err == nil {
		a.err = push(halt, a.inlet)
	}
}

// Merge absorbs and closes right. The outcome is what it would have been had a
// been stepped with right's elements.
func (a *Accumulator[T, R]) Merge(right *Accumulator[T, R]) (err error) {
	defer func() { a.err = WithClose(a.err, right.Close()); err = a.err }()
	a.noticePanic()
	right.noticePanic()
	switch {
	case a.err != nil:
	case a.serial != nil:
		a.err = a.serial
	case Failed(right.err):
		a.err = right.err
	default:
		if a.err = a.state.Merge(right.state); a.err == nil {
			a.err = right.err
		}
	}
	return a.err
}

// Result flushes a unless it has failed, and closes it.
func (a *Accumulator[T, R]) Result() (result R, err error) {
	defer func() {
		if err = WithClose(Unmarked(err), a.Close()); err != nil {
			var zero R
			result = zero
		}
	}()
	if a.noticePanic(); Failed(a.err) {
		return result, a.err
	}
	return a.state.Result()
}

// Close releases a without flushing it. It is idempotent.
func (a *Accumulator[T, R]) Close() error {
	state := a.state
	if state == nil {
		return nil
	}
	a.state = nil
	if !Failed(a.err) {
		a.err = ErrEnded
	}
	return state.Close()
}

// Twin returns right, the argument of a Merge, as the type S of the receiver.
func Twin[S State[T, R], T, R any](right State[T, R]) S {
	twin, ok := right.(S)
	arg.Check(ok, "rf.Accumulator.Merge", "the accumulators come from different reducers")
	return twin
}
