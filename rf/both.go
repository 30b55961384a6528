package rf

import (
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/run"
)

// Both gives each element to a and then to b, and returns both results. It
// stops when both have, and fails when either does.
func Both[T, A, B any](a Reducer[T, A], b Reducer[T, B]) Reducer[T, lo.Tuple2[A, B]] {
	first, second := a.valid("rf.Both"), b.valid("rf.Both")
	traits := first.Traits().Then(second.Traits(), "rf.Both")
	return asReducer(run.NewReducer(traits, func(halt *run.Halt) run.State[T, lo.Tuple2[A, B]] {
		s := &both[T, A, B]{a: first.Start(halt)}
		run.CloseOnPanic(func() { s.b = second.Start(halt) }, s.a.Close)
		return s
	}))
}

// Three is [Both] for three reducers.
func Three[T, A, B, C any](a Reducer[T, A], b Reducer[T, B], c Reducer[T, C]) Reducer[T, lo.Tuple3[A, B, C]] {
	a.valid("rf.Three")
	b.valid("rf.Three")
	c.valid("rf.Three")
	return Finish(Both(Both(a, b), c), func(r lo.Tuple2[lo.Tuple2[A, B], C]) lo.Tuple3[A, B, C] {
		return lo.T3(r.A.A, r.A.B, r.B)
	})
}

type both[T, A, B any] struct {
	a *run.Accumulator[T, A]
	b *run.Accumulator[T, B]
}

// together returns the outcome of the pair when a has not failed.
func together(errA, errB error) error {
	if errA == nil {
		return run.Failure(errB)
	}
	return errB
}

func (s *both[T, A, B]) Inlet() run.Inlet[T] {
	return run.Inlet[T]{Step: func(v T) error {
		err := s.a.Step(v)
		if run.Failed(err) {
			return err
		}
		return together(err, s.b.Step(v))
	}}
}

func (s *both[T, A, B]) Merge(right run.State[T, lo.Tuple2[A, B]]) error {
	twin := run.Twin[*both[T, A, B]](right)
	err := s.a.Merge(twin.a)
	if run.Failed(err) {
		return err
	}
	return together(err, s.b.Merge(twin.b))
}

func (s *both[T, A, B]) Result() (pair lo.Tuple2[A, B], err error) {
	if pair.A, err = s.a.Result(); err == nil {
		pair.B, err = s.b.Result()
	}
	return pair, err
}

func (s *both[T, A, B]) Close() (err error) {
	defer run.CloseInto(&err, s.b.Close)
	return s.a.Close()
}
