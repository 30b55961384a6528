package pool

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
)

// A Crash is a panic or a Goexit on a worker, on its way to the caller.
type Crash struct {
	value any // nil for Goexit
	stack []byte
}

func (c *Crash) Error() string {
	return fmt.Sprintf("%v\n\nraised on a worker:\n%s", c.value, c.stack)
}

// Unwrap returns the value of the panic if that was an error.
func (c *Crash) Unwrap() error {
	err, _ := c.value.(error)
	return err
}

// An Outcome is how some work on another goroutine has ended.
type Outcome struct {
	err   error
	crash *Crash
}

// Get returns the work's error, or repeats its crash on the calling goroutine.
func (o Outcome) Get() error {
	switch {
	case o.crash == nil:
	case o.crash.value == nil:
		runtime.Goexit()
	default:
		panic(o.crash)
	}
	return o.err
}

// Catch calls work, and then done with its outcome. After a Goexit the goroutine
// ends when done returns.
func Catch(work func() error, done func(Outcome)) {
	var err error
	returned := false
	defer func() {
		if returned {
			done(Outcome{err: err})
		} else {
			done(Outcome{crash: &Crash{recover(), debug.Stack()}})
		}
	}()
	err, returned = work(), true
}

// Call returns the outcome of work. It waits for it on another goroutine, so that a Goexit does not end the caller's.
func Call(work func() error) (outcome Outcome) {
	var wg sync.WaitGroup
	wg.Go(func() { Catch(work, func(o Outcome) { outcome = o }) })
	wg.Wait()
	return outcome
}

// Failed reports whether the work returned an error, or did not return.
func (o Outcome) Failed() bool { return o.err != nil || o.crash != nil }

// Crashed reports whether the work did not return.
func (o Outcome) Crashed() bool { return o.crash != nil }
