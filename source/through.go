package source

import (
	"context"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// Through returns the outputs of t over src. Pulling them uses no goroutine and
// holds one element. The result splits if src does and t is stateless.
//
// An xf.Expanding stage does not compile here, nor does the result of xf.Comp.
// Compose with xf.CompPull, or see [FromPush].
func Through[A, B any](src Source[A], t xf.Pullable[A, B]) Source[B] {
	arg.Check(src != nil, "source.Through", "nil source")
	stage := run.StageOf("source.Through", t)
	r := pushed(xf.Eduction(src, t))
	r.open = func() (run.Cursor[B], error) { return pullThrough(run.FeedOf[A](src.Pull()), stage), nil }
	return r.source()
}

// pushed returns the recipe that pushes and splits as r does.
func pushed[T any](r rf.Reducible[T]) recipe[T] {
	return recipe[T]{
		push:  run.PusherOf[T](r),
		split: func(n int) ([]rf.Reducible[T], error) { return run.Split[T](r, n) },
	}
}

// pullThrough pulls by pushing: it steps the stage, bound just as a driver binds
// it, until an element lands in its one slot.
func pullThrough[A, B any](upstream *run.Feed[A], stage run.Stage[A, B]) run.Cursor[B] {
	var (
		stages run.Run
		step   func(A) error
		slot   run.Slot[B]
		ended  bool // no more input is wanted or to be had
	)
	// Blame finds no position during a flush, because upstream is closed by then.
	c := &run.Funcs[B]{OnBlame: upstream.Blame, OnWatch: upstream.Watch, OnClose: func() (err error) {
		defer run.CloseInto(&err, stages.Close)
		return upstream.Close()
	}}
	run.Guard(func() { step = stage.Bind(&stages, slot.Inlet()).Step }, c.Close)
	c.OnNext = func() (b B, ok bool, err error) {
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

// WithContext returns src, failing with ctx's error once ctx is done. It looks
// between elements, and cannot interrupt a read that blocks. It splits if src
// does.
func WithContext[T any](ctx context.Context, src Source[T]) Source[T] {
	arg.Check(ctx != nil && src != nil, "source.WithContext", "nil context or source")
	cancelled := run.Watch(ctx)
	watch := func(push run.Pusher[T]) run.Pusher[T] {
		return func(halt *run.Halt, in run.Inlet[T]) error {
			if err := cancelled.Check(); err != nil {
				return err
			}
			if err := push(halt.Or(cancelled), in); err != nil {
				return err
			}
			return cancelled.Check()
		}
	}
	return recipe[T]{
		open: func() (run.Cursor[T], error) { return pullWatched(run.FeedOf[T](src.Pull()), cancelled), nil },
		push: watch(run.PusherOf[T](src)),
		split: func(n int) ([]rf.Reducible[T], error) {
			return run.MapParts(rf.Reducible[T](src), n, func(part run.Pusher[T]) rf.Reducible[T] { return watch(part) })
		},
	}.source()
}

func pullWatched[T any](feed *run.Feed[T], cancelled *run.Halt) run.Cursor[T] {
	feed.Watch(cancelled)
	return &run.Funcs[T]{OnClose: feed.Close, OnBlame: feed.Blame, OnWatch: feed.Watch, OnNext: func() (v T, ok bool, err error) {
		if v, ok, err = feed.Next(); !ok && err == nil {
			err = cancelled.Check()
		}
		return v, ok, err
	}}
}
