package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// On returns r applied to field(element).
func On[T, U, R any](field func(T) U, r Reducer[U, R]) Reducer[T, R] {
	arg.Func(field != nil, "rf.On")
	return adapt(r.valid("rf.On"), func(next run.Inlet[U]) run.Inlet[T] { return run.Map(field, next) }, same[R])
}

// Finish returns r with f applied to its result. A failed run does not call f.
func Finish[T, R, S any](r Reducer[T, R], f func(R) S) Reducer[T, S] {
	arg.Func(f != nil, "rf.Finish")
	return adapt(r.valid("rf.Finish"), same[run.Inlet[T]], f)
}

func same[T any](v T) T { return v }

// adapt changes what goes into r and what comes out.
func adapt[T, U, R, S any](r run.Reducer[U, R], in func(run.Inlet[U]) run.Inlet[T], out func(R) S) Reducer[T, S] {
	return asReducer(run.NewReducer(r.Traits(), func(halt *run.Halt) run.State[T, S] {
		return &adapted[T, U, R, S]{r.State(halt), in, out}
	}))
}

type adapted[T, U, R, S any] struct {
	inner run.State[U, R]
	in    func(run.Inlet[U]) run.Inlet[T]
	out   func(R) S
}

func (a *adapted[T, U, R, S]) Inlet() run.Inlet[T] { return a.in(a.inner.Inlet()) }
func (a *adapted[T, U, R, S]) Close() error        { return a.inner.Close() }

func (a *adapted[T, U, R, S]) Merge(right run.State[T, S]) error {
	return a.inner.Merge(run.Twin[*adapted[T, U, R, S]](right).inner)
}

func (a *adapted[T, U, R, S]) Result() (result S, err error) {
	inner, err := a.inner.Result()
	if err != nil {
		return result, err
	}
	return a.out(inner), nil
}
