package codec

import (
	"fmt"
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/memo"
)

// A Stored is the plan for values whose bytes another process may read, perhaps years later.
// Those bytes and its Shape are format 1 of docs/format.md, and must not change.
type Stored struct{ plan *plan }

// storedOwn has the hand-written plans of a Stored.
var storedOwn = plans{}

type storedKind struct {
	t     reflect.Type
	isKey bool
}

var storedPlans memo.Map[storedKind, *plan]

// StoredOf returns the plan for t, or says which part of t it cannot carry. If isKey is set, t is
// a key that is not compared with ==, or a map that stands for such keys and their values.
func StoredOf(t reflect.Type, isKey bool) (Stored, error) {
	p, err := storedPlans.Get(storedKind{t, isKey}, func() (*plan, error) {
		all := planner{known: plans{}, own: storedOwn, stored: true, anyKeys: isKey}
		if isKey && t.Kind() != reflect.Map {
			return all.plan(t, "the key")
		}
		return all.plan(t, "the state")
	})
	return Stored{p}, err
}

// Shape describes the bytes. Values can be read only as a type of the same shape.
func (s Stored) Shape() string { return s.plan.shape }

// ByAddress returns the types in a value, or in the keys of a map, for which == compares addresses.
func (s Stored) ByAddress() []reflect.Type { return s.plan.byAddress }

// Write appends the value at p to w.Bytes, and returns the first failure that w has had.
func (s Stored) Write(w *Writer, p mem.Pointer) error {
	w.Stored = true
	s.plan.write(w, p)
	return w.err
}

// Read sets the value at p, which must be zero, from r.Bytes.
func (s Stored) Read(r *Reader, p mem.Pointer) {
	r.Stored = true
	s.plan.read(r, p)
}

// Err returns the first failure that r has had.
func (r *Reader) Err() error { return r.err }

// ofKey returns the plan for t as the key of a map, which must come back == to what it was.
func (all planner) ofKey(t reflect.Type, path string) (*plan, error) {
	p, err := all.plan(t, path)
	if err != nil || !all.stored || all.anyKeys && all.depth == 1 {
		return p, err
	}
	if p.byAddress != nil {
		return p, fmt.Errorf("%s is of type %v, which is compared by address, so a copy would not equal it; use a key with no pointer in it, such as a string", path, t)
	}
	return &plan{
		write: func(w *Writer, at mem.Pointer) {
			w.inKey = true
			p.write(w, at)
			w.inKey = false
		},
		read:  func(r *Reader, at mem.Pointer) { p.read(r, at) },
		shape: p.shape,
	}, nil
}

// storedOnly returns the plan for a type whose fields must not be stored, and nil for any other.
func storedOnly(t reflect.Type, path string) (*plan, error) {
	for own, p := range storedOwn {
		if t.Kind() == reflect.Struct && t.ConvertibleTo(own) { // as after "type Day time.Time"
			return p, nil
		}
	}
	if t.PkgPath() != "math/big" {
		return nil, nil
	} else if t.Name() == "Word" {
		return &plan{}, fmt.Errorf("%s is a big.Word, whose size differs between machines; hold the number in a field of type big.Int", path)
	}
	return calling(t, "big."+t.Name(), gobEncoder.GobEncode, gobDecoder.GobDecode), nil
}
