package rf

import (
	"cmp"
	"reflect"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
)

// pick returns the reducer that holds one element, chosen between the one held
// and the next. Its step returns after, which lets First stop. If choose calls
// a user's func, it is not batchable.
func pick[T any](name string, batchable bool, choose func(held, next T) T, after error) Reducer[T, T] {
	type choice struct {
		held T
		ok   bool
	}
	offer := func(c *choice, v T) {
		if c.ok {
			v = choose(c.held, v)
		}
		c.held, c.ok = v, true
	}
	return basic(reducers.Basic[T, choice, T]{
		Name: name, Exact: true, Batchable: batchable && isCheapToQueue(reflect.TypeFor[T]()),
		Step: func(all *reducers.Slots[choice]) func(T) error {
			return func(v T) error {
				offer(all.Current(), v)
				return after
			}
		},
		Merge: func(left, right *choice) {
			if right.ok {
				offer(left, right.held)
			}
		},
		Result: func(c *choice) (T, error) {
			if !c.ok {
				return c.held, errs.Empty(name)
			}
			return c.held, nil
		},
	})
}

// isCheapToQueue reports whether a value of type t is small, and keeps no other memory alive. A part of a
// fold queues hundreds of thousands of values, of which a pick would keep only one for each group.
func isCheapToQueue(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() <= reflect.Complex128
	}
	for field := range t.Fields() {
		if !isCheapToQueue(field.Type) {
			return false
		}
	}
	return t.Size() <= 64
}

// First returns the first element, and stops the run there. It fails with [ErrEmpty] if there is none.
func First[T any]() Reducer[T, T] {
	return pick("rf.First", false, func(held, _ T) T { return held }, ErrStop)
}

// Last returns the last element, or [ErrEmpty].
func Last[T any]() Reducer[T, T] {
	return pick("rf.Last", true, func(_, next T) T { return next }, nil)
}

// Min returns the least element, or [ErrEmpty]. As with the built-in min, any
// NaN makes the result NaN.
func Min[T cmp.Ordered]() Reducer[T, T] {
	return pick("rf.Min", true, func(held, next T) T { return min(held, next) }, nil)
}

// Max returns the greatest element, or [ErrEmpty]. As with the built-in max, any NaN makes the result NaN.
// For times, use MaxFunc(time.Time.Compare).
func Max[T cmp.Ordered]() Reducer[T, T] {
	return pick("rf.Max", true, func(held, next T) T { return max(held, next) }, nil)
}

// MinFunc returns the first of the least elements by cmp, or [ErrEmpty].
func MinFunc[T any](cmp func(a, b T) int) Reducer[T, T] {
	arg.Func(cmp != nil, "rf.MinFunc")
	return pick("rf.MinFunc", false, func(held, next T) T { return lo.Ternary(cmp(next, held) < 0, next, held) }, nil)
}

// MaxFunc returns the first of the greatest elements by cmp, or [ErrEmpty].
func MaxFunc[T any](cmp func(a, b T) int) Reducer[T, T] {
	arg.Func(cmp != nil, "rf.MaxFunc")
	return pick("rf.MaxFunc", false, func(held, next T) T { return lo.Ternary(cmp(next, held) > 0, next, held) }, nil)
}

// MinBy returns the first element with the least key, in the order of
// [cmp.Compare], or [ErrEmpty].
func MinBy[T any, K cmp.Ordered](key func(T) K) Reducer[T, T] {
	return pickBy("rf.MinBy", key, -1)
}

// MaxBy returns the first element with the greatest key, in the order of
// [cmp.Compare], or [ErrEmpty].
func MaxBy[T any, K cmp.Ordered](key func(T) K) Reducer[T, T] {
	return pickBy("rf.MaxBy", key, +1)
}

// pickBy holds the key beside the element, so that it is computed once.
func pickBy[T any, K cmp.Ordered](name string, key func(T) K, better int) Reducer[T, T] {
	arg.Func(key != nil, name)
	best := pick(name, true, func(held, next lo.Entry[K, T]) lo.Entry[K, T] {
		if cmp.Compare(next.Key, held.Key) == better {
			return next
		}
		return held
	}, nil)
	keyed := On(func(v T) lo.Entry[K, T] { return lo.Entry[K, T]{Key: key(v), Value: v} }, best)
	return renamed(name, Finish(keyed, func(e lo.Entry[K, T]) T { return e.Value }))
}

// Any reports whether p returns true for some element, and stops at the first such element.
func Any[T any](p func(T) bool) Reducer[T, bool] { return seek("rf.Any", p, true) }

// All reports whether p returns true for every element, and stops at the first for which it does not. It
// returns true for no elements.
func All[T any](p func(T) bool) Reducer[T, bool] { return seek("rf.All", p, false) }

// seek gives sought if p gives that for some element, and otherwise !sought.
func seek[T any](name string, p func(T) bool, sought bool) Reducer[T, bool] {
	arg.Func(p != nil, name)
	return basic(reducers.Basic[T, bool, bool]{
		Name: name,
		Step: func(all *reducers.Slots[bool]) func(T) error {
			return func(v T) error {
				found := all.Current()
				if *found = p(v) == sought; *found {
					return ErrStop
				}
				return nil
			}
		},
		Merge:  func(left, right *bool) { *left = *left || *right },
		Result: func(found *bool) (bool, error) { return *found == sought, nil },
	})
}
