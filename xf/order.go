package xf

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
)

// SortFunc emits all of its input when that ends, in the order of cmp. Equal elements keep their order. It holds
// the whole input as its state; spill.SortBy sorts more than fits in memory.
func SortFunc[T any](cmp func(a, b T) int) Expanding[T, T] {
	arg.Func(cmp != nil, "xf.SortFunc")
	return expander(stateful("SortFunc"), func(_ *stages.Hooks, emit func(T) error) Sink[T] {
		var all []T
		return Sink[T]{
			Step: func(v T) error {
				all = append(all, v)
				return nil
			},
			Flush: func() error {
				slices.SortStableFunc(all, cmp)
				return stages.StepAll(stages.Consumer[T]{Step: emit}, nil, all)
			},
		}
	})
}

// SortBy is [SortFunc] by a key, in the order of [cmp.Compare]. It calls key once for each element.
func SortBy[T any, K cmp.Ordered](key func(T) K) Expanding[T, T] {
	arg.Func(key != nil, "xf.SortBy")
	type keyed struct {
		key   K
		index int // which breaks ties
	}
	return expander(stateful("SortBy"), func(_ *stages.Hooks, emit func(T) error) Sink[T] {
		var all []T
		var order []keyed
		return Sink[T]{
			Step: func(v T) error {
				all, order = append(all, v), append(order, keyed{key(v), len(all)})
				return nil
			},
			Flush: func() (err error) {
				slices.SortFunc(order, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) })
				for i := 0; i < len(order) && err == nil; i++ {
					err = emit(all[order[i].index])
				}
				return err
			},
		}
	})
}

// Reorder puts elements that are at most lag out of order in order of time. Those with equal times keep their order.
// It holds an element, as its state, until it has seen one that is at least lag newer, or the input ends.
//
// An element that is more than lag before the newest so far is passed to late, which returns nil to drop it. If
// late is nil, that element fails the run with [ErrOutOfOrder]. One wrong time far in the future makes all that
// follows it late, so filter such times out first. Reorder panics if lag is negative.
func Reorder[T any](at func(T) time.Time, lag time.Duration, late func(T) error) Expanding[T, T] {
	const fn = "xf.Reorder"
	arg.Func(at != nil, fn)
	arg.Check(lag >= 0, fn, "lag must not be negative")
	return expander(stateful(fmt.Sprintf("Reorder(%v)", lag)), func(hooks *stages.Hooks, emit func(T) error) Sink[T] {
		now := clock{fn: fn}
		var held timeHeap[T]
		var limit heapEntry // comes after all that may be emitted
		emitUpToLimit := func() (err error) {
			for err == nil && held.hasBefore(&limit) {
				err = emit(held.pop())
			}
			return err
		}
		return Sink[T]{
			Step: func(v T) error {
				t, order, err := now.advance(at(v))
				if order > 0 {
					limit = lastEntryAt(t.Add(-lag))
				}
				switch e := lastEntryAt(t); {
				case err != nil:
					return err
				case e.before(&limit) == 0:
					held.push(e, v)
					return hooks.Scope.MarkEarlierLine(emitUpToLimit())
				case late != nil:
					return late(v)
				}
				return now.outOfOrder(t, fmt.Sprintf("give it a longer lag than %v or a func for late elements", lag))
			},
			Flush: func() error {
				limit = lastEntryAt(now.newest)
				return emitUpToLimit()
			},
		}
	})
}
