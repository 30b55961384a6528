package xf

import (
	"maps"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// Identity emits every element as it is. It is stateless.
func Identity[T any]() Pullable[T, T] {
	return asPullable(stages.Stage[T, T]{
		Traits: stateless("Identity"),
		Bind:   func(_ *stages.Hooks, next stages.Consumer[T]) stages.Consumer[T] { return next },
	})
}

// Map emits f(element). It is stateless.
func Map[A, B any](f func(A) B) Pullable[A, B] {
	arg.Func(f != nil, "xf.Map")
	return asPullable(stages.Stage[A, B]{
		Traits: stateless("Map"),
		Bind:   func(_ *stages.Hooks, next stages.Consumer[B]) stages.Consumer[A] { return stages.Map(f, next) },
	})
}

// TryMap emits f(element). An error from f fails the run, or stops it if it is
// rf.ErrStop, and nothing is emitted with it. It is stateless.
func TryMap[A, B any](f func(A) (B, error)) Pullable[A, B] {
	arg.Func(f != nil, "xf.TryMap")
	return stepper(stateless("TryMap"), func(next func(B) error) func(A) error {
		return func(a A) error {
			b, err := f(a)
			if err != nil {
				return err
			}
			return next(b)
		}
	})
}

// Replace emits with[element] if the map has that key, and otherwise the
// element. It holds a copy of the map, and is stateless. It panics if two keys
// are equal, as one instant in two zones is, and their replacements are not.
func Replace[T comparable](with map[T]T) Pullable[T, T] {
	kind := keys.KindOf[T]()
	if !kind.IsLoose() {
		with = maps.Clone(with)
		return Map(func(v T) T {
			if replacement, ok := with[v]; ok {
				return replacement
			}
			return v
		}).Named("Replace")
	}
	replacements := keys.NewMap[T, T](kind)
	for key, replacement := range with {
		other, repeated := replacements.Get(key)
		arg.Check(!repeated || keys.Equal(kind, other, replacement), "xf.Replace", "two keys are equal, and have different replacements")
		replacements.Set(key, replacement)
	}
	return Map(func(v T) T {
		if replacement, ok := replacements.Get(v); ok {
			return replacement
		}
		return v
	}).Named("Replace")
}

// Tap calls f with each element and then emits it. It is stateless, so under
// [Fold] or [Parallel] f must be safe for concurrent use.
func Tap[T any](f func(T)) Pullable[T, T] {
	arg.Func(f != nil, "xf.Tap")
	return Map(func(v T) T {
		f(v)
		return v
	}).Named("Tap")
}

// Check emits each element for which f returns nil. Any other result fails the
// run, or stops it if it is rf.ErrStop. It is stateless.
func Check[T any](f func(T) error) Pullable[T, T] {
	arg.Func(f != nil, "xf.Check")
	return TryMap(func(v T) (T, error) { return v, f(v) }).Named("Check")
}

// MapIndexed emits f(i, element), where i counts the elements that reach it, from 0. That count is state,
// so [Fold] refuses it.
func MapIndexed[A, B any](f func(int, A) B) Pullable[A, B] {
	arg.Func(f != nil, "xf.MapIndexed")
	return stepper(stateful("MapIndexed"), func(next func(B) error) func(A) error {
		i := -1
		return func(a A) error {
			i++
			return next(f(i, a))
		}
	})
}

// Scan emits a running value: f(init, first), then f(that, second), and so on. It has state: that value.
// Every run starts from the same init and every value is emitted, so f must not change its first argument
// in place.
func Scan[A, B any](init B, f func(B, A) B) Pullable[A, B] {
	arg.Func(f != nil, "xf.Scan")
	return stepper(stateful("Scan"), func(next func(B) error) func(A) error {
		value := init
		return func(a A) error {
			value = f(value, a)
			return next(value)
		}
	})
}
