// Package public converts between a source.Source and its insides, for the packages above source.
package public

import (
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// Source returns shape as users see it, under the given name.
func Source[T any](name string, shape sources.Source[T]) source.Source[T] {
	shape.Name = name
	return source.FromPush[T](sources.NewHandle[T, rf.Reducible[T]](shape)) // which keeps its Open
}

// Shape returns the insides of src, which was passed to fn.
func Shape[T any](fn string, src source.Source[T]) sources.Source[T] {
	return sources.OfPullable[T, rf.Reducible[T]](fn, src)
}
