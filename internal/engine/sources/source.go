// Package sources is how a source, its cursors and its parts are represented.
package sources

import (
	"context"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Source is the one form of every source: the ways in which it can be read.
type Source[T any] struct {
	// Name is what the source prints as.
	Name string
	// Open is nil for a source that can only be pushed.
	Open Opener[T]
	Push Pusher[T]
	// Split is nil for a source that is never split.
	Split Splitter[T]
	// Exclusive is set if some of the parts come from such a source. That may
	// share a connection with another, so two are never read at the same time.
	Exclusive bool
	// Contexts cancel the whole of a run that reads the source, and not only the
	// reading. A driver adds them to the Scope of the stages and the reducer.
	Contexts []context.Context
}

// An Opener opens a source for one run. The cursor checks scope wherever it may
// pass over input, or block, without giving an element.
type Opener[T any] func(scope *cancel.Scope) (Cursor[T], error)

// A Pusher steps with each element of a source, and nothing after an error. It
// checks scope between elements, even those that a stage inside it drops. It
// returns ErrStop for a stop of its own too.
type Pusher[T any] func(scope *cancel.Scope, in stages.Consumer[T]) error

// Names returns the name of each of srcs.
func Names[T any](srcs []Source[T]) []string {
	names := make([]string, len(srcs))
	for i := range srcs {
		names[i] = srcs[i].Name
	}
	return names
}

// Opened returns the source that is pushed by draining what open gives.
func Opened[T any](open Opener[T], contexts ...context.Context) Source[T] {
	return Source[T]{Open: open, Push: Drain(open), Contexts: contexts}
}

// SharedContexts returns the Contexts that all of srcs have. Any other belongs to
// an input that may end long before the run does.
func SharedContexts[T any](srcs ...Source[T]) (shared []context.Context) {
	for i, src := range srcs {
		if i == 0 {
			shared = src.Contexts
		}
		shared = Intersect(shared, src.Contexts)
	}
	return shared
}

// Intersect returns the contexts of a that end together with one of b.
func Intersect(a, b []context.Context) []context.Context {
	return slices.DeleteFunc(slices.Clone(a), func(ctx context.Context) bool { return !cancel.EndsWith(b, ctx) })
}
