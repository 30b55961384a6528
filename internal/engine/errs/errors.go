// Package errs holds the errors that end a run, and the rules for combining them.
package errs

import (
	"context"
	"errors"
	"fmt"
)

// The sentinels that rf and xf export.
var (
	ErrStop        = errors.New("stop (rf.ErrStop must be returned as it is, never wrapped)")
	ErrEmpty       = errors.New("no elements")
	ErrNotParallel = errors.New("cannot run in parallel")
)

// ErrEnded is the result of using a run that has been finished or closed.
var ErrEnded = errors.New("this run has ended; call Start for a new one")

// ErrWhere is given to a Blame only to learn a position. The run goes on.
var ErrWhere = errors.New("the record was refused")

// Failed reports whether err is a failure: neither nil nor a stop.
func Failed(err error) bool {
	return err != nil && err != ErrStop
}

// Failure returns err, or nil if it is a stop.
func Failure(err error) error {
	if err == ErrStop {
		return nil
	}
	return err
}

// ErrAbandoned is the cause with which a run cancels work of its own that it no longer needs,
// such as a reader that is ahead of a stop. It is never the outcome of a run.
var ErrAbandoned = fmt.Errorf("the run needs no more: %w", context.Canceled)

// IsAbandoned reports whether err tells of ErrAbandoned, and of nothing beside it.
func IsAbandoned(err error) bool {
	for err != nil && err != ErrAbandoned {
		err = errors.Unwrap(err)
	}
	return err != nil
}

// Place returns place(err) if err is a failure that still needs a position.
// One that holds an E has a position already, and the innermost wins.
func Place[E error](err error, place func(error) E) error {
	if _, ok := errors.AsType[E](err); ok || !Failed(err) {
		return err
	}
	return place(err)
}

// WithoutPosition returns the cause inside a *source.Error, and any other error as it is.
// Package source sets it.
var WithoutPosition = func(err error) error { return err }

// MarkEarlier rewords the position that placed has added to cause, if any, as "at or before". Package source sets it.
var MarkEarlier = func(placed, cause error) {}
