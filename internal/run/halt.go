package run

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
)

// A Halt gives an error once a run should be given up. The nil Halt never does.
type Halt struct {
	ask func() error
	// If there is a horizon, ask need not be called until it excludes position.
	horizon  *Horizon
	position int64
}

// Watch returns the Halt that follows ctx.
func Watch(ctx context.Context) *Halt {
	if ctx.Done() == nil {
		return nil
	}
	return &Halt{ask: ctx.Err}
}

// Quiet reports that Check would surely return nil. Unlike Check, it is small
// enough to be inlined, so loops ask it first.
func (h *Halt) Quiet() bool { return h == nil || h.horizon != nil && !h.horizon.Excludes(h.position) }

// Check returns h's error, marked as belonging to no line.
func (h *Halt) Check() error {
	if h == nil {
		return nil
	}
	if err := h.ask(); err != nil {
		return unplaced{err}
	}
	return nil
}

// Or returns a Halt that fires when h or other does.
func (h *Halt) Or(other *Halt) *Halt {
	if h == nil {
		return other
	}
	if other == nil {
		return h
	}
	return &Halt{ask: func() error {
		if err := h.ask(); err != nil {
			return err
		}
		return other.ask()
	}}
}

// A Horizon tells workers which positions of the input still matter. It only
// ever moves closer, and the zero value includes everything.
type Horizon struct{ closer atomic.Int64 } // the distance from the farthest position

// Excludes reports whether a position no longer matters.
func (h *Horizon) Excludes(position int64) bool { return position >= math.MaxInt64-h.closer.Load() }

// EndBefore excludes a position and all that follow.
func (h *Horizon) EndBefore(position int64) {
	for old := h.closer.Load(); old < math.MaxInt64-position; old = h.closer.Load() {
		h.closer.CompareAndSwap(old, math.MaxInt64-position)
	}
}

// Watch returns the Halt that fires once h excludes a position.
func (h *Horizon) Watch(position int64) *Halt {
	return &Halt{horizon: h, position: position, ask: func() error {
		if h.Excludes(position) {
			return errAbandoned
		}
		return nil
	}}
}

var errAbandoned = errors.New("abandoned, because an earlier part ended the run")
