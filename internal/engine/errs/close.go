package errs

import "errors"

// WithClose adds the outcome of a Close to the outcome of the work before it.
// A close error is joined to a failure. It replaces a stop, and [ErrAbandoned].
func WithClose(err, closeErr error) error {
	switch {
	case !Failed(closeErr):
		return err
	case !Failed(err) || IsAbandoned(err):
		return closeErr
	}
	return errors.Join(err, closeErr)
}

// CloseInto calls release and adds its outcome to *err. It is made for defer.
func CloseInto(err *error, release func() error) {
	*err = WithClose(*err, release())
}

// CloseAll calls release(0) to release(n-1), all of them even if one panics.
func CloseAll(n int, release func(i int) error) error {
	i := 0
	defer func() {
		if rest := i + 1; rest < n {
			_ = CloseAll(n-rest, func(j int) error { return release(rest + j) }) // the panic outranks it
		}
	}()
	var failures []error
	for ; i < n; i++ {
		if err := release(i); Failed(err) {
			failures = append(failures, err)
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...) // once, since joins that nest take quadratic time to print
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
