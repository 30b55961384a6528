package xf

import "slices"

// A ring holds the latest elements. It grows as they come, so that a large
// size costs nothing on a short input.
type ring[T any] struct {
	size   int
	items  []T
	oldest int
}

// push adds v, and returns the element that no longer fits, if there is one.
func (r *ring[T]) push(v T) (evicted T, ok bool) {
	if r.size == 0 {
		return v, true
	}
	if len(r.items) < r.size {
		r.items = append(r.items, v)
		return evicted, false
	}
	evicted, r.items[r.oldest] = r.items[r.oldest], v
	r.oldest = (r.oldest + 1) % r.size
	return evicted, true
}

// snapshot returns the elements in a new slice, oldest first.
func (r *ring[T]) snapshot() []T {
	return slices.Concat(r.items[r.oldest:], r.items[:r.oldest])
}
