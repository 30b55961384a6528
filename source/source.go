// Package source is where elements come from: memory, iterators, files,
// channels, paged APIs and databases.
//
// A [Source] can be pushed, by a driver such as xf.Transduce, or pulled, through a [Cursor] or an iterator.
// It is an immutable value: it opens what it needs when a run starts and releases that when the run ends,
// so one value serves many runs, even at the same time.
//
// To apply stages to a source that will be pulled, as by a merge, use [Through]. It refuses expanding
// stages at compile time; use [FromPush] if you must pull those.
package source

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/rf"
)

// ErrConsumed is the failure of a second run over something that can be read
// only once, such as a [Reader] or a [Chan].
var ErrConsumed = errors.New("already consumed: this source can be run only once; make a new one, or read from a source.File")

// A Source is a sequence of elements that can be pushed or pulled. The
// interface is sealed so that it can grow; make your own with [New].
//
// Package fmt prints a source by name, as in "source.Lines(app.log) > Filter".
type Source[T any] interface {
	// Reduce pushes the elements to a step.
	rf.Reducible[T]
	// Pull returns a cursor, which the caller must close. Nothing is opened
	// until its first Next. It uses no goroutine, unless the source came from
	// [FromSeq], [FromSeq2], [FromPush], [Checked], [Concurrent], [Batched], [ReadEach] or a [Remote].
	Pull() Cursor[T]
	// All returns the elements, each with a nil error. A failure is the last
	// pair. After a break there is no pair in which to give a failure to close, which Seq reports.
	All() iter.Seq2[T, error]
	// Seq returns the elements, and a func to ask afterwards: it returns the
	// failure of the latest loop, or nil. That includes a failure to close after a break.
	Seq() (iter.Seq[T], func() error)
	// MustSeq returns the elements. The loop panics if the source fails.
	MustSeq() iter.Seq[T]

	sealed()
}

// New returns a source of your own. Each run calls open, and reads the cursor
// until it ends, fails or is no longer needed. The library then closes it, once,
// and calls it no more. An rf.ErrStop from the cursor is an ordinary end.
//
// The cursor may be a [Blamer]. For one that can block, use [NewContext].
func New[T any](open func() (Cursor[T], error)) Source[T] {
	arg.Func(open != nil, "source.New")
	return opened("source.New", func(scope *cancel.Scope) (sources.Cursor[T], error) {
		c, err := open()
		return adopt("source.New", scope, c, err)
	})
}

// NewContext is [New] for a cursor that blocks, or that may read for long without
// giving an element. The context has the values of the run's. It ends when the run
// is cancelled or no longer needs the cursor, and always before the cursor's Close
// is called. A cursor that it interrupts should return its error.
func NewContext[T any](open func(ctx context.Context) (Cursor[T], error)) Source[T] {
	arg.Func(open != nil, "source.NewContext")
	return opened("source.NewContext", sources.UnderContext(func(ctx context.Context) (sources.Cursor[T], error) {
		c, err := open(ctx)
		return adopt("source.NewContext", cancel.Of(ctx), c, err)
	}))
}

// WithSplit returns src with a way for xf.Fold to read it on several cores. Split
// returns at most n sources whose elements, one after another, are those of src.
// For n <= 0 it chooses by the size of the data alone, so that a float sum is the
// same on every machine. If it returns none, src is read as one part.
//
// Parts are read at the same time, or not at all, so each opens what it needs and
// split leaves nothing open. A stop that begins in a part drops the later ones.
func WithSplit[T any](src Source[T], split func(n int) ([]Source[T], error)) Source[T] {
	const fn = "source.WithSplit"
	arg.Func(split != nil, fn)
	whole := unwrap(fn, src)
	whole.Exclusive = false
	whole.Split = func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
		parts, err := split(req.MaxParts)
		if len(parts) == 0 {
			return sources.OnePart(whole.Push), err
		}
		shapes := lo.Map(parts, func(part Source[T], _ int) sources.Source[T] { return unwrap(fn, part) })
		return sources.NumberedParts(len(parts), func(i int) sources.Pusher[T] { return shapes[i].Push }), err
	}
	return wrap(whole.Name, whole)
}

// WithPush returns src with a loop of your own for the runs that push it, which can be simpler or
// faster than its cursor. Push must give the same elements as src, which xftest.CheckSource checks.
//
// Pull and merges still read src. xf.Fold reads the parts of src if that splits, or else those of push.
// A [WithContext] around src cancels push too.
func WithPush[T any](src Source[T], push rf.Reducible[T]) Source[T] {
	const fn = "source.WithPush"
	arg.Check(push != nil, fn, "nil source")
	whole, own := unwrap(fn, src), sources.Of[T](push)
	for _, ctx := range whole.Contexts {
		own = unwrap(fn, WithContext(ctx, wrap(own.Name, pullable(own))))
	}
	if whole.Push = own.Push; whole.Split == nil {
		whole.Split, whole.Exclusive = own.Split, own.Exclusive
	}
	return wrap(whole.Name, whole)
}

// Collect runs src and returns its elements, as rf.Reduce does with rf.Collect. After a failure it returns none.
func Collect[T any](src rf.Reducible[T]) ([]T, error) {
	arg.Check(src != nil, "source.Collect", "nil source")
	return rf.Reduce(src, rf.Collect[T]())
}

// source is the one implementation of Source.
type source[T any] struct {
	sources.Handle[T, rf.Reducible[T]]
}

func wrap[T any](name string, shape sources.Source[T]) Source[T] {
	shape.Name = name
	return &source[T]{*sources.NewHandle[T, rf.Reducible[T]](shape)}
}

// opened returns the innermost source that is read through what open gives.
func opened[T any](name string, open sources.Opener[T]) Source[T] {
	return wrap(name, sources.Opened(sources.StopOnUntil(open)))
}

// unwrap returns the insides of src, which was passed to fn.
func unwrap[T any](fn string, src Source[T]) sources.Source[T] {
	return sources.OfPullable[T, rf.Reducible[T]](fn, src)
}

func (s *source[T]) sealed() {}

func (s *source[T]) Pull() Cursor[T] { return sources.Pull(sources.Inside(&s.Handle).Open) }

// loop yields the elements. It returns the failure of the run, and whether the loop ended early.
func (s *source[T]) loop(yield func(T) bool) (broke bool, err error) {
	err = sources.Inside(&s.Handle).Push(cancel.New(), stages.Consumer[T]{Step: func(v T) error {
		if broke = !yield(v); broke {
			return rf.ErrStop
		}
		return nil
	}})
	if broke && (err == context.Canceled || err == context.DeadlineExceeded) { // which came too late to matter
		return true, nil
	}
	return broke, errs.Failure(err)
}

//go:noinline
func (s *source[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if broke, err := s.loop(func(v T) bool { return yield(v, nil) }); err != nil && !broke {
			var zero T
			yield(zero, err)
		}
	}
}

func (s *source[T]) Seq() (iter.Seq[T], func() error) {
	var latest atomic.Pointer[error]
	latest.Store(new(error))
	seq := func(yield func(T) bool) {
		_, err := s.loop(yield)
		latest.Store(&err)
	}
	return seq, func() error { return *latest.Load() }
}

//go:noinline
func (s *source[T]) MustSeq() iter.Seq[T] {
	return func(yield func(T) bool) {
		if _, err := s.loop(yield); err != nil {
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
