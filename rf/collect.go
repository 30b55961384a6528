package rf

import (
	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/keyed/keys"
)

// Collect returns the elements in a slice, which is nil if there are none.
func Collect[T any]() Reducer[T, []T] {
	pool := newChunkPool[T]()
	return basic(reducers.Basic[T, list[T], []T]{
		Name: "rf.Collect", Batchable: true,
		Step: func(lists *reducers.Slots[list[T]]) func(T) error {
			return func(v T) error {
				lists.Current().add(v, pool)
				return nil
			}
		},
		Merge:     func(left, right *list[T]) { left.absorb(right, pool) },
		Result:    func(l *list[T]) ([]T, error) { return l.slice(pool), nil },
		Serialize: func(c reducers.StateCodec, l *list[T]) { l.serialize(c, pool) },
	})
}

// Join returns the strings with sep between them, as [strings.Join] does.
func Join(sep string) Reducer[string, string] {
	// Every element is held with sep before it, and the first sep is cut off.
	return basic(reducers.Basic[string, []byte, string]{
		Name: "rf.Join",
		Step: func(texts *reducers.Slots[[]byte]) func(string) error {
			return func(s string) error {
				text := texts.Current()
				*text = append(append(*text, sep...), s...)
				return nil
			}
		},
		Merge:  func(left, right *[]byte) { *left = append(*left, *right...) },
		Result: func(text *[]byte) (string, error) { return string((*text)[min(len(sep), len(*text)):]), nil },
		Serialize: func(c reducers.StateCodec, text *[]byte) {
			c.Label(sep)
			c.Value(text)
		},
	})
}

// Set returns the distinct elements as the keys of a map.
func Set[T comparable]() Reducer[T, map[T]struct{}] {
	return distinct("rf.Set", func(all *keys.Table[T]) map[T]struct{} {
		set := make(map[T]struct{}, all.Len())
		for n := range all.Len() {
			var v T
			all.Key(n, &v)
			set[v] = struct{}{}
		}
		return set
	})
}

// CountDistinct returns the size of the [Set]. It is exact, and so holds every
// distinct element.
func CountDistinct[T comparable]() Reducer[T, int] {
	return distinct("rf.CountDistinct", (*keys.Table[T]).Len)
}

// distinct returns the reducer that makes its result from the distinct elements.
func distinct[T comparable, R any](name string, result func(*keys.Table[T]) R) Reducer[T, R] {
	kind := keys.KindOf[T]()
	return basic(reducers.Basic[T, keys.Table[T], R]{
		Name: name, Keys: stages.MergedKeys,
		Init: func() keys.Table[T] { return keys.Table[T]{Kind: kind} },
		Step: func(sets *reducers.Slots[keys.Table[T]]) func(T) error {
			return func(v T) error {
				sets.Current().Number(v)
				return nil
			}
		},
		Merge: func(left, right *keys.Table[T]) {
			later := keys.Batch[T]{Kind: kind}
			right.Each(later.Add)
			left.NumberAll(&later, keys.AllRows(nil, later.Len()), nil)
		},
		Result: func(set *keys.Table[T]) (R, error) { return result(set), nil },
		Serialize: func(c reducers.StateCodec, set *keys.Table[T]) {
			set.Kind = kind
			set.Serialize(c, keys.AllRows(nil, set.Len()))
		},
	})
}

// Frequencies returns how often each element occurs.
func Frequencies[T comparable]() Reducer[T, map[T]int] {
	return renamed("rf.Frequencies", GroupBy(same[T], Count[T]()))
}

// CountBy returns how many elements have each key.
func CountBy[T any, K comparable](key func(T) K) Reducer[T, map[K]int] {
	arg.Func(key != nil, "rf.CountBy")
	return renamed("rf.CountBy", GroupBy(key, Count[T]()))
}
