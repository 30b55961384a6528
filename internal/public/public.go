// Package public converts between a source.Source and its insides, for the packages above source.
package public

import (
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
)

// Wrap returns inner as users see it, under the given name.
func Wrap[T any](name string, inner sources.Source[T]) source.Source[T] {
	inner.Name = name
	return source.FromPush[T](sources.NewHandle[T, rf.Reducible[T]](inner)) // which keeps its Open
}

// Unwrap returns the insides of src, which was passed to fn.
func Unwrap[T any](fn string, src source.Source[T]) sources.Source[T] {
	return sources.OfPullable[T, rf.Reducible[T]](fn, src)
}
