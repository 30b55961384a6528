package stages

import (
	"errors"
	"reflect"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// A Gate stands between code that emits in a loop and what comes after it.
// Once downstream has stopped or failed, it lets nothing more through and
// remembers why, whatever the loop does with the error.
type Gate[T any] struct {
	// Step passes an element downstream.
	Step func(T) error
	// Err is what shut the gate: downstream's first error, or the scope's.
	Err error
	// Ignored is set when Step is called on a shut gate.
	Ignored bool
}

// NewGate returns an open gate before next. It checks scope after each element.
//
//go:noinline
func NewGate[T any](scope *cancel.Scope, next func(T) error) *Gate[T] {
	g := new(Gate[T])
	g.Step = func(v T) error {
		if g.Err != nil {
			g.Ignored = true
			return g.Err
		}
		err := next(v)
		if err == nil {
			if scope.Quiet() {
				return nil
			}
			err = scope.Check()
		}
		g.Err = err
		return err
	}
	return g
}

// Outcome returns how a loop that returned err has ended, so that neither its
// own failure nor downstream's error is lost.
func (g *Gate[T]) Outcome(err error) error {
	switch {
	case g.Err == nil:
		return err
	case !errs.Failed(err):
		return g.Err
	case g.Err == errs.ErrStop || errors.Is(err, g.Err) || holds(err, g.Err):
		return err
	}
	return errors.Join(g.Err, err)
}

// holds is errors.Is for a cause that == cannot compare, such as a slice of
// errors.
func holds(err, cause error) bool {
	if !reflect.ValueOf(cause).Comparable() && reflect.DeepEqual(err, cause) {
		return true
	}
	switch wrapper := err.(type) {
	case interface{ Unwrap() error }:
		return holds(wrapper.Unwrap(), cause)
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(wrapper.Unwrap(), func(inner error) bool { return holds(inner, cause) })
	}
	return false
}
