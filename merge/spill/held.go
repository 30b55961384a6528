package spill

import (
	"reflect"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// heldGroups reduces the first elements of a GroupBy in memory. Once the groups are too large, or the input ends, it gives the
// sorter the first element of each, which marks its place and gives its key, and then all later elements. So each group still sees
// its elements one by one and in order, and no state is ever combined.
//
// Each group has an accumulator of its own, and not a slot, since it grows by the later elements and must be freed when it ends.
type heldGroups[T any, K comparable, R any] struct {
	run     *grouping[T, K, R]
	numbers keys.Table[string]            // by the bytes of a key
	groups  []*reducers.Accumulator[T, R] // by number; nil once taken
	firsts  []string                      // the encoded first element of each
	weights []int                         // of the state of each, when it was last weighed
	full    bool

	// These are about the bytes of all the elements so far, and of the largest.
	stepped, largest int
	// These are estimates in bytes: of what the groups hold beside their states, of one state, of all that they held
	// when last measured, and of their growth since.
	fixed, perState, used, grown int
	nextMeasure                  int // when grown reaches this
	untilSample                  int // elements
}

// sampleEvery is a prime, so that keys which come in turn are all sampled.
const sampleEvery = 31

func newHeldGroups[T any, K comparable, R any](run *grouping[T, K, R]) *heldGroups[T, K, R] {
	return &heldGroups[T, K, R]{run: run, numbers: keys.Table[string]{Kind: keys.KindOf[string]()}}
}

func (h *heldGroups[T, K, R]) add(r record) error {
	if h.full {
		return h.run.add(r)
	}
	v, err := h.run.element(r.value) // a copy, since the element may be borrowed
	if err != nil {
		return err
	}
	n, isNew := h.numbers.Number(mem.String(r.key))
	if isNew {
		h.groups = append(mem.Grow(h.groups), h.run.startGroup())
		if err := errs.Failure(h.groups[n].Err()); err != nil {
			return err
		}
		h.weights = append(mem.Grow(h.weights), h.perState)
		size := keyBytes + len(r.key) + len(r.value)
		h.firsts, h.fixed, h.grown = append(mem.Grow(h.firsts), string(r.value)), h.fixed+size, h.grown+size+h.perState
	}
	_ = h.groups[n].Step(v) // which keeps its error for the group's turn
	size := len(r.value) + int(reflect.TypeFor[T]().Size())
	h.stepped, h.largest = h.stepped+size, max(h.largest, size)
	if h.untilSample--; h.untilSample <= 0 {
		h.sample(n)
	}
	if h.grown += bytesInMemory * (1 + len(r.value)); h.grown < h.nextMeasure {
		return nil
	}
	return h.measure()
}

// sample weighs one group, to notice states that grow by far more than their elements, as a sketch does when it turns dense.
func (h *heldGroups[T, K, R]) sample(n int) {
	var w weigher
	h.groups[n].Serialize(&w)
	h.grown += sampleEvery * min(max(w.bytes-h.weights[n], 0), h.run.config.memory/4/sampleEvery)
	h.untilSample = sampleEvery * (1 + h.weights[n]>>13) // since a large state takes long to weigh
	h.weights[n] = w.bytes
}

// measure ends the reducing in memory if the groups have come near their limit, and otherwise says when to look again.
func (h *heldGroups[T, K, R]) measure() error {
	var w weigher
	for n, group := range h.groups {
		before := w.bytes
		group.Serialize(&w)
		h.weights[n] = w.bytes - before
	}
	// A reference may keep a whole element in memory, as one field of a row does.
	kept := int(min(int64(w.references)*int64(h.largest), int64(h.stepped)))
	limit, used := h.run.config.memory/4, h.fixed+w.bytes+kept
	if w.err == nil && used <= limit/4*3 {
		tooLow := 1 + max(used-h.used, 0)/h.grown // how many times too low the estimate of growth was
		h.used, h.perState, h.nextMeasure, h.grown = used, w.bytes/len(h.groups), min((limit-used)/tooLow, 2*h.grown), 0
		return nil
	}
	h.run.yield(min(used, limit) / 4 * 5) // with a margin, since that is an estimate
	return h.markPlaces()
}

func (h *heldGroups[T, K, R]) markPlaces() (err error) {
	h.full = true
	for n := 0; n < len(h.groups) && err == nil; n++ {
		var key string
		h.numbers.Key(n, &key)
		err = h.run.add(record{[]byte(key), []byte(h.firsts[n])})
	}
	h.firsts, h.weights = nil, nil
	return err
}

func (h *heldGroups[T, K, R]) finish() error {
	if !h.full {
		if err := h.markPlaces(); err != nil {
			return err
		}
	}
	return h.run.finish()
}

// take hands over the group with the given bytes for its key, or returns nil. A nil h has none.
func (h *heldGroups[T, K, R]) take(key []byte) (group *reducers.Accumulator[T, R]) {
	if h == nil {
		return nil
	}
	if n := h.numbers.Find(mem.String(key)); n >= 0 {
		group, h.groups[n] = h.groups[n], nil
	}
	return group
}

func (h *heldGroups[T, K, R]) close() error {
	if h == nil {
		return nil
	}
	return errs.CloseAll(len(h.groups), func(n int) error { return reducers.CloseIfStarted(h.groups[n]) })
}
