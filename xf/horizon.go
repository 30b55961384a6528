package xf

import (
	"math"
	"sync/atomic"
)

// A horizon tells workers which positions of the input still matter. It only
// ever moves closer, and the zero value includes everything.
type horizon struct{ closer atomic.Int64 } // the distance from the farthest position

func (h *horizon) excludes(position int64) bool { return position >= math.MaxInt64-h.closer.Load() }

func (h *horizon) endBefore(position int64) {
	for old := h.closer.Load(); old < math.MaxInt64-position; old = h.closer.Load() {
		h.closer.CompareAndSwap(old, math.MaxInt64-position)
	}
}
