package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/drive"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// ErrStop is returned by a step to say "enough". It is not a failure: the run
// ends early and gives its result. Like io.EOF, it is compared with == and must
// never be wrapped.
var ErrStop = errs.ErrStop

// ErrEmpty is the failure of a reducer, such as [First] or [Mean], that has no
// result for no elements. [OrElse] gives it one.
var ErrEmpty = errs.ErrEmpty

// A Reducible pushes its elements, in order, to a step.
type Reducible[T any] interface {
	// Reduce calls step with each element. When step returns an error,
	// [ErrStop] included, Reduce steps no more and returns that error. It
	// releases what it opened before it returns or panics.
	Reduce(step func(T) error) error
}

// A Splitter is a [Reducible] that xf.Fold can read on several cores.
type Splitter[T any] interface {
	// Split returns at most n consecutive parts. For n <= 0 the source chooses
	// by its size alone, so that a float sum is the same on every machine.
	//
	// Split holds nothing open: a part opens its own file, and fails if that
	// was replaced or has shrunk. A part returns [ErrStop] for a stop of its
	// own too, and later parts are then dropped.
	Split(n int) ([]Reducible[T], error)
}

// A Reducer makes a result of type R from elements of type T. The zero value
// is not usable.
type Reducer[T, R any] struct{ reducer[T, R] }

type reducer[T, R any] = stages.Box[reducers.Reducer[T, R]]

func asReducer[T, R any](r reducers.Reducer[T, R]) Reducer[T, R] {
	return Reducer[T, R]{stages.NewBox(r)}
}

func basic[T, S, R any](l reducers.Basic[T, S, R]) Reducer[T, R] {
	return asReducer(reducers.FromBasic(l))
}

// itself is the result of a reducer whose state is its result.
func itself[S any](s *S) (S, error) { return *s, nil }

// String names the reducer and those inside it, as in "rf.GroupBy(rf.Count)".
func (r Reducer[T, R]) String() string { return stages.Unbox(r).Traits.Name }

// renamed returns r, which is made of other reducers, under the name of the function that users call.
func renamed[T, R any](name string, r Reducer[T, R]) Reducer[T, R] {
	return asReducer(reducers.Named(name, *stages.Unbox(r)))
}

// valid returns the insides of r, which was passed to fn.
func valid[T, R any](fn string, r Reducer[T, R]) reducers.Reducer[T, R] { return reducers.Of(fn, r) }

// New returns the reducer that starts from init() and replaces its value with
// step(value, element). Each run calls init, so step may change the value in
// place.
func New[T, R any](init func() R, step func(R, T) R) Reducer[T, R] {
	arg.Func(init != nil && step != nil, "rf.New")
	return custom("rf.New", init, func(values *reducers.Slots[R]) func(T) error {
		return func(v T) error {
			value := values.Current()
			*value = step(*value, v)
			return nil
		}
	})
}

// Try is [New] with a step that can fail or stop. A value returned with
// [ErrStop] is the result.
func Try[T, R any](init func() R, step func(R, T) (R, error)) Reducer[T, R] {
	arg.Func(init != nil && step != nil, "rf.Try")
	return custom("rf.Try", init, func(values *reducers.Slots[R]) func(T) error {
		return func(v T) (err error) {
			value := values.Current()
			*value, err = step(*value, v)
			return err
		}
	})
}

// custom returns a user's reducer, which WithCombine can admit to Fold.
func custom[T, R any](name string, init func() R, step func(*reducers.Slots[R]) func(T) error) Reducer[T, R] {
	var with func(combine func(left, right R) R) reducers.Reducer[T, R]
	with = func(combine func(left, right R) R) reducers.Reducer[T, R] {
		l := reducers.Basic[T, R, R]{Name: name, Init: init, Step: step, Result: itself[R]}
		if combine != nil {
			l.Merge = func(left, right *R) { *left = combine(*left, *right) }
		}
		r := reducers.FromBasic(l)
		r.WithCombine = with
		return r
	}
	return asReducer(with(nil))
}

// WithCombine returns r with a way to combine two partial results, so that xf.Fold accepts it. It panics
// unless r was made by [New] or [Try].
//
// Parts are combined in source order, so combine must be associative but need not be commutative. It may
// change and return either argument. Each part starts from init(), which must therefore be neutral, as 0 is
// for a sum; and whether a step stops or fails must depend on the element alone.
func (r Reducer[T, R]) WithCombine(combine func(left, right R) R) Reducer[T, R] {
	const fn = "rf.Reducer.WithCombine"
	arg.Func(combine != nil, fn)
	inner := valid(fn, r)
	arg.Check(inner.WithCombine != nil, fn, "call it directly on the result of rf.New or rf.Try, before that goes into another reducer; it was called on "+inner.Traits.Name)
	return asReducer(inner.WithCombine(combine))
}

// Reduce runs r over the elements of src. A stop is not an error. After a
// failure the result is the zero value.
func Reduce[T, R any](src Reducible[T], r Reducer[T, R]) (R, error) {
	arg.Check(src != nil, "rf.Reduce", "nil source")
	return drive.Reduce(cancel.New(), sources.Of[T](src), valid("rf.Reduce", r))
}
