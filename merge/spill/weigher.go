package spill

import (
	"reflect"

	"github.com/transduce/transduce/internal/value/codec"
	"github.com/transduce/transduce/internal/value/mem"
)

const (
	// bytesInMemory is how much memory one encoded byte is taken to stand for. A small integer takes that.
	bytesInMemory = 8
	// keyBytes is about what a table takes for a key, beside its bytes.
	keyBytes = 64
	// reducerBytes is about what a running reducer takes beside its state, with those that wrap it.
	reducerBytes = 768
)

// A weigher is a reducers.StateCodec that estimates the memory of states, from their types and their encoded bytes.
type weigher struct {
	out        codec.Writer
	bytes      int
	references int   // that may lead into an element
	err        error // is set for a state that cannot be stored
}

func (*weigher) Reading() bool   { return false }
func (*weigher) Count(n int) int { return n }
func (*weigher) Check(bool) bool { return true }
func (*weigher) Fail(error)      {} // as for a sum that does not fit for now
func (w *weigher) Label(string)  { w.bytes += reducerBytes }
func (w *weigher) Value(p any)   { w.weigh(p, false) }

func (w *weigher) Key(p any) {
	w.bytes += keyBytes
	w.weigh(p, true)
	if _, isCopy := p.(*string); isCopy {
		w.references--
	}
}

func (w *weigher) weigh(p any, isKey bool) {
	v, out := reflect.ValueOf(p), &w.out
	plan, err := codec.StoredOf(v.Type().Elem(), isKey)
	if out.Bytes, out.References, out.Spare = out.Bytes[:0], 0, 0; err == nil {
		err = plan.Write(out, mem.Of(v))
	}
	w.references += out.References
	if w.bytes += max(int(v.Type().Elem().Size()), bytesInMemory*len(out.Bytes)) + out.Spare; err != nil {
		w.err = err
	}
}
