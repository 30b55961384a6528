package stages

import (
	"github.com/transduce/transduce/internal/engine/cancel"
)

// An Inlet is where the elements of one run enter a bound stage or reducer.
//
// A call costs more than most stages do, so an inlet may also show what Step is
// made of, for the code before it to do in place. That is all the fusion there
// is. It calls users' funcs exactly as Step would, and in the same order.
type Inlet[T any] struct {
	Step func(T) error

	// If test is set, Step is: if test(v) { return pass(v) }.
	test func(T) bool
	pass func(T) error
	// If slot is set, Step only fills it.
	slot *Slot[T]
	// If loop is set, it is Step over vs while halt is quiet. It returns how
	// many that was.
	loop func(halt *cancel.Signal, vs []T) (int, error)
}

// A Slot holds the one output that a pulled stage can give for an input.
type Slot[T any] struct {
	Value T
	Full  bool
}

// Inlet returns the inlet that fills s.
func (s *Slot[T]) Inlet() Inlet[T] {
	return Inlet[T]{slot: s, Step: func(v T) error {
		s.Value, s.Full = v, true
		return nil
	}}
}

// Map returns the inlet that passes f(element) to next.
func Map[A, B any](f func(A) B, next Inlet[B]) Inlet[A] {
	if slot := next.slot; slot != nil {
		return Inlet[A]{Step: func(a A) error {
			slot.Value, slot.Full = f(a), true
			return nil
		}}
	}
	test, pass := next.test, next.pass
	if test == nil {
		pass = next.Step
	}
	return Inlet[A]{
		Step: func(a A) error {
			if b := f(a); test == nil || test(b) {
				return pass(b)
			}
			return nil
		},
		loop: func(halt *cancel.Signal, vs []A) (i int, err error) {
			for ; i < len(vs) && err == nil && halt.Quiet(); i++ {
				if b := f(vs[i]); test == nil || test(b) {
					err = pass(b)
				}
			}
			return i, err
		},
	}
}

// Filter returns the inlet that passes to next the elements for which p holds.
func Filter[T any](p func(T) bool, next Inlet[T]) Inlet[T] {
	pass := next.Step
	return Inlet[T]{test: p, pass: pass, Step: func(v T) error {
		if p(v) {
			return pass(v)
		}
		return nil
	}}
}

// StepAll steps with each of vs, and checks halt after each.
func (in Inlet[T]) StepAll(halt *cancel.Signal, vs []T) (err error) {
	i, test, pass := 0, in.test, in.pass
	if in.loop != nil {
		i, err = in.loop(halt, vs)
	}
	if test == nil {
		pass = in.Step
	}
	for ; i < len(vs) && err == nil; i++ {
		if v := vs[i]; test == nil || test(v) {
			err = pass(v)
		}
		if err == nil && !halt.Quiet() {
			err = halt.Check()
		}
	}
	return err
}
