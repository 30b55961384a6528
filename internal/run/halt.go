package run

import "context"

// A Halt returns an error once a run should be given up. The nil Halt never
// does, and costs nothing.
type Halt func() error

// Watch returns the Halt that follows ctx.
func Watch(ctx context.Context) Halt {
	if ctx.Done() == nil {
		return nil
	}
	return ctx.Err
}

// Check returns h's error, marked as belonging to no line.
func (h Halt) Check() error {
	if h == nil {
		return nil
	}
	if err := h(); err != nil {
		return unplaced{err}
	}
	return nil
}

// Or returns a Halt that fires when h or other does.
func (h Halt) Or(other Halt) Halt {
	if h == nil {
		return other
	}
	if other == nil {
		return h
	}
	return func() error {
		if err := h(); err != nil {
			return err
		}
		return other()
	}
}
