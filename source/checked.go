package source

import (
	"errors"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Result is a record of [Checked]. It is good if Err is nil. Value is zero if the record could not be read.
type Result[T any] struct {
	Value T
	Err   *Error
}

// Checked returns each record of src in order, good or bad, for rf.Partition to send to two places. A record is bad if its reader
// would have handed it to OnError, or if check, which may be nil, returns an error for it. Any other failure ends the run. A
// reader's own OnError is still called first, and can end the run too.
//
// Err has the record's name, line and raw text, also under xf.Fold, which calls check concurrently. The text may not be UTF-8.
// A row of Parquet has no text, and where src has no positions, Err has just the cause.
//
// Checked sees the readers inside [Files], [ReadEach], [Concat], [Catch], [WithContext], [Until], and stages that
// hold no element back. It does not see those behind a merge, a sort, [Concurrent] or [Batched], or inside xf.MapcatSource, so put it around
// each reader there. Pulling it costs what it does for [FromPush].
func Checked[T any](src Source[T], check func(T) error) Source[Result[T]] {
	const fn = "source.Checked"
	inner := unwrap(fn, src)
	checking := func(push sources.Pusher[T]) sources.Pusher[Result[T]] { return checkEach(push, check) }
	out := sources.Source[Result[T]]{Push: checking(inner.Push), Exclusive: inner.Exclusive, Contexts: inner.Contexts}
	if inner.Split != nil {
		out.Split = sources.MapParts(inner, checking)
	}
	return wrap(stages.Call(fn, inner.Name), pullable(out))
}

//go:noinline
func checkEach[T any](push sources.Pusher[T], check func(T) error) sources.Pusher[Result[T]] {
	return func(scope *cancel.Scope, in stages.Consumer[Result[T]]) error {
		step, reading := in.Step, new(stages.Reading)
		if in.Checker != nil { // of a Checked around this one
			reading = in.Checker.Reading
		}
		checker := &stages.Checker{Reading: reading, Reject: func(bad error) error { return step(Result[T]{Err: bad.(*Error)}) }}
		return push(scope, stages.Consumer[T]{Checker: checker, Step: func(v T) error {
			if check != nil {
				if err := check(v); err == errs.ErrStop {
					return err
				} else if err != nil {
					return step(Result[T]{v, located(reading, err)})
				}
			}
			return step(Result[T]{Value: v})
		}})
	}
}

// located returns err at the place of the element that is being read, unless it has a place of its own.
func located(reading *stages.Reading, err error) *Error {
	if own, ok := err.(*Error); ok && own != nil {
		return own
	}
	placed := Error{}
	if reading.Blame != nil {
		if at, ok := errors.AsType[*Error](reading.Blame(errs.ErrWhere)); ok {
			placed = *at
		}
	}
	placed.Err = err
	return &placed
}
