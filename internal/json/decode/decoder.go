// Package decode decodes one JSON value into a Go value. It gives what [json.Unmarshal] gives, but
// refuses what that would hide, keeps the digits of long numbers, gives times that can be keys, and
// lets a key that matches a field exactly win over one in another case. It also reads what other programs
// write: 4.0 as an integer, any time in ISO 8601, and a plain value as a sql.Null type.
//
// A plan for the type decodes the usual kinds of field. encoding/json gets each value of another
// kind, and the whole text if there is a fault, which it then describes.
package decode

import (
	"fmt"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/json/scan"
	"github.com/transduce/transduce/internal/value/isotime"
	"github.com/transduce/transduce/internal/value/mem"
)

// For returns a constructor of funcs that decode one value with no space around it. Each func is for one goroutine.
func For[T any]() func() func(text []byte) (T, error) {
	root := rootOf(reflect.TypeFor[T]())
	return func() func([]byte) (T, error) {
		d, v := newDecoder(root), new(T)
		return func(text []byte) (T, error) {
			if root.delegates { // a user's method may keep a pointer into the value
				v = new(T)
			} else {
				*v = *new(T)
			}
			err := d.decode(text, mem.To(v))
			return *v, err
		}
	}
}

// A decoder is what one goroutine keeps between values.
type decoder struct {
	root    *root
	text    scan.Text
	keys    []*keyCache // for each struct type, once it has been met
	strings mem.Strings
	scratch []byte
	times   isotime.Parser
	layout  int // the index in timeLayouts of the last one that served
	// checkFirst says to give each text the first pass before any of it is decoded. It is for input that has
	// needed that pass, and for types whose methods must see neither shadowed members nor bad syntax.
	checkFirst bool
	checked    bool // the current text has had it
	firstPass
}

// maxKeptBytes bounds the buffers that one long text leaves behind.
const maxKeptBytes = 1 << 20

func newDecoder(r *root) *decoder {
	return &decoder{root: r, keys: make([]*keyCache, r.structs), times: isotime.Parser{Home: time.UTC}, checkFirst: r.delegates}
}

// decode fills the zero value at a pointer.
func (d *decoder) decode(text []byte, at mem.Pointer) error {
	r := d.root
	if string(text) == "null" && r.plan.kind != nullKind && !nilable(r.whole.typ) {
		return fmt.Errorf("null is not a %v; decode into a pointer type to accept it", r.whole.typ)
	}
	if !r.planned && r.structs == 0 && !r.rewrites {
		return r.whole.decode(text, at)
	}
	d.text = d.text.Load(text)
	err := d.decodeText(at)
	if len(text) > maxKeptBytes {
		d.text, d.scratch, d.firstPass = nil, nil, firstPass{}
	}
	return err
}

func (d *decoder) decodeText(at mem.Pointer) error {
	if d.checked = false; !d.checkFirst && d.byPlan(at) {
		return nil
	}
	if d.checked = d.normalise(); d.checked && d.refusal != nil {
		return d.refusal
	} else if d.checked && d.root.planned && d.byPlan(at) {
		return nil
	}
	return d.root.whole.decode(d.text.JSON(), at)
}

// byPlan reports whether the plan decoded the text. If not, the value is zero again.
func (d *decoder) byPlan(at mem.Pointer) bool {
	if d.text.EndsAt(d.value(d.text, 0, d.root.plan, at, 0)) {
		return true
	}
	at.Value(d.root.whole.typ).SetZero()
	return false
}

func nilable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return true
	}
	return false
}
