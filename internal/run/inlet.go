package run

// An Inlet is where the elements of one run enter a bound stage or reducer.
type Inlet[T any] struct {
	Step func(T) error
}

// Map returns the inlet that passes f(element) to next.
func Map[A, B any](f func(A) B, next Inlet[B]) Inlet[A] {
	return Inlet[A]{Step: func(a A) error { return next.Step(f(a)) }}
}

// Filter returns the inlet that passes to next the elements for which p holds.
func Filter[T any](p func(T) bool, next Inlet[T]) Inlet[T] {
	return Inlet[T]{Step: func(v T) error {
		if p(v) {
			return next.Step(v)
		}
		return nil
	}}
}

// StepAll steps with each of vs, and checks halt after each.
func (in Inlet[T]) StepAll(halt Halt, vs []T) error {
	for _, v := range vs {
		if err := in.Step(v); err != nil {
			return err
		}
		if halt != nil {
			if err := halt.Check(); err != nil {
				return err
			}
		}
	}
	return nil
}
