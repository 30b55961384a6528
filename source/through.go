package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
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
	upstream := shapeOf("source.Through", src)
	out := sources.Through(upstream, stage)
	out.Open = func(halt *cancel.Signal) (sources.Cursor[B], error) {
		return pullThrough(halt.With(upstream.Contexts...), sources.NewFeed(upstream, halt), stage), nil
	}
	return wrap(out.Name, out)
}

// pullThrough pulls by pushing: it steps the stage, bound just as a driver binds
// it, until an element lands in its one slot.
func pullThrough[A, B any](halt *cancel.Signal, upstream *sources.Feed[A], stage stages.Stage[A, B]) sources.Cursor[B] {
	var (
		hooks = stages.Hooks{Halt: halt}
		step  func(A) error
		slot  stages.Slot[B]
		ended bool // no more input is wanted or to be had
	)
	// Blame finds no position during a flush, because upstream is closed by then.
	blame := func(err error) error {
		if hooks.HoldsBack {
			err = halt.Earlier(err)
		}
		return upstream.Blame(err)
	}
	c := sources.Cursor[B]{OnBlame: blame, OnClose: func() (err error) {
		defer errs.CloseInto(&err, hooks.Close)
		return upstream.Close()
	}}
	errs.CloseOnPanic(func() { step = stage.Bind(&hooks, slot.Inlet()).Step }, c.OnClose)
	c.Next = func() (b B, ok bool, err error) {
		for slot.Full = false; !slot.Full; {
			if ended {
				if err := upstream.Close(); errs.Failed(err) {
					return b, false, err
				}
				if flushed, err := hooks.FlushNext(); !flushed || err != nil {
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
				if errs.Failed(err) {
					return b, false, upstream.Blame(err)
				}
				ended = true
			}
		}
		return slot.Value, true, nil
	}
	return c
}

// WithContext returns src, failing with ctx's error once ctx is done. It cancels the whole run, later
// stages included, as xf.TransduceContext does. But as one input of several, to [Concat], a merge or
// xf.MapcatSource, it may end long before the run, so it cancels only while it is being read. xf.Fold can
// read it in parallel if it can read src so.
func WithContext[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil && src != nil, "source.WithContext", "nil context or source")
	inner := shapeOf("source.WithContext", src)
	watch := func(push sources.Pusher[T]) sources.Pusher[T] {
		return func(halt *cancel.Signal, in stages.Inlet[T]) error {
			halt = halt.With(ctx)
			if err := halt.Check(); err != nil {
				return err
			}
			err := push(halt, in)
			if err == nil || err == rf.ErrStop && halt.Ended() {
				return cmp.Or(halt.Check(), err)
			}
			return err
		}
	}
	out := inner
	out.Push, out.Contexts = watch(inner.Push), append(slices.Clip(inner.Contexts), ctx)
	if inner.Split != nil {
		out.Split = sources.MapParts(inner, watch)
	}
	out.Open = func(halt *cancel.Signal) (sources.Cursor[T], error) {
		halt = halt.With(ctx)
		feed := sources.NewFeed(inner, halt)
		c := feed.Cursor()
		c.Next = func() (v T, ok bool, err error) {
			if v, ok, err = feed.Next(); !ok && err == nil {
				err = halt.Check()
			}
			return v, ok, err
		}
		return c, nil
	}
	return wrap(stages.Call("source.WithContext", inner.Name), out)
}
