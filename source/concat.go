package source

import (
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/xf"
)

// Concat returns the elements of each source in turn, with one open at a time.
func Concat[T any](srcs ...Source[T]) Source[T] {
	arg.Check(!slices.Contains(srcs, nil), "source.Concat", "nil source")
	srcs = slices.Clone(srcs)
	each := xf.MapcatSource(func(i int) Source[T] { return srcs[i] })
	return recipe[T]{
		open: func() (run.Cursor[T], error) { return &concat[T]{current: new(run.Feed[T]), rest: srcs}, nil },
		push: run.PusherOf[T](xf.Eduction(Range(0, len(srcs)), each)),
	}.source()
}

type concat[T any] struct {
	current *run.Feed[T]
	halt    *run.Halt
	rest    []Source[T]
}

func (c *concat[T]) Next() (T, bool, error) {
	for {
		v, ok, err := c.current.Next()
		if ok || err != nil || len(c.rest) == 0 {
			return v, ok, err
		}
		c.current, c.rest = run.FeedOf[T](c.rest[0].Pull()), c.rest[1:]
		c.current.Watch(c.halt)
	}
}

func (c *concat[T]) Watch(halt *run.Halt)  { c.halt = halt }
func (c *concat[T]) Blame(err error) error { return c.current.Blame(err) }
func (c *concat[T]) Close() error          { return c.current.Close() }
