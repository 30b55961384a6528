package rf

import (
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Partition gives each element to yes if p returns true for it, and otherwise to no, and returns both results. Otherwise it is like
// [Both]: it stops when both have stopped, and their files and transactions commit only if the whole run succeeds, one
// after another as [Using] describes. With source.Checked, it sets bad rows aside.
func Partition[T, A, B any](p func(T) bool, yes Reducer[T, A], no Reducer[T, B]) Reducer[T, lo.Tuple2[A, B]] {
	const fn = "rf.Partition"
	arg.Func(p != nil, fn)
	return fanOut(fn, p,
		newField(fn, func(t *lo.Tuple2[A, B]) *A { return &t.A }, yes),
		newField(fn, func(t *lo.Tuple2[A, B]) *B { return &t.B }, no))
}

// toEither returns the step of a Partition.
//
//go:noinline
func toEither[T any](p func(T) bool, at *int, yes, no target[T]) stages.Consumer[T] {
	return stages.Consumer[T]{Step: func(v T) error {
		chosen, other := &yes, &no
		if !p(v) {
			chosen, other = other, chosen
		}
		if *chosen.stops == nil || !chosen.stops.Stopped(*at) {
			if err := chosen.step(v); err == nil || err != ErrStop {
				return err
			}
			chosen.stops.Stop(*at)
		}
		if other.stops.Stopped(*at) {
			return ErrStop
		}
		return nil
	}}
}
