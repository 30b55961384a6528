package run

import (
	"errors"
	"reflect"
	"strings"
)

// A Gate stands between code that emits in a loop and what comes after it.
// Once downstream has stopped or failed, it lets nothing more through and
// remembers why, whatever the loop does with the error.
type Gate[T any] struct {
	// Step passes an element downstream.
	Step func(T) error
	// Err is what shut the gate: downstream's first error, or the halt's.
	Err error
	// Ignored is set when Step is called on a shut gate.
	Ignored bool
}

// NewGate returns an open gate before next. It checks halt after each element.
func NewGate[T any](halt *Halt, next func(T) error) *Gate[T] {
	g := new(Gate[T])
	g.Step = func(v T) error {
		if g.Err != nil {
			g.Ignored = true
			return g.Err
		}
		err := next(v)
		if err == nil {
			if halt.Quiet() {
				return nil
			}
			err = halt.Check()
		}
		g.Err = err
		return err
	}
	return g
}

// Settle returns the outcome of a loop that returned err, so that neither
// its own failure nor downstream's error is lost.
func (g *Gate[T]) Settle(err error) error {
	switch {
	case g.Err == nil:
		return err
	case !Failed(err):
		return g.Err
	case g.Err == ErrStop || sameCause(err, g.Err):
		return err
	}
	return errors.Join(g.Err, err)
}

// sameCause reports whether err is or wraps cause. errors.Is cannot tell for a
// cause that is not comparable, such as a slice of errors, so the text decides.
func sameCause(err, cause error) bool {
	return errors.Is(err, cause) || !reflect.ValueOf(cause).Comparable() && strings.Contains(err.Error(), cause.Error())
}
