// Package source is where elements come from: memory, iterators, files,
// channels, paged APIs and databases.
//
// A [Source] can be pushed, by a driver such as xf.Transduce, or pulled, through
// a [Cursor] or an iterator. It is an immutable recipe: it opens what it needs
// when a run starts and releases that when the run ends, so one value serves
// many runs, also at once.
//
// To apply stages to a source that will be pulled, as by a merge, use
// [Through]. It refuses expanding stages at compile time; [FromPush] is the way
// to pull those all the same.
package source

import (
	"errors"
	"iter"
	"sync/atomic"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// ErrConsumed is the failure of a second run over something that can be read
// only once, such as a [Reader] or a [Chan].
var ErrConsumed = errors.New("already consumed: this source can be run only once; make a new one, or read from a source.File")

// A Source is a sequence of elements that can be pushed or pulled. The
// interface is sealed so that it can grow; make your own with [New].
type Source[T any] interface {
	// Reduce pushes the elements to a step.
	rf.Reducible[T]
	// Pull returns a cursor, which the caller must close. Nothing is opened
	// until its first Next. It uses no goroutine, unless the source came from
	// [FromSeq], [FromSeq2] or [FromPush].
	Pull() Cursor[T]
	// All returns the elements, each with a nil error. A failure is the last
	// pair.
	All() iter.Seq2[T, error]
	// Seq returns the elements, and a func to ask afterwards: it returns the
	// failure that ended the latest loop, or nil.
	Seq() (iter.Seq[T], func() error)
	// MustSeq returns the elements. The loop panics if the source fails.
	MustSeq() iter.Seq[T]

	run.Sealed
}

// New returns a source of your own. Each run calls open, and reads the cursor
// until it ends, fails or is no longer needed. The library then closes it, once,
// and calls it no more. An rf.ErrStop from the cursor is an ordinary end.
func New[T any](open func() (Cursor[T], error)) Source[T] {
	arg.Func(open != nil, "source.New")
	return recipe[T]{open: func() (run.Cursor[T], error) {
		c, err := open()
		arg.Check(c != nil || err != nil, "source.New", "open returned neither a cursor nor an error")
		return c, err
	}}.source()
}

// A recipe is the ways in which a source can be read.
type recipe[T any] struct {
	open  func() (run.Cursor[T], error)
	push  run.Pusher[T]                          // nil to drain a cursor
	split func(n int) ([]rf.Reducible[T], error) // nil, or giving nil, for one part
}

func (r recipe[T]) source() Source[T] {
	if r.push == nil {
		r.push = run.Drain(r.open)
	}
	s := &source[T]{recipe: r}
	s.Whole = run.NewWhole(s, r.push)
	return s
}

// source is the one implementation of Source.
type source[T any] struct {
	run.Whole[T]
	run.Seal
	recipe[T]
}

func (s *source[T]) Pull() Cursor[T] { return run.Pull(s.open) }

// Unguarded opens the cursor that Pull would guard, so that xftest can judge it.
// Its parameter's type keeps it out of users' reach.
func (s *source[T]) Unguarded(run.Seal) (Cursor[T], error) { return s.open() }

func (s *source[T]) Split(n int) ([]rf.Reducible[T], error) {
	if s.split != nil {
		if parts, err := s.split(n); parts != nil || err != nil {
			return parts, err
		}
	}
	return []rf.Reducible[T]{s}, nil
}

// loop yields the elements, and returns the failure that ended them. After a
// break a close error has nowhere to go.
func (s *source[T]) loop(yield func(T) bool) error {
	broke := false
	err := s.push(nil, run.Inlet[T]{Step: func(v T) error {
		if broke = !yield(v); broke {
			return rf.ErrStop
		}
		return nil
	}})
	if broke {
		return nil
	}
	return run.Bare(run.Failure(err))
}

func (s *source[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := s.loop(func(v T) bool { return yield(v, nil) }); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

func (s *source[T]) Seq() (iter.Seq[T], func() error) {
	var latest atomic.Pointer[error]
	latest.Store(new(error))
	seq := func(yield func(T) bool) {
		err := s.loop(yield)
		latest.Store(&err)
	}
	return seq, func() error { return *latest.Load() }
}

func (s *source[T]) MustSeq() iter.Seq[T] {
	return func(yield func(T) bool) {
		if err := s.loop(yield); err != nil {
			panic(err)
		}
	}
}

// once returns a func that succeeds the first time, and then gives ErrConsumed.
func once() func() error {
	var used atomic.Bool
	return func() error {
		if used.Swap(true) {
			return ErrConsumed
		}
		return nil
	}
}
