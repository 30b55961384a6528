package rf

import (
	"maps"

	"github.com/transduce/transduce/internal/arg"
)

// Collect returns the elements in a slice, which is nil if there are none.
func Collect[T any]() Reducer[T, []T] {
	return plain[T, []T, []T]{
		name: "rf.Collect", result: itself[[]T],
		step: func(all *[]T) func(T) error {
			return func(v T) error {
				*all = append(*all, v)
				return nil
			}
		},
		merge: func(left, right *[]T) { *left = append(*left, *right...) },
	}.build()
}

// Join returns the strings with sep between them, as [strings.Join] does.
func Join(sep string) Reducer[string, string] {
	// Every element is held with sep before it, and the first sep is cut off.
	return plain[string, []byte, string]{
		name: "rf.Join",
		step: func(text *[]byte) func(string) error {
			return func(s string) error {
				*text = append(append(*text, sep...), s...)
				return nil
			}
		},
		merge:  func(left, right *[]byte) { *left = append(*left, *right...) },
		result: func(text *[]byte) (string, error) { return string((*text)[min(len(sep), len(*text)):]), nil },
	}.build()
}

// intoMap returns the reducer that fills a map, which is never nil.
func intoMap[T any, K comparable, V any](name string, put func(map[K]V, T), merge func(left, right map[K]V)) Reducer[T, map[K]V] {
	return plain[T, map[K]V, map[K]V]{
		name: name, result: itself[map[K]V],
		init: func() map[K]V { return map[K]V{} },
		step: func(m *map[K]V) func(T) error {
			return func(v T) error {
				put(*m, v)
				return nil
			}
		},
		merge: func(left, right *map[K]V) { merge(*left, *right) },
	}.build()
}

// ToMap returns a map of the keys and values that f gives. The last value for
// a key wins.
func ToMap[T any, K comparable, V any](f func(T) (K, V)) Reducer[T, map[K]V] {
	arg.Func(f != nil, "rf.ToMap")
	return intoMap("rf.ToMap", func(m map[K]V, v T) {
		key, value := f(v)
		m[key] = value
	}, maps.Copy)
}

// Set returns the distinct elements as the keys of a map.
func Set[T comparable]() Reducer[T, map[T]struct{}] {
	return intoMap("rf.Set", func(m map[T]struct{}, v T) { m[v] = struct{}{} }, maps.Copy)
}

// Frequencies returns how often each element occurs.
func Frequencies[T comparable]() Reducer[T, map[T]int] {
	return intoMap("rf.Frequencies", func(m map[T]int, v T) { m[v]++ }, func(left, right map[T]int) {
		for v, n := range right {
			left[v] += n
		}
	})
}

// CountBy returns how many elements have each key.
func CountBy[T any, K comparable](key func(T) K) Reducer[T, map[K]int] {
	arg.Func(key != nil, "rf.CountBy")
	return On(key, Frequencies[K]())
}
