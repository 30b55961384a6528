package rf

import (
	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/keyed/groups"
)

// GroupBy runs r once for each key, over the elements with that key, and
// returns the results by key. It holds one run of r for each key, and no
// elements. It never stops: a group that has stopped ignores what follows.
// Groups are flushed in the order in which they first appeared.
//
// Keys are equal as by ==, except that times are compared as instants, NaN equals NaN, a pointer to a number,
// a string, a bool or a time stands for its value, and a table.Row for its names and fields. That also holds
// inside a struct, an array or an interface. A group's key is the first that was seen.
func GroupBy[T any, K comparable, R any](key func(T) K, r Reducer[T, R]) Reducer[T, map[K]R] {
	return grouping("rf.GroupBy", key, r, groups.Map[T, K, R])
}

// Groups is [GroupBy] with its results in a slice, in the order in which the keys first appeared. It builds no
// map, so with millions of keys it is several times as fast, and takes less memory. For no elements the slice is nil.
// Each of the two can resume the other's stored state.
func Groups[T any, K comparable, R any](key func(T) K, r Reducer[T, R]) Reducer[T, []lo.Entry[K, R]] {
	return grouping("rf.Groups", key, r, groups.Entries[T, K, R])
}

func grouping[T any, K comparable, R, S any](fn string, key func(T) K, r Reducer[T, R], result func(*groups.Groups[T, K, R], int) (S, error)) Reducer[T, S] {
	arg.Func(key != nil, fn)
	return asReducer(groups.Reducer(fn, key, valid(fn, r), result))
}
