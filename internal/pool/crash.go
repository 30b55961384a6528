package pool

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// A Crash is a panic or a Goexit on a worker, on its way to the caller.
type Crash struct {
	value any // nil for Goexit
	stack []byte
}

// Capture calls work and then done, with the Crash if work did not return.
// After a Goexit the goroutine ends when done returns.
func Capture(work func(), done func(*Crash)) {
	returned := false
	defer func() {
		if returned {
			done(nil)
			return
		}
		done(&Crash{recover(), debug.Stack()})
	}()
	work()
	returned = true
}

// EndsGoroutine reports whether c is a Goexit.
func (c *Crash) EndsGoroutine() bool { return c != nil && c.value == nil }

// Raise repeats the crash on the calling goroutine, if c is not nil.
func (c *Crash) Raise() {
	if c == nil {
		return
	}
	if c.EndsGoroutine() {
		runtime.Goexit()
	}
	panic(c)
}

func (c *Crash) Error() string {
	return fmt.Sprintf("%v\n\nraised on a worker:\n%s", c.value, c.stack)
}

// Unwrap returns the value of the panic if that was an error.
func (c *Crash) Unwrap() error {
	err, _ := c.value.(error)
	return err
}
