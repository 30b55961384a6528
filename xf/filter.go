package xf

import (
	"fmt"
	"math/rand/v2"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// sieve returns a stage that emits the elements that pass a test. Each run
// calls newTest, so that the test can keep state.
func sieve[T any](traits stages.Traits, newTest func() func(T) bool) Pullable[T, T] {
	return asPullable(stages.Stage[T, T]{
		Traits: traits,
		Bind: func(_ *stages.Hooks, next stages.Consumer[T]) stages.Consumer[T] {
			return stages.Filter(newTest(), next)
		},
	})
}

// Filter emits the elements for which p returns true. It is stateless.
func Filter[T any](p func(T) bool) Pullable[T, T] {
	arg.Func(p != nil, "xf.Filter")
	return sieve(stateless("Filter"), func() func(T) bool { return p })
}

// Remove emits the elements for which p returns false. It is stateless.
func Remove[T any](p func(T) bool) Pullable[T, T] {
	arg.Func(p != nil, "xf.Remove")
	return Filter(func(v T) bool { return !p(v) }).Named("Remove")
}

// Keep emits the result of f if f also returns true: a [Map] and a [Filter] in
// one. It is stateless.
func Keep[A, B any](f func(A) (B, bool)) Pullable[A, B] {
	arg.Func(f != nil, "xf.Keep")
	return stepper(stateless("Keep"), func(next func(B) error) func(A) error {
		return func(a A) error {
			if b, ok := f(a); ok {
				return next(b)
			}
			return nil
		}
	})
}

// KeepIndexed is [Keep] with the count of the elements that reach it, from 0. That count is state, so
// [Fold] refuses it.
func KeepIndexed[A, B any](f func(int, A) (B, bool)) Pullable[A, B] {
	arg.Func(f != nil, "xf.KeepIndexed")
	return stepper(stateful("KeepIndexed"), func(next func(B) error) func(A) error {
		i := -1
		return func(a A) error {
			i++
			if b, ok := f(i, a); ok {
				return next(b)
			}
			return nil
		}
	})
}

// Dedupe emits each element that differs from the one before it, which it holds
// as its state.
func Dedupe[T comparable]() Pullable[T, T] {
	return DedupeBy(func(v T) T { return v }).Named("Dedupe")
}

// DedupeBy emits each element whose key differs from that of the one before it. It has state: the last key.
func DedupeBy[T any, K comparable](key func(T) K) Pullable[T, T] {
	arg.Func(key != nil, "xf.DedupeBy")
	kind := keys.KindOf[K]()
	return sieve(stateful("DedupeBy"), func() func(T) bool {
		var last K
		started := false
		if kind.IsLoose() {
			return func(v T) bool {
				k := key(v)
				changed := !started || !keys.Equal(kind, k, last)
				last, started = k, true
				return changed
			}
		}
		return func(v T) bool { // which is faster for having no other call
			k := key(v)
			changed := !started || k != last
			last, started = k, true
			return changed
		}
	})
}

// Distinct emits the first occurrence of each element. Its state is every
// distinct element, so its memory grows; on sorted input use [Dedupe].
func Distinct[T comparable]() Pullable[T, T] {
	return DistinctBy(func(v T) T { return v }).Named("Distinct")
}

// DistinctBy emits the first element with each key. Its state is every distinct
// key, so its memory grows; on sorted input use [DedupeBy].
func DistinctBy[T any, K comparable](key func(T) K) Pullable[T, T] {
	arg.Func(key != nil, "xf.DistinctBy")
	kind := keys.KindOf[K]()
	return sieve(stateful("DistinctBy"), func() func(T) bool {
		seen := keys.Table[K]{Kind: kind}
		return func(v T) bool {
			_, isNew := seen.Number(key(v))
			return isNew
		}
	})
}

// RandomSample emits each element with probability p, and panics unless p is
// from 0 to 1. Its state is a generator that starts from seed, so every run over
// the same input emits the same sample.
func RandomSample[T any](p float64, seed uint64) Pullable[T, T] {
	arg.Check(p >= 0 && p <= 1, "xf.RandomSample", "p must be from 0 to 1")
	return sieve(stateful(fmt.Sprintf("RandomSample(%v)", p)), func() func(T) bool {
		random := rand.New(rand.NewPCG(seed, seed))
		return func(T) bool { return random.Float64() < p }
	})
}
