package rf

import (
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// plain describes a reducer that keeps an S and has nothing to close.
type plain[T, S, R any] struct {
	name string
	init func() S // nil for the zero value
	// step is called once a run, so that an element costs one func call.
	step   func(*S) func(T) error
	merge  func(left, right *S) // nil if it cannot combine
	result func(*S) (R, error)
}

func (p plain[T, S, R]) build() Reducer[T, R] {
	traits := run.Traits{Name: p.name}
	if p.merge == nil {
		traits.Serial = &run.Obstacle{Name: p.name, Reducer: true}
	}
	return asReducer(run.NewReducer(traits, func(*run.Halt) run.State[T, R] {
		s := &plainState[T, S, R]{plain: &p}
		if p.init != nil {
			s.value = p.init()
		}
		return s
	}))
}

type plainState[T, S, R any] struct {
	*plain[T, S, R]
	value S
}

func (s *plainState[T, S, R]) Inlet() run.Inlet[T] { return run.Inlet[T]{Step: s.step(&s.value)} }
func (s *plainState[T, S, R]) Result() (R, error)  { return s.result(&s.value) }
func (s *plainState[T, S, R]) Close() error        { return nil }

func (s *plainState[T, S, R]) Merge(right run.State[T, R]) error {
	twin := run.Twin[*plainState[T, S, R]](right)
	arg.Check(twin.name == s.name, "rf.Accumulator.Merge", "the accumulators come from different reducers")
	s.merge(&s.value, &twin.value)
	return nil
}

// itself is the result of a reducer whose state is its result.
func itself[S any](s *S) (S, error) { return *s, nil }

func errEmpty(name string) error { return fmt.Errorf("%s: %w", name, ErrEmpty) }
