package source

import "github.com/transduce/transduce/internal/run"

// A Cursor is one run of a [Source], pulled an element at a time. It is not for
// concurrent use.
type Cursor[T any] interface {
	// Next returns the next element. At the end, or with a failure, ok is
	// false; the cursor has then released everything, and gives the same again.
	Next() (v T, ok bool, err error)
	// Close releases the cursor without flushing any stage. It is idempotent.
	Close() error
}

// cursor keeps the promises of Cursor on behalf of one that need not.
type cursor[T any] struct {
	open  func() (Cursor[T], error) // nil once called, or closed
	inner Cursor[T]                 // nil unless open
	err   error
}

func (c *cursor[T]) Next() (v T, ok bool, err error) {
	if c.inner == nil && !c.start() {
		return v, false, c.err
	}
	defer func() {
		if !ok { // the end, a failure or a panic
			c.err = run.Bare(run.WithClose(run.Failure(err), c.Close()))
			var zero T
			v, err = zero, c.err
		}
	}()
	v, ok, err = c.inner.Next()
	return v, ok && err == nil, err
}

// start opens the inner cursor if that has not been tried, and reports success.
func (c *cursor[T]) start() bool {
	open := c.open
	if open == nil {
		return false
	}
	c.open = nil
	inner, err := open()
	if err != nil {
		c.err = run.Bare(run.Failure(err))
		return false
	}
	c.inner = inner
	return true
}

func (c *cursor[T]) Close() error {
	inner := c.inner
	c.open, c.inner = nil, nil
	if inner == nil {
		return nil
	}
	return inner.Close()
}

func (c *cursor[T]) Blame(err error) error { return run.Blame[T](c.inner, err) }

// next is a cursor with nothing to release.
type next[T any] func() (T, bool, error)

func (n next[T]) Next() (T, bool, error) { return n() }
func (n next[T]) Close() error           { return nil }

// generate returns the recipe whose runs each call start for their Next.
func generate[T any](start func() next[T]) recipe[T] {
	return recipe[T]{open: func() (Cursor[T], error) { return start(), nil }}
}
