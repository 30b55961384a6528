package xf

import (
	"io"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// Mapcat emits the elements of f(element), one at a time, so the sequence may
// be of any length. It holds nothing and is stateless.
func Mapcat[A, B any](f func(A) iter.Seq[B]) Expanding[A, B] {
	arg.Func(f != nil, "xf.Mapcat")
	return expander(stateless("Mapcat"), func(_ *stages.Hooks, emit func(B) error) Sink[A] {
		// A range loop would allocate its body for each input.
		var err error
		yield := func(b B) bool {
			err = emit(b)
			return err == nil
		}
		return Sink[A]{Step: func(a A) error {
			f(a)(yield)
			return err
		}}
	})
}

// MapcatSlice emits the elements of the slice f(element). It is stateless.
func MapcatSlice[A, B any](f func(A) []B) Expanding[A, B] {
	arg.Func(f != nil, "xf.MapcatSlice")
	return expander(stateless("MapcatSlice"), func(_ *stages.Hooks, emit func(B) error) Sink[A] {
		in := stages.Consumer[B]{Step: emit}
		return Sink[A]{Step: func(a A) error { return stages.StepAll(in, nil, f(a)) }}
	})
}

// Cat emits the elements of each slice. It is stateless.
func Cat[T any]() Expanding[[]T, T] {
	return MapcatSlice(func(vs []T) []T { return vs }).Named("Cat")
}

// MapcatSource emits the elements of the source f(element), which is opened and
// released before the next input is read. Its failure fails the run, but a stop
// that begins inside it ends only that source. It is stateless.
func MapcatSource[A, B any, S rf.Reducible[B]](f func(A) S) Expanding[A, B] {
	arg.Func(f != nil, "xf.MapcatSource")
	return expander(stateless("MapcatSource"), func(r *stages.Hooks, emit func(B) error) Sink[A] {
		var downstream error
		scope := r.Scope.InExpansion()
		in := stages.Consumer[B]{Step: func(b B) error {
			downstream = emit(b)
			return downstream
		}}
		return Sink[A]{Step: func(a A) error {
			if err := sources.Of[B](rf.Reducible[B](f(a))).Push(scope, in); errs.Failed(err) {
				return err
			}
			return downstream
		}}
	})
}

// WithOpen opens one resource for each input, emits it, and closes it as soon as downstream returns,
// however it returns. The resource must therefore not be kept. WithOpen is stateless. It is [Expanding] so
// that it cannot be pulled: the resource would be closed before the caller got it.
func WithOpen[A any, R io.Closer](open func(A) (R, error)) Expanding[A, R] {
	arg.Func(open != nil, "xf.WithOpen")
	return expander(stateless("WithOpen"), func(_ *stages.Hooks, emit func(R) error) Sink[A] {
		return Sink[A]{Step: func(a A) (err error) {
			resource, err := open(a)
			if err != nil {
				return err
			}
			defer errs.CloseInto(&err, resource.Close)
			return emit(resource)
		}}
	})
}

// Interpose emits the elements with sep between them. It has state, since it treats the first element
// differently.
func Interpose[T any](sep T) Expanding[T, T] {
	return expander(stateful("Interpose"), func(_ *stages.Hooks, emit func(T) error) Sink[T] {
		started := false
		return Sink[T]{Step: func(v T) error {
			if started {
				if err := emit(sep); err != nil {
					return err
				}
			}
			started = true
			return emit(v)
		}}
	})
}
