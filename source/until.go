package source

import (
	"context"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// Until returns src, ending with no error once ctx is done: a graceful shutdown. It then waits for
// nothing more. But every element that was already read comes out, the stages flush, and the run gives its
// result. So do the elements in the buffer of a channel, and the whole lines that were taken from a pipe or a
// [Reader]. That holds also if src is a [Chan] with the same context. A run that is itself cancelled still
// fails at once.
//
// It reaches the innermost sources inside src, so [Concurrent], [Batched], merge.Sorted and a sort give all
// that they hold. A zip or a merge.Join ends as soon as one input does, and no join reports an element
// as having no match unless it has read all of the other side. A source inside xf.MapcatSource ends too, unless it is a [Slice] or a
// [Range]. Until cannot interrupt a Read that blocks, and xf.Fold reads it on one core.
func Until[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil, "source.Until", "nil context")
	inner := unwrap("source.Until", src)
	return wrap(stages.Call("source.Until", inner.Name), sources.Source[T]{
		Open:     func(scope *cancel.Scope) (sources.Cursor[T], error) { return inner.Open(scope.Until(ctx)) },
		Push:     func(scope *cancel.Scope, in stages.Consumer[T]) error { return inner.Push(scope.Until(ctx), in) },
		Contexts: inner.Contexts,
	})
}
