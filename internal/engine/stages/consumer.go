package stages

import (
	"github.com/transduce/transduce/internal/engine/cancel"
)

// A Consumer is where the elements of one run enter a bound stage or reducer.
//
// A call costs more than most stages do, so a consumer may also show what Step is
// made of, for the code before it to do in place. That is all the fusion there
// is. It calls users' funcs exactly as Step would, and in the same order.
type Consumer[T any] struct {
	Step func(T) error
	// Checker is set if source.Checked takes the elements.
	Checker *Checker

	// If test is set, Step is: if test(v) { return pass(v) }.
	test func(T) bool
	pass func(T) error
	// If output is set, Step only fills it.
	output *Output[T]
	// If loop is set, it is Step over vs while scope is quiet. It returns how
	// many that was.
	loop func(scope *cancel.Scope, vs []T) (int, error)
}

// An Output holds the one output that a pulled stage can give for an input.
type Output[T any] struct {
	Value T
	Full  bool
}

// Filling returns the consumer that fills s.
func Filling[T any](s *Output[T]) Consumer[T] {
	return Consumer[T]{output: s, Step: func(v T) error {
		s.Value, s.Full = v, true
		return nil
	}}
}

// Map returns the consumer that passes f(element) to next.
func Map[A, B any](f func(A) B, next Consumer[B]) Consumer[A] {
	if output := next.output; output != nil {
		return Consumer[A]{Step: func(a A) error {
			output.Value, output.Full = f(a), true
			return nil
		}}
	}
	test, pass := next.test, next.pass
	if test == nil {
		pass = next.Step
	}
	return Consumer[A]{
		Step: func(a A) error {
			if b := f(a); test == nil || test(b) {
				return pass(b)
			}
			return nil
		},
		loop: func(scope *cancel.Scope, vs []A) (i int, err error) {
			for ; i < len(vs) && err == nil && scope.Quiet(); i++ {
				if b := f(vs[i]); test == nil || test(b) {
					err = pass(b)
				}
			}
			return i, err
		},
	}
}

// Filter returns the consumer that passes to next the elements for which p holds.
func Filter[T any](p func(T) bool, next Consumer[T]) Consumer[T] {
	pass := next.Step
	return Consumer[T]{test: p, pass: pass, Step: func(v T) error {
		if p(v) {
			return pass(v)
		}
		return nil
	}}
}

// StepAll steps in with each of vs, and checks scope after each.
func StepAll[T any](in Consumer[T], scope *cancel.Scope, vs []T) error {
	n, err := StepWhileQuiet(in, scope, vs)
	for ; n < len(vs) && err == nil; n++ {
		if err = in.Step(vs[n]); err == nil {
			err = scope.Check()
		}
	}
	return err
}

// StepWhileQuiet steps in with vs until that returns an error or scope must be checked. It returns how many it has stepped with.
func StepWhileQuiet[T any](in Consumer[T], scope *cancel.Scope, vs []T) (n int, err error) {
	if in.loop != nil {
		return in.loop(scope, vs)
	}
	test, pass := in.test, in.pass
	if test == nil {
		pass = in.Step
	}
	for ; n < len(vs) && err == nil && scope.Quiet(); n++ {
		if v := vs[n]; test == nil || test(v) {
			err = pass(v)
		}
	}
	return n, err
}
