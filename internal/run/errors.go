package run

import "errors"

// The sentinels that rf and xf export.
var (
	ErrStop        = errors.New("stop (rf.ErrStop must be returned as it is, never wrapped)")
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

// unplaced marks a failure that has nothing to do with the line last read. It is
// used by pointer, so that comparing it never compares the error inside.
type unplaced struct{ error }

func (u *unplaced) Unwrap() error { return u.error }

// Unplaced marks a failure so that no file source adds a position to it.
func Unplaced(err error) error {
	if !Failed(err) {
		return err
	}
	return &unplaced{Unmarked(err)}
}

// Unmarked removes the mark of Unplaced, from an error on its way to a user.
func Unmarked(err error) error {
	if u, ok := err.(*unplaced); ok {
		return u.error
	}
	return err
}

func isUnplaced(err error) bool {
	_, ok := errors.AsType[*unplaced](err)
	return ok
}

// Place returns place(err) if err is a failure that still needs a position.
// One that holds an E has a position already, and the innermost wins.
func Place[E error](err error, place func(error) E) error {
	if !Failed(err) || isUnplaced(err) {
		return err
	}
	if _, ok := errors.AsType[E](err); ok {
		return err
	}
	return place(err)
}
