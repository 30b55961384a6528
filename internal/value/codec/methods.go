package codec

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
)

// byMethods returns the plan that calls the methods of t, or nil if it has no pair of them.
func byMethods(t reflect.Type) *plan {
	if p := calling(t, "binary", encoding.BinaryMarshaler.MarshalBinary, encoding.BinaryUnmarshaler.UnmarshalBinary); p != nil {
		return p
	}
	return calling(t, "text", encoding.TextMarshaler.MarshalText, encoding.TextUnmarshaler.UnmarshalText)
}

//go:noinline
func calling[M, U any](t reflect.Type, shape string, marshal func(M) ([]byte, error), unmarshal func(U, []byte) error) *plan {
	return byPair(t, shape, reflect.TypeFor[M](), reflect.TypeFor[U](),
		func(v any) ([]byte, error) { return marshal(v.(M)) }, func(v any, data []byte) error { return unmarshal(v.(U), data) })
}

// byPair is the part of calling that is compiled only once.
func byPair(t reflect.Type, shape string, marshaler, unmarshaler reflect.Type, marshal func(any) ([]byte, error), unmarshal func(any, []byte) error) *plan {
	if !reflect.PointerTo(t).Implements(marshaler) || !reflect.PointerTo(t).Implements(unmarshaler) || mayInherit(t, marshaler) {
		return nil
	}
	return &plan{
		shape: shape,
		write: func(w *Writer, p mem.Pointer) {
			data, err := marshal(p.Value(t).Addr().Interface())
			if w.String(mem.String(data)); err != nil {
				w.fail(fmt.Errorf("marshalling a %v: %w", t, err))
			}
		},
		read: func(r *Reader, p mem.Pointer) {
			if data := r.take(r.Uint()); r.err == nil {
				if err := unmarshal(p.Value(t).Addr().Interface(), bytes.Clone(data)); err != nil {
					r.fail(fmt.Errorf("unmarshalling a %v: %w", t, err))
				}
			}
		},
	}
}

// mayInherit reports whether t could have the given methods from one of several fields, such
// as an embedded time.Time. They would then leave the others out.
func mayInherit(t, methods reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)) {
				return true
			}
		}
	}
	return false
}

// These are those of encoding/gob, which is slow to compile.
type (
	gobEncoder interface{ GobEncode() ([]byte, error) }
	gobDecoder interface{ GobDecode([]byte) error }
)
