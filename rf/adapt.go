package rf

import (
	"errors"
	"fmt"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
)

// On returns r applied to field(element).
func On[T, U, R any](field func(T) U, r Reducer[U, R]) Reducer[T, R] {
	arg.Func(field != nil, "rf.On")
	in := func(next stages.Consumer[U]) stages.Consumer[T] { return stages.Map(field, next) }
	return adapt("rf.On", r, false, in, func(result R, err error) (R, error) { return result, err })
}

// Finish returns r with f applied to its result. A failed run does not call f.
func Finish[T, R, S any](r Reducer[T, R], f func(R) S) Reducer[T, S] {
	arg.Func(f != nil, "rf.Finish")
	return finish("rf.Finish", r, func(inner R) (S, error) { return f(inner), nil })
}

// TryFinish is [Finish] for an f that can fail. That fails the run, so no file or transaction of it commits. Use it to
// refuse a result, such as one with too many bad rows.
func TryFinish[T, R, S any](r Reducer[T, R], f func(R) (S, error)) Reducer[T, S] {
	arg.Func(f != nil, "rf.TryFinish")
	return finish("rf.TryFinish", r, f)
}

func finish[T, R, S any](fn string, r Reducer[T, R], f func(R) (S, error)) Reducer[T, S] {
	return adapt(fn, r, true, same[stages.Consumer[T]], func(inner R, err error) (result S, _ error) {
		if err != nil {
			return result, err
		} else if result, err = f(inner); err == ErrStop {
			err = fmt.Errorf("%s: its func cannot stop the run, which has ended: %v", fn, err)
		}
		return result, err
	})
}

// OrElse returns r, with fallback as its result in place of [ErrEmpty]. Every
// empty run gives the same fallback, which is not copied.
//
// Put it inside a [GroupBy], [Struct], [Both] or [Three]. Around one it does not cover an
// empty group or field, since the results of all the others would be lost.
func OrElse[T, R any](r Reducer[T, R], fallback R) Reducer[T, R] {
	return adapt("rf.OrElse", r, false, same[stages.Consumer[T]], func(result R, err error) (R, error) {
		if !errors.Is(err, ErrEmpty) {
			return result, err
		} else if errs.IsFromInner(err) {
			return result, fmt.Errorf("%w; rf.OrElse does not cover one group, field or stage of its reducer, so move it in to the one that was empty", err)
		}
		return fallback, nil
	})
}

func same[T any](v T) T { return v }

// adapt changes what goes into r and what comes out. If it finishes, out calls a user's func.
func adapt[T, U, R, S any](fn string, inner Reducer[U, R], finishes bool, in func(stages.Consumer[U]) stages.Consumer[T], out func(R, error) (S, error)) Reducer[T, S] {
	r := valid(fn, inner)
	traits := r.Traits
	traits.Name, traits.Finishes = stages.Call(fn, traits.Name), traits.Finishes || finishes
	return asReducer(reducers.New(traits, func(env reducers.Env, at *int) reducers.States[T, S] {
		return &adapted[T, U, R, S]{r.States(env, at), in, out}
	}))
}

type adapted[T, U, R, S any] struct {
	inner reducers.States[U, R]
	in    func(stages.Consumer[U]) stages.Consumer[T]
	out   func(R, error) (S, error)
}

func (a *adapted[T, U, R, S]) Add() error                   { return a.inner.Add() }
func (a *adapted[T, U, R, S]) Consumer() stages.Consumer[T] { return a.in(a.inner.Consumer()) }
func (a *adapted[T, U, R, S]) Queue() stages.Consumer[T]    { return a.in(a.inner.Queue()) }
func (a *adapted[T, U, R, S]) Result(slot int) (S, error)   { return a.out(a.inner.Result(slot)) }

func (a *adapted[T, U, R, S]) Close(held *reducers.Resources) error { return a.inner.Close(held) }

func (a *adapted[T, U, R, S]) Serialize(c reducers.StateCodec, slots []int32) {
	a.inner.Serialize(c, slots)
}

func (a *adapted[T, U, R, S]) Merge(right reducers.States[T, S], targets reducers.Targets, stop func(int)) error {
	return a.inner.Merge(reducers.SameType[*adapted[T, U, R, S]](right).inner, targets, stop)
}
