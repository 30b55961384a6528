package xf

import (
	"math"
	"math/bits"
	"time"
)

// A timeHeap gives elements back in order of time, and then of arrival. The elements stay in their slots, and only
// small entries with no pointers move, which makes it several times as fast as container/heap.
type timeHeap[T any] struct {
	entries []heapEntry
	slots   []T
	free    []int // of the slots
	pushed  uint64
}

// A heapEntry is ordered as one number of three words.
type heapEntry struct {
	seconds, nanoseconds, arrival uint64
	slot                          int
}

// lastEntryAt returns an entry that comes after any in a heap that has the time t.
func lastEntryAt(t time.Time) heapEntry {
	return heapEntry{uint64(t.Unix()) + 1<<63, uint64(t.Nanosecond()), math.MaxUint64, 0}
}

// before returns 1 if e comes before other, and otherwise 0. It has no branch, which would be mispredicted half the time.
func (e *heapEntry) before(other *heapEntry) int {
	_, borrow := bits.Sub64(e.arrival, other.arrival, 0)
	_, borrow = bits.Sub64(e.nanoseconds, other.nanoseconds, borrow)
	_, borrow = bits.Sub64(e.seconds, other.seconds, borrow)
	return int(borrow)
}

// push adds v, with the time of e.
func (h *timeHeap[T]) push(e heapEntry, v T) {
	slot := len(h.slots)
	if last := len(h.free) - 1; last >= 0 {
		slot, h.free = h.free[last], h.free[:last]
		h.slots[slot] = v
	} else {
		h.slots = append(h.slots, v)
	}
	h.pushed++
	h.entries = append(h.entries, heapEntry{})
	siftUp(h.entries, len(h.entries)-1, heapEntry{e.seconds, e.nanoseconds, h.pushed, slot})
}

func (h *timeHeap[T]) hasBefore(limit *heapEntry) bool {
	return len(h.entries) > 0 && h.entries[0].before(limit) == 1
}

func (h *timeHeap[T]) pop() (v T) {
	slot := h.entries[0].slot
	v, h.slots[slot] = h.slots[slot], v
	h.entries, h.free = removeFirst(h.entries), append(h.free, slot)
	return v
}

// siftUp puts e in the hole at i, or above it.
func siftUp(heap []heapEntry, i int, e heapEntry) {
	for ; i > 0 && e.before(&heap[(i-1)/2]) == 1; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = e
}

// removeFirst moves the hole down to a leaf before it fills it with the last entry, which is recent and seldom rises.
func removeFirst(heap []heapEntry) []heapEntry {
	hole, last := 0, len(heap)-1
	for child := 1; child < last; child = 2*hole + 1 {
		child += heap[child+1].before(&heap[child])
		heap[hole], hole = heap[child], child
	}
	siftUp(heap, hole, heap[last])
	return heap[:last]
}
