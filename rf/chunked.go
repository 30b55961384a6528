package rf

import (
	"io"
	"reflect"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Chunked cuts the elements into chunks of the given size, and uses two reducers. The first, each, reduces
// one chunk. The second, then, gets those results in order. The last chunk may be shorter, and none is
// empty. To load a database in batches, use Chunked(n, Collect[T](), Each(insert)).
//
// The chunks are the same under every driver. Under xf.Fold the workers read, parse and run the stages, and
// both reducers run as inside [InOrder]. Elements that hold a byte slice or an io.Closer may be borrowed, and
// so cannot wait: for those, one worker reads at a time. [ChunkedUpTo] always uses all cores.
//
// A chunk is a run of its own: one that has stopped ignores the rest of its elements, and a [Using] in it
// commits when it ends. The state cannot be merged or stored. Chunked panics if size is less than 1.
func Chunked[T, C, R any](size int, each Reducer[T, C], then Reducer[C, R]) Reducer[T, R] {
	const fn = "rf.Chunked"
	arg.AtLeast(1, size, fn, "size")
	name, c := stages.Call(fn, each.String(), then.String()), chunking[T, C]{size: size, each: valid(fn, each)}
	if !mayBeBorrowed(reflect.TypeFor[T](), map[reflect.Type]bool{}) {
		return asReducer(reducers.Named(name, reducers.InOrder(fn, reducers.Before(name, c.stage(nil), valid(fn, then)), 1)))
	}
	ordered := reducers.InOrder(fn, valid(fn, then), size)
	return asReducer(reducers.New(stages.Chain(c.stage(nil).Traits, ordered.Traits, name), func(env reducers.Env, at *int) reducers.States[T, R] {
		stage := c.stage(nil)
		if env.Fold != nil {
			shared := reducers.Share(env, func() *openChunk[T, C] { return &openChunk[T, C]{chunking: c, scope: env.Scope} })
			if stage = c.stage(shared); env.Part != nil {
				stage = shared.inTurn(env.Part)
			}
		}
		return reducers.Before(name, stage, ordered).States(env, at)
	}))
}

// ChunkedUpTo is [Chunked] for work that does not depend on where the chunks end. Under xf.Fold, each runs
// on the workers, so a chunk also ends where a part of the source does, or once its elements hold 1 MiB, counted as
// under [InOrder]. A part of a text file has at most about 512 KiB.
//
// A worker may end a chunk after an earlier one has failed, so commit in then, and not in each.
func ChunkedUpTo[T, C, R any](size int, each Reducer[T, C], then Reducer[C, R]) Reducer[T, R] {
	const fn = "rf.ChunkedUpTo"
	arg.AtLeast(1, size, fn, "size")
	name, c := stages.Call(fn, each.String(), then.String()), chunking[T, C]{size: size, each: valid(fn, each)}
	ordered := reducers.InOrder(fn, valid(fn, then), size)
	return asReducer(reducers.New(stages.Chain(c.stage(nil).Traits, ordered.Traits, name), func(env reducers.Env, at *int) reducers.States[T, R] {
		c := c
		if env.Fold != nil {
			c.scale = reducers.Share(env, func() *reducers.Scale[T] { return new(reducers.NewScale[T]()) })
		}
		return reducers.Before(name, c.stage(nil), ordered).States(env, at)
	}))
}

// mostChunkBytes is about the most that a worker holds in the chunk that it is filling.
const mostChunkBytes = 1 << 20

// A chunking says to emit the result of each for every size elements.
type chunking[T, C any] struct {
	size  int
	each  reducers.Reducer[T, C]
	scale *reducers.Scale[T] // if set, a chunk also ends at mostChunkBytes
}

// stage returns the stage that does so. It fills shared, or if that is nil a chunk of its own in each run.
func (c chunking[T, C]) stage(shared *openChunk[T, C]) stages.Stage[T, C] {
	return stages.Stage[T, C]{Traits: stages.Traits{Err: c.each.Traits.Err}, Bind: func(hooks *stages.Hooks, next stages.Consumer[C]) stages.Consumer[T] {
		open := shared
		if open == nil {
			open = &openChunk[T, C]{chunking: c, scope: hooks.Scope}
		}
		hooks.OnFlush(func() error { return open.emit(next) })
		hooks.OnClose(func() error { return reducers.CloseIfStarted(open.acc) })
		return stages.Consumer[T]{Step: open.filler(hooks, next)}
	}}
}

// An openChunk is the one that is being filled.
type openChunk[T, C any] struct {
	chunking[T, C]
	scope *cancel.Scope
	acc   *reducers.Accumulator[T, C] // nil between chunks
	count int
	bytes int
}

// filler returns the step that adds an element, and emits the chunk if that fills it.
//
//go:noinline
func (c *openChunk[T, C]) filler(hooks *stages.Hooks, next stages.Consumer[C]) func(T) error {
	return func(v T) error {
		if c.acc == nil {
			c.acc = c.each.Start(reducers.Env{Scope: c.scope})
		}
		if c.scale != nil {
			c.bytes += c.scale.Bytes(&v)
		}
		if err := c.acc.Step(v); errs.Failed(err) {
			return err
		}
		if c.count++; c.count < c.size && c.bytes < mostChunkBytes {
			return nil
		}
		return hooks.Scope.MarkEarlierLine(c.emit(next))
	}
}

func (c *openChunk[T, C]) emit(next stages.Consumer[C]) error {
	if c.acc == nil {
		return nil
	}
	result, err := c.acc.Result()
	if c.acc, c.count, c.bytes = nil, 0, 0; err != nil {
		return errs.FromInner(err)
	}
	return next.Step(result)
}

// inTurn returns the stage of one part of a fold, which waits until all earlier parts have been merged, and
// then goes on filling c. The total flushes and closes c.
func (c *openChunk[T, C]) inTurn(part *reducers.Part) stages.Stage[T, C] {
	return stages.Stage[T, C]{Bind: func(hooks *stages.Hooks, next stages.Consumer[C]) stages.Consumer[T] {
		fill, waits := c.filler(hooks, next), part.HandOver != nil
		return stages.Consumer[T]{Step: func(v T) error {
			if waits && !part.HandOver(part.Take(), true) {
				return errs.ErrAbandoned
			}
			waits = false
			return fill(v)
		}}
	}}
}

// mayBeBorrowed reports whether a value of type t holds what source.BorrowedLines, a sql.RawBytes or xf.WithOpen
// lends. It follows only an outermost pointer, since those further in lead to what values share, as in a table.Row.
func mayBeBorrowed(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch kind := t.Kind(); {
	case t.Implements(reflect.TypeFor[io.Closer]()), kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return true
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map, kind == reflect.Pointer && len(seen) == 1:
		return mayBeBorrowed(t.Elem(), seen)
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if mayBeBorrowed(field.Type, seen) {
				return true
			}
		}
	}
	return false
}
