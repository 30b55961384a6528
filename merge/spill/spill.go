// Package spill sorts, joins and groups data that does not fit in memory. It works within the budget that
// [Memory] sets, and writes the rest to temporary files in the folder that [Dir] sets.
//
// Each function reads all of its input before it gives its first element. Results are in key
// order, and elements with equal keys are in input order. Your funcs are never called
// concurrently. A key func's failure has the position of its element, if the input is a file,
// but a failure after the sort has none: a table.Row still knows its own.
//
// # Keys
//
// A key is a string, a number, a bool or a time.Time, a pointer to one of those, a table.Row, a [Desc] of a
// key, or a struct or an array of keys, such as lo.T2(city, spill.Desc(n)), compared field by field. Keys are
// equal as for rf.GroupBy. The order is that of [cmp.Compare]: strings by their bytes, and NaN first. False is
// before true, nil is before any value, and rows go by the name and the text of each column in turn. Any other
// type of key panics where the source is built.
//
// # Elements
//
// An element is copied, and comes back exactly, with its private fields and all that it points
// to. That covers table.Row, times with their zones, big numbers and decimals. Two pointers to
// one value come back as two values. A type that holds a func, a channel or an interface needs the
// methods MarshalBinary and UnmarshalBinary, or the pair for text. Without them it panics where
// the source is built.
package spill

import (
	"bytes"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// An Option changes what a function of this package may use.
type Option struct{ apply func(*config) }

type config struct {
	fn     string // the function that was called, for errors
	memory int
	dir    string // "" for os.TempDir
	// nullMark differs between the sides of a join, so that their NULL keys do. It is otherwise 0.
	nullMark byte
}

func newConfig(fn string, opts []Option) config {
	c := config{fn: fn, memory: 256 << 20}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(&c)
	}
	return c
}

// Memory sets how much memory a run may take, including the garbage that Go lets build up at its default
// GOGC. The default is 256 MiB, which is taken only as it is needed. An element that is larger than the
// budget still works, but the run then takes more. Memory panics if bytes is less than 1.
func Memory(bytes int) Option {
	arg.AtLeast(1, bytes, "spill.Memory", "bytes")
	return Option{func(c *config) { c.memory = bytes }}
}

// Dir sets the folder for temporary files, in place of [os.TempDir]. It needs room for the input,
// or for twice that if the input is too large to merge in one pass. The files have no name, so
// none is left even if the process is killed. A small input makes none.
func Dir(path string) Option { return Option{func(c *config) { c.dir = path }} }

// SortBy returns the elements of src in the order of their keys. It is stable.
func SortBy[T, K any](src rf.Reducible[T], key func(T) (K, error), opts ...Option) source.Source[T] {
	return over(newInput(newConfig("spill.SortBy", opts), src, key), func(s *sorted[T]) func() (T, bool, error) {
		return func() (v T, ok bool, err error) {
			if ok, err = s.next(); ok {
				v, err = s.element(s.head.value)
			}
			return v, ok && err == nil, err
		}
	})
}

// DistinctBy returns the first element of src with each key, in the order of the keys.
func DistinctBy[T, K any](src rf.Reducible[T], key func(T) (K, error), opts ...Option) source.Source[T] {
	return over(newInput(newConfig("spill.DistinctBy", opts), src, key), func(s *sorted[T]) func() (T, bool, error) {
		var last []byte // nil before the first
		return func() (v T, ok bool, err error) {
			for ok, err = s.next(); ok && last != nil && bytes.Equal(s.head.key, last); {
				ok, err = s.next()
			}
			if ok {
				last = append(slices.Grow(last[:0], 1), s.head.key...)
				v, err = s.element(s.head.value)
			}
			return v, ok && err == nil, err
		}
	})
}
