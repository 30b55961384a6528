package source

import (
	"context"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/sources"
)

// Until returns src, ending with no error once ctx is done: a graceful shutdown. No more is then
// received or read, but every element that has been comes out, the stages flush, and the run gives
// its result. That holds also if src is a [Chan] with the same context. A run that is itself cancelled
// still fails at once. What is still in a channel's buffer has not been received, and stays there. The
// bytes that a [Reader] has buffered beyond the last element are dropped.
//
// It reaches through [Through], [Concat], [Files], [Concurrent] and [Batched], which give what they hold. A merge
// or a sort ends where it is, so put Until on its inputs. It cannot interrupt a Read that blocks, and
// does not split.
func Until[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil, "source.Until", "nil context")
	return wrap(pullable(sources.EndingWith(ctx, shapeOf("source.Until", src))))
}

// wrapping returns build(src), for a build that holds elements of src. Until is applied to src, so that
// those still come out.
func wrapping[A, B any](src sources.Source[A], build func(sources.Source[A]) sources.Source[B]) sources.Source[B] {
	out := build(src)
	out.Until = func(ctx context.Context) sources.Source[B] {
		return wrapping(pullable(sources.EndingWith(ctx, src)), build)
	}
	return out
}
