package source

import (
	"cmp"
	"iter"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// FromPush makes a [Source] of something that can only be pushed, such as an
// xf.Eduction with an expanding stage. Its cursor suspends the push with
// [iter.Pull], so memory stays constant, but each pulled element costs a
// coroutine switch: several times as much as any other cursor. Pushing it costs
// nothing extra, and it splits if r does.
func FromPush[T any](r rf.Reducible[T]) Source[T] {
	arg.Check(r != nil, "source.FromPush", "nil source")
	rec := pushed(r)
	rec.open = func() (run.Cursor[T], error) { return suspend(rec.push), nil }
	return rec.source()
}

// FromSeq returns the elements of seq, which each run ranges over anew. Pulling
// costs what it does for [FromPush].
func FromSeq[T any](seq iter.Seq[T]) Source[T] {
	arg.Func(seq != nil, "source.FromSeq")
	return FromSeq2(func(yield func(T, error) bool) {
		seq(func(v T) bool { return yield(v, nil) })
	})
}

// FromSeq2 is [FromSeq] for a sequence with errors, the first of which ends it.
func FromSeq2[T any](seq iter.Seq2[T, error]) Source[T] {
	arg.Func(seq != nil, "source.FromSeq2")
	return FromPush[T](run.Pusher[T](func(halt *run.Halt, in run.Inlet[T]) error {
		for v, err := range seq {
			if err == nil {
				err = in.Step(v)
			}
			if err == nil {
				err = halt.Check()
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

// suspended is a push that waits inside its step for the next call.
type suspended[T any] struct {
	resume func() (T, bool)
	stop   func()
	halt   *run.Halt
	reply  error // what the waiting step returns when stop is called
	err    error // what the push returned, until that has been reported
}

func suspend[T any](push run.Pusher[T]) *suspended[T] {
	c := &suspended[T]{reply: rf.ErrStop}
	c.resume, c.stop = iter.Pull(func(yield func(T) bool) {
		c.err = push(c.halt, run.Inlet[T]{Step: func(v T) error {
			if !yield(v) {
				return c.reply
			}
			return nil
		}})
	})
	return c
}

func (c *suspended[T]) Next() (T, bool, error) {
	v, ok := c.resume()
	if !ok {
		return v, false, c.Close()
	}
	return v, true, nil
}

func (c *suspended[T]) Watch(halt *run.Halt) { c.halt = halt }

// Blame sends err back through the push, where a file source adds its position.
func (c *suspended[T]) Blame(err error) error {
	c.reply = err
	return cmp.Or(c.Close(), err)
}

func (c *suspended[T]) Close() error {
	c.stop()
	err := c.err
	c.err = nil
	return run.Bare(run.Failure(err))
}
