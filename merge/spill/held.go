package spill

import (
	"reflect"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/codec"
	"github.com/transduce/transduce/internal/value/mem"
)

// heldGroups reduces the first elements of a GroupBy in memory. Once the groups are too large, or the input ends, it gives the
// sorter the first element of each, which marks its place and gives its key, and then all later elements. So each group still sees
// its elements one by one and in order, and no state is ever combined.
type heldGroups[T any, K comparable, R any] struct {
	run    *grouping[T, K, R]
	slots  keys.Table[string] // by the bytes of a key
	firsts []string           // the encoded first element of each
	states reducers.States[T, R]
	step   func(T) error
	slot   int           // that step goes to
	ended  map[int]error // the stop or the failure of a slot, which waits for the group's turn
	full   bool

	// These are estimates in bytes: of what the groups hold beside their states, of one state, of all that they held
	// when last measured, and of their growth since.
	fixed, perState, used, grown int
	nextMeasure                  int // when grown reaches this
}

const (
	// bytesInMemory is how much memory one encoded byte is taken to stand for. A small integer takes that.
	bytesInMemory = 8
	// keyBytes is about what a table takes for a key, beside its bytes.
	keyBytes = 64
)

func newHeldGroups[T any, K comparable, R any](run *grouping[T, K, R]) *heldGroups[T, K, R] {
	h := &heldGroups[T, K, R]{run: run, slots: keys.Table[string]{Kind: keys.KindOf[string]()}, ended: map[int]error{}}
	h.states = run.each.States(reducers.Env{Scope: run.scope, InGroup: true}, &h.slot)
	h.step = h.states.Consumer().Step
	return h
}

func (h *heldGroups[T, K, R]) add(r record) error {
	if h.full {
		return h.run.add(r)
	}
	v, err := h.run.element(r.value) // a copy, since the element may be borrowed
	if err != nil {
		return err
	}
	slot, isNew := h.slots.Number(mem.String(r.key))
	if isNew {
		if err := h.states.Add(); err != nil {
			return err
		}
		size := 2*keyBytes + len(r.key) + len(r.value)
		h.firsts, h.fixed, h.grown = append(mem.Grow(h.firsts), string(r.value)), h.fixed+size, h.grown+size+h.perState
	}
	_ = heldGroup[T, K, R]{h, slot}.Step(v) // which keeps its error
	if h.grown += bytesInMemory * (1 + len(r.value)); h.grown < h.nextMeasure {
		return nil
	}
	return h.measure()
}

// measure ends the reducing in memory if the groups have come near their limit, and otherwise says when to look again.
func (h *heldGroups[T, K, R]) measure() error {
	var w weigher
	h.states.Serialize(&w, keys.AllRows(nil, h.slots.Len()))
	limit, used := h.run.config.memory/4, h.fixed+w.bytes+keyBytes*len(h.ended)
	if w.err == nil && used <= limit/4*3 {
		tooLow := 1 + max(used-h.used, 0)/h.grown // how many times too low the estimate of growth was
		h.used, h.perState, h.nextMeasure, h.grown = used, w.bytes/h.slots.Len(), min((limit-used)/tooLow, 2*h.grown), 0
		return nil
	}
	h.run.yield(min(used, limit) / 4 * 5) // with a margin, since that is an estimate
	return h.markPlaces()
}

func (h *heldGroups[T, K, R]) markPlaces() (err error) {
	h.full = true
	for slot := 0; slot < h.slots.Len() && err == nil; slot++ {
		var key string
		h.slots.Key(slot, &key)
		err = h.run.add(record{[]byte(key), []byte(h.firsts[slot])})
	}
	h.firsts = nil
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

// find returns the group with the given bytes for its key, if h has it. A nil h has none.
func (h *heldGroups[T, K, R]) find(key []byte) (_ heldGroup[T, K, R], ok bool) {
	if h == nil {
		return heldGroup[T, K, R]{}, false
	}
	slot := h.slots.Find(mem.String(key))
	return heldGroup[T, K, R]{h, slot}, slot >= 0
}

func (h *heldGroups[T, K, R]) close() error {
	if h == nil {
		return nil
	}
	return h.states.Close(new(reducers.Resources)) // a reducer that can combine has none
}

// A heldGroup is the groupRun of one slot.
type heldGroup[T any, K comparable, R any] struct {
	all  *heldGroups[T, K, R]
	slot int
}

func (g heldGroup[T, K, R]) Err() error { return g.all.ended[g.slot] }

func (g heldGroup[T, K, R]) Step(v T) error {
	err := g.Err()
	if g.all.slot = g.slot; err == nil {
		if err = g.all.step(v); err != nil {
			g.all.ended[g.slot] = err
		}
	}
	return err
}

func (g heldGroup[T, K, R]) Result() (result R, _ error) {
	if err := g.Err(); errs.Failed(err) {
		return result, err
	}
	return g.all.states.Result(g.slot)
}

// A weigher is a reducers.StateCodec that estimates the memory of states, from their types and their encoded bytes.
type weigher struct {
	out   codec.Writer
	bytes int
	err   error // is set for a state that cannot be stored
}

func (*weigher) Reading() bool   { return false }
func (*weigher) Label(string)    {}
func (*weigher) Count(n int) int { return n }
func (*weigher) Check(bool) bool { return true }
func (*weigher) Fail(error)      {} // as for a sum that does not fit for now
func (w *weigher) Value(p any)   { w.weigh(p, false) }

func (w *weigher) Key(p any) {
	w.bytes += keyBytes
	w.weigh(p, true)
}

func (w *weigher) weigh(p any, isKey bool) {
	v := reflect.ValueOf(p)
	plan, err := codec.StoredOf(v.Type().Elem(), isKey)
	if w.out.Bytes = w.out.Bytes[:0]; err == nil {
		err = plan.Write(&w.out, mem.Of(v))
	}
	if w.bytes += max(int(v.Type().Elem().Size()), bytesInMemory*len(w.out.Bytes)); err != nil {
		w.err = err
	}
}
