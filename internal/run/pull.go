package run

// Cursor is source.Cursor, which this package cannot import.
type Cursor[T any] interface {
	Next() (v T, ok bool, err error)
	Close() error
}

// A Blamer is a cursor that knows where its last element came from.
type Blamer interface {
	// Blame adds that position to a failure that the element caused further
	// on. Nothing but Close is called afterwards.
	Blame(err error) error
}

// Blame lets c add its position to err, if it has one.
func Blame[T any](c Cursor[T], err error) error {
	if b, ok := c.(Blamer); ok && Failed(err) {
		return b.Blame(err)
	}
	return err
}

// A Watcher is a cursor whose Next may read any amount before it returns.
type Watcher interface {
	// Watch gives it a Halt to check meanwhile, before the first Next.
	Watch(halt *Halt)
}

// watch hands halt to c, if there is one and c wants it.
func watch[T any](c Cursor[T], halt *Halt) {
	if w, ok := c.(Watcher); ok && halt != nil {
		w.Watch(halt)
	}
}

// Funcs is a cursor made of closures. Drain and Feed call OnNext directly, where
// a method of a generic type, behind an interface, would cost them two calls.
type Funcs[T any] struct {
	OnNext  func() (T, bool, error)
	OnClose func() error          // may be nil
	OnBlame func(err error) error // may be nil
	OnWatch func(halt *Halt)      // may be nil
}

// Next calls OnNext.
func (c *Funcs[T]) Next() (T, bool, error) { return c.OnNext() }

// Close calls OnClose.
func (c *Funcs[T]) Close() error {
	if c.OnClose == nil {
		return nil
	}
	return c.OnClose()
}

// Blame calls OnBlame.
func (c *Funcs[T]) Blame(err error) error {
	if c.OnBlame == nil {
		return err
	}
	return c.OnBlame(err)
}

// Watch calls OnWatch.
func (c *Funcs[T]) Watch(halt *Halt) {
	if c.OnWatch != nil {
		c.OnWatch(halt)
	}
}

// nextOf returns the OnNext of c, or nil if it is not a Funcs.
func nextOf[T any](c Cursor[T]) func() (T, bool, error) {
	// Without any(), Go 1.26 and 1.27 fail this for a c that generic code has
	// converted from a source.Cursor.
	if funcs, ok := any(c).(*Funcs[T]); ok {
		return funcs.OnNext
	}
	return nil
}

// Drain returns the Pusher that opens a cursor, steps with each of its elements
// and closes it.
func Drain[T any](open func() (Cursor[T], error)) Pusher[T] {
	return func(halt *Halt, in Inlet[T]) (err error) {
		c, err := open()
		if err != nil {
			return err
		}
		defer CloseInto(&err, c.Close)
		watch(c, halt)
		return drain(c, halt, in.Step)
	}
}

func drain[T any](c Cursor[T], halt *Halt, step func(T) error) (err error) {
	var v T
	var ok bool
	for next := nextOf(c); ; {
		if next != nil {
			v, ok, err = next()
		} else {
			v, ok, err = c.Next()
		}
		if !ok || err != nil {
			return err
		}
		if err := step(v); err != nil {
			return Blame(c, err)
		}
		if !halt.Quiet() {
			if err := halt.Check(); err != nil {
				return err
			}
		}
	}
}

// Sealed is embedded in an interface that only this module may implement.
type Sealed interface{ sealed() }

// Seal is embedded in the types that implement such an interface.
type Seal struct{}

func (Seal) sealed() {}
