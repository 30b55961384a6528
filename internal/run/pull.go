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

// Drain returns the Pusher that opens a cursor, steps with each of its elements
// and closes it.
func Drain[T any, C Cursor[T]](open func() (C, error)) Pusher[T] {
	return func(halt Halt, in Inlet[T]) (err error) {
		opened, err := open()
		if err != nil {
			return err
		}
		c := Cursor[T](opened)
		defer CloseInto(&err, c.Close)
		for {
			v, ok, err := c.Next()
			if !ok || err != nil {
				return err
			}
			if err := in.Step(v); err != nil {
				return Blame(c, err)
			}
			if halt != nil {
				if err := halt.Check(); err != nil {
					return err
				}
			}
		}
	}
}

// Sealed is embedded in an interface that only this module may implement.
type Sealed interface{ sealed() }

// Seal is embedded in the types that implement such an interface.
type Seal struct{}

func (Seal) sealed() {}
