package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/drive"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// Through returns the outputs of t over src. Pulling them uses no goroutine and holds one element. xf.Fold
// can read the result in parallel if it can read src so, and t is stateless.
//
// An xf.Expanding stage does not compile here, nor does the result of xf.Comp.
// Compose with xf.CompPull, or see [FromPush].
func Through[A, B any](src Source[A], t xf.Pullable[A, B]) Source[B] {
	stage := stages.StageOf("source.Through", t)
	upstream := unwrap("source.Through", src)
	out := drive.Through(upstream, stage)
	out.Open = func(scope *cancel.Scope) (sources.Cursor[B], error) {
		return drive.Pull(scope.With(upstream.Contexts...), sources.NewLazyCursor(upstream, scope), stage), nil
	}
	return wrap(out.Name, out)
}

// WithContext returns src, failing with ctx's error once ctx is done. It cancels the whole run, later
// stages included, as xf.TransduceContext does. But as one input of several, to [Concat], a merge or
// xf.MapcatSource, it may end long before the run, so it cancels only while it is being read. xf.Fold can
// read it in parallel if it can read src so.
func WithContext[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil && src != nil, "source.WithContext", "nil context or source")
	inner := unwrap("source.WithContext", src)
	watch := func(push sources.Pusher[T]) sources.Pusher[T] {
		return func(scope *cancel.Scope, in stages.Consumer[T]) error {
			scope = scope.With(ctx)
			if err := scope.Check(); err != nil {
				return err
			}
			err := push(scope, in)
			if err == nil || err == rf.ErrStop && scope.Ended() {
				return cmp.Or(scope.Check(), err)
			}
			return err
		}
	}
	out := inner
	out.Push, out.Contexts = watch(inner.Push), append(slices.Clip(inner.Contexts), ctx)
	if inner.Split != nil {
		out.Split = sources.MapParts(inner, watch)
	}
	out.Open = func(scope *cancel.Scope) (sources.Cursor[T], error) {
		scope = scope.With(ctx)
		cursor := sources.NewLazyCursor(inner, scope)
		c := sources.CursorOf(cursor)
		c.Next = func() (v T, ok bool, err error) {
			if v, ok, err = cursor.Next(); !ok && err == nil {
				err = scope.Check()
			}
			return v, ok, err
		}
		return c, nil
	}
	return wrap(stages.Call("source.WithContext", inner.Name), out)
}
