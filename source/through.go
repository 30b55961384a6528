package source

import (
	"context"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/xf"
)

// Through returns the outputs of t over src. Pulling them uses no goroutine and
// holds one element. The result splits if src does and t is stateless.
//
// An xf.Expanding stage does not compile here, nor does the result of xf.Comp.
// Compose with xf.CompPull, or see [FromPush].
func Through[A, B any](src Source[A], t xf.Pullable[A, B]) Source[B] {
	stage := run.StageOf("source.Through", t)
	return wrap(wrapping(shapeOf("source.Through", src), func(upstream run.Source[A]) run.Source[B] {
		out := run.Through(upstream, stage)
		out.Open = func(halt *run.Halt) (run.Cursor[B], error) {
			return pullThrough(halt.With(upstream.Contexts...), run.NewFeed(upstream, halt), stage), nil
		}
		return out
	}))
}

// pullThrough pulls by pushing: it steps the stage, bound just as a driver binds
// it, until an element lands in its one slot.
func pullThrough[A, B any](halt *run.Halt, upstream *run.Feed[A], stage run.Stage[A, B]) run.Cursor[B] {
	var (
		stages = run.Run{Halt: halt}
		step   func(A) error
		slot   run.Slot[B]
		ended  bool // no more input is wanted or to be had
	)
	// Blame finds no position during a flush, because upstream is closed by then.
	c := run.Cursor[B]{OnBlame: upstream.Blame, OnClose: func() (err error) {
		defer run.CloseInto(&err, stages.Close)
		return upstream.Close()
	}}
	run.CloseOnPanic(func() { step = stage.Bind(&stages, slot.Inlet()).Step }, c.OnClose)
	c.Next = func() (b B, ok bool, err error) {
		for slot.Full = false; !slot.Full; {
			if ended {
				if err := upstream.Close(); run.Failed(err) {
					return b, false, err
				}
				if flushed, err := stages.FlushNext(); !flushed || err != nil {
					return b, false, err
				}
				continue
			}
			a, ok := upstream.Ready()
			if !ok {
				a, ok, err = upstream.Next()
			}
			if ok {
				err = step(a)
			}
			if !ok || err != nil {
				if run.Failed(err) {
					return b, false, upstream.Blame(err)
				}
				ended = true
			}
		}
		return slot.Value, true, nil
	}
	return c
}

// WithContext returns src, failing with ctx's error once ctx is done. It cancels
// the whole run, later stages included, as xf.TransduceContext does. But as one
// input of several, to [Concat], a merge or xf.MapcatSource, it may end long before
// the run, so it cancels only while it is being read. It splits if src does.
func WithContext[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil && src != nil, "source.WithContext", "nil context or source")
	return wrap(wrapping(shapeOf("source.WithContext", src), func(inner run.Source[T]) run.Source[T] { return cancelledBy(ctx, inner) }))
}

func cancelledBy[T any](ctx context.Context, inner run.Source[T]) run.Source[T] {
	cancelled := run.Watch(ctx)
	watch := func(push run.Pusher[T]) run.Pusher[T] {
		return func(halt *run.Halt, in run.Inlet[T]) error {
			if err := cancelled.Check(); err != nil {
				return err
			}
			if err := push(halt.With(ctx), in); err != nil {
				return err
			}
			return cancelled.Check()
		}
	}
	out := inner
	out.Push, out.Contexts = watch(inner.Push), append(slices.Clip(inner.Contexts), ctx)
	if inner.Split != nil {
		out.Split = run.MapParts(inner, watch)
	}
	out.Open = func(halt *run.Halt) (run.Cursor[T], error) {
		feed := run.NewFeed(inner, halt.With(ctx))
		c := feed.Cursor()
		c.Next = func() (v T, ok bool, err error) {
			if v, ok, err = feed.Next(); !ok && err == nil {
				err = cancelled.Check()
			}
			return v, ok, err
		}
		return c, nil
	}
	return out
}
