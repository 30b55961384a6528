// Package errs holds the errors that end a run, and the rules for combining them.
package errs

import (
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

// WithClose adds the outcome of a Close to the outcome of the work before it.
// A close error is joined to a failure and replaces a stop.
func WithClose(err, closeErr error) error {
	switch {
	case !Failed(closeErr):
		return err
	case !Failed(err):
		return closeErr
	}
	return errors.Join(err, closeErr)
}

// CloseInto calls release and adds its outcome to *err. It is made for defer.
func CloseInto(err *error, release func() error) {
	*err = WithClose(*err, release())
}

// CloseAll calls release(0) to release(n-1), all of them even if one panics.
func CloseAll(n int, release func(i int) error) (err error) {
	i := 0
	defer func() {
		if rest := i + 1; rest < n {
			_ = CloseAll(n-rest, func(j int) error { return release(rest + j) }) // the panic outranks it
		}
	}()
	for ; i < n; i++ {
		err = WithClose(err, release(i))
	}
	return err
}

// CloseInTurn is CloseAll for the states of reducers. Once one has failed to close,
// the run has no result, so the rest are not told that it is ok.
func CloseInTurn(n int, ok bool, release func(i int, ok bool) error) error {
	return CloseAll(n, func(i int) error {
		wasOK := ok
		ok = false // in case of a panic
		err := release(i, wasOK)
		ok = wasOK && !Failed(err)
		return err
	})
}

// unplaced marks a failure that has nothing to do with the line last read. It is
// used by pointer, so that comparing it never compares the error inside.
type unplaced struct{ error }

func (u *unplaced) Unwrap() error { return u.error }

// Unplaced marks a failure so that no file source adds a position to it.
func Unplaced(err error) error {
	if !Failed(err) {
		return err
	}
	return &unplaced{ForUser(err)}
}

// ForUser removes the mark of Unplaced or FromInner, from an error on its way to a user.
func ForUser(err error) error {
	switch mark := err.(type) {
	case *unplaced:
		return mark.error
	case *fromInner:
		return mark.error
	}
	return err
}

func IsUnplaced(err error) bool {
	_, ok := errors.AsType[*unplaced](err)
	return ok
}

// Place returns place(err) if err is a failure that still needs a position.
// One that holds an E has a position already, and the innermost wins.
func Place[E error](err error, place func(error) E) error {
	if !Failed(err) || IsUnplaced(err) {
		return err
	}
	if _, ok := errors.AsType[E](err); ok {
		return err
	}
	return place(err)
}

// A GroupError is the failure to get the result of one group.
type GroupError struct {
	key string
	err error
}

// fromInner marks an ErrEmpty as that of a part of a reducer, which may itself have had elements.
type fromInner struct{ error }

func (p *fromInner) Unwrap() error { return p.error }

// FromInner returns the failure of one field or stage of a reducer as that of the whole, which
// rf.OrElse then does not take for empty.
func FromInner(err error) error {
	if errors.Is(err, ErrEmpty) && !IsFromInner(err) {
		return &fromInner{ForUser(err)}
	}
	return err
}

// IsFromInner reports whether err is the failure of a field, a stage or a group.
func IsFromInner(err error) bool {
	_, ofGroup := errors.AsType[*GroupError](err)
	_, marked := errors.AsType[*fromInner](err)
	return ofGroup || marked
}

// InGroup returns err as the failure of the group with the given key.
func InGroup[K any](key K, err error) error { return &GroupError{fmt.Sprint(key), ForUser(err)} }

func (e *GroupError) Unwrap() error { return e.err }

func (e *GroupError) Error() string {
	if _, nested := errors.AsType[*GroupError](e.err); errors.Is(e.err, ErrEmpty) && !nested {
		return fmt.Sprintf("group %s: %v; put rf.OrElse around that reducer to give such a group a value", e.key, e.err)
	}
	return fmt.Sprintf("group %s: %v", e.key, e.err)
}

// CloseOnPanic calls start, and calls release if start panics or calls Goexit. It
// is for a constructor whose caller cannot yet have deferred a close.
func CloseOnPanic(start func(), release func() error) {
	started := false
	defer func() {
		if !started {
			_ = release() // the panic outranks it
		}
	}()
	start()
	started = true
}
