package jsonenc

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/mem"
	"github.com/transduce/transduce/internal/textfmt"
)

var timeType = reflect.TypeFor[time.Time]()

// appenderOf returns the appender for t, which lies within the given types, or nil if no plan covers t.
func appenderOf(t reflect.Type, within []reflect.Type) appender {
	switch {
	case registered[t] != nil:
		return registered[t]
	case t == timeType:
		return appendTime
	case encodesItself(t) || slices.Contains(within, t): // encoding/json notices a value that holds itself
		return nil
	}
	within = append(slices.Clip(within), t)
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		return structAppender(t, within)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !encodesItself(t.Elem()):
		return unlessNil(appendBytes)
	case kind != reflect.Pointer && kind != reflect.Slice && kind != reflect.Array:
		return scalars[kind].append
	}
	element := appenderOf(t.Elem(), within)
	if element == nil {
		return nil
	} else if t.Kind() == reflect.Pointer {
		return behindPointer(element)
	}
	size := t.Elem().Size()
	if t.Kind() == reflect.Array {
		n := t.Len()
		return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
			return e.appendArray(buf, element, p, n, size)
		}
	}
	return unlessNil(func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		s := mem.As[mem.Slice](p)
		return e.appendArray(buf, element, s.First, s.Len, size)
	})
}

// encodesItself reports whether some version of encoding/json has a way of its own for t.
func encodesItself(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	_, streams := p.MethodByName("MarshalJSONTo")
	return streams || t == reflect.TypeFor[json.Number]() || p.Implements(reflect.TypeFor[json.Marshaler]()) ||
		p.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextAppender]())
}

// A scalar is how one kind of value is encoded, and how to tell that one is zero.
type scalar struct {
	append appender
	isZero func(mem.Pointer) bool
}

var scalars = map[reflect.Kind]scalar{
	reflect.String: {appendText, mem.IsZero[string]}, reflect.Bool: {appendBool, mem.IsZero[bool]},
	reflect.Float32: {appendFloat32, mem.IsZero[float32]}, reflect.Float64: {appendFloat64, mem.IsZero[float64]},
	reflect.Int: signed[int](), reflect.Int8: signed[int8](), reflect.Int16: signed[int16](),
	reflect.Int32: signed[int32](), reflect.Int64: signed[int64](),
	reflect.Uint: unsigned[uint](), reflect.Uint8: unsigned[uint8](), reflect.Uint16: unsigned[uint16](),
	reflect.Uint32: unsigned[uint32](), reflect.Uint64: unsigned[uint64](), reflect.Uintptr: unsigned[uintptr](),
}

//go:noinline
func signed[N int | int8 | int16 | int32 | int64]() scalar {
	return scalar{func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return textfmt.AppendInt(buf, int64(*mem.As[N](p))), nil
	}, mem.IsZero[N]}
}

//go:noinline
func unsigned[N uint | uint8 | uint16 | uint32 | uint64 | uintptr]() scalar {
	return scalar{func(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return textfmt.AppendUint(buf, uint64(*mem.As[N](p))), nil
	}, mem.IsZero[N]}
}

func appendFloat32(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	f := *mem.As[float32](p)
	if abs := max(f, -f); abs == 0 || 1e-6 <= abs && abs < 1e21 {
		return textfmt.AppendFloat(buf, float64(f), 32), nil
	}
	return appendWithExponent(buf, float64(f), 32)
}

func appendFloat64(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	f := *mem.As[float64](p)
	if abs := math.Abs(f); 1e-6 <= abs && abs < 1e21 || abs == 0 {
		return textfmt.AppendFloat(buf, f, 64), nil
	}
	return appendWithExponent(buf, f, 64)
}

func appendWithExponent(buf []byte, f float64, size int) ([]byte, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errNotCovered
	}
	buf = strconv.AppendFloat(buf, f, 'e', -1, size)
	if last := len(buf) - 1; string(buf[last-2:last]) == "-0" { // strconv pads an exponent to two digits
		buf = append(buf[:last-1], buf[last])
	}
	return buf, nil
}

func appendBool(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	return textfmt.AppendBool(buf, *mem.As[bool](p)), nil
}

func appendText(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	return AppendString(buf, *mem.As[string](p)), nil
}

func appendBytes(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	return append(base64.StdEncoding.AppendEncode(append(buf, '"'), *mem.As[[]byte](p)), '"'), nil
}

func appendTime(_ *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
	buf, err := textfmt.AppendTime(append(buf, '"'), mem.As[time.Time](p))
	if err != nil {
		return nil, errNotCovered
	}
	return append(buf, '"'), nil
}

func (e *Encoder) appendArray(buf []byte, element appender, first mem.Pointer, n int, size uintptr) (_ []byte, err error) {
	buf = append(buf, '[')
	for i := range uintptr(n) {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf, err = element(e, buf, first.Add(i*size)); err != nil {
			return nil, err
		}
	}
	return append(buf, ']'), nil
}

// isNil reports whether the pointer or slice at p is nil.
func isNil(p mem.Pointer) bool { return mem.As[mem.Pointer](p).IsNil() }

func unlessNil(a appender) appender {
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		if isNil(p) {
			return append(buf, "null"...), nil
		}
		return a(e, buf, p)
	}
}

func behindPointer(target appender) appender {
	return unlessNil(func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return target(e, buf, *mem.As[mem.Pointer](p))
	})
}

// quotedAppenderOf is appenderOf for a field with the tag option string.
func quotedAppenderOf(t reflect.Type) appender {
	target := indirect(t)
	bare := scalars[target.Kind()].append
	if bare == nil || encodesItself(target) {
		return nil
	}
	quoted := func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		once, err := bare(e, buf, p)
		if err != nil {
			return nil, err
		}
		// The string is built after the text that it holds, and then moved over that.
		twice := AppendString(once, mem.String(once[len(buf):]))
		return append(twice[:len(buf)], twice[len(once):]...), nil
	}
	if target != t {
		return behindPointer(quoted)
	}
	return quoted
}

// indirect returns what t points to, or t if it is not a pointer or has a name.
func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}
