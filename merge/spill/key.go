package spill

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// Descending is a key that sorts in the reverse order of Key. Make one with [Desc].
type Descending[K any] struct {
	_   reversed
	Key K
}

// reversed marks a Descending, also under another name.
type reversed struct{}

// Desc returns k as a key that sorts from the greatest to the least. Ties stay in input order.
func Desc[K any](k K) Descending[K] { return Descending[K]{Key: k} }

// An appender appends the bytes of the key at p. Keys compare as their bytes do, and those of one
// never begin with those of another, so that fields can simply follow each other.
type appender func(buf []byte, p mem.Pointer) []byte

// keyAppender returns the appender for t, which is found at path.
func keyAppender(t reflect.Type, path string) (appender, error) {
	switch {
	case keys.IsTime(t):
		return appendTime, nil
	case keys.IsOptional(t):
		inner, err := keyAppender(t.Elem(), path)
		return optional(inner), err
	case keys.TextsOf(t) != nil:
		return ofTexts(keys.TextsOf(t)), nil
	case t.Kind() == reflect.Struct && t.NumField() > 0 && t.Field(0).Type == reflect.TypeFor[reversed]():
		inner, err := keyAppender(t.Field(1).Type, path) // which is at offset 0
		return inverted(inner), err
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		return appendParts(t, path)
	case scalarAppenders[t.Kind()] != nil:
		return scalarAppenders[t.Kind()], nil
	}
	return nil, fmt.Errorf("%s is of type %v, which has no order; make it a string, a number, a bool or a time.Time, "+
		"a pointer to one, a table.Row, or a spill.Desc or a struct of those", path, t)
}

func appendParts(t reflect.Type, path string) (appender, error) {
	type part struct {
		name   string
		typ    reflect.Type
		offset uintptr
		append appender
	}
	var parts []part
	if t.Kind() == reflect.Array {
		for i := range uintptr(t.Len()) {
			parts = append(parts, part{name: "an element", typ: t.Elem(), offset: i * t.Elem().Size()})
		}
	} else {
		for f := range t.Fields() {
			if f.Name != "_" { // which == ignores
				parts = append(parts, part{name: "the field " + f.Name, typ: f.Type, offset: f.Offset})
			}
		}
	}
	for i, p := range parts {
		var err error
		if parts[i].append, err = keyAppender(p.typ, p.name+" of "+path); err != nil {
			return nil, err
		}
	}
	return func(buf []byte, p mem.Pointer) []byte {
		for i := range parts {
			if parts[i].typ.Size() > 0 {
				buf = parts[i].append(buf, p.Add(parts[i].offset))
			}
		}
		return buf
	}, nil
}

// optional returns the appender for a pointer, with nil first.
func optional(inner appender) appender {
	return func(buf []byte, p mem.Pointer) []byte {
		if to := *mem.As[mem.Pointer](p); !to.IsNil() {
			return inner(append(buf, 1), to)
		}
		return append(buf, 0)
	}
}

func ofTexts(texts *keys.Texts) appender {
	return func(buf []byte, p mem.Pointer) []byte {
		for i := range texts.Len(p) {
			text := texts.At(p, i)
			buf = appendString(append(buf, 1), mem.To(&text))
		}
		return append(buf, 0)
	}
}

// markingNulls returns inner with a mark after each key that is or holds NULL.
func markingNulls(inner appender, kind *keys.Kind, mark byte) appender {
	return func(buf []byte, p mem.Pointer) []byte {
		if buf = inner(buf, p); kind.IsNull(p) {
			return append(buf, mark)
		}
		return buf
	}
}

func inverted(inner appender) appender {
	return func(buf []byte, p mem.Pointer) []byte {
		start := len(buf)
		buf = inner(buf, p)
		for i := start; i < len(buf); i++ {
			buf[i] = ^buf[i]
		}
		return buf
	}
}

var scalarAppenders = map[reflect.Kind]appender{
	reflect.String: appendString, reflect.Float32: appendFloat[float32], reflect.Float64: appendFloat[float64],
	reflect.Int: appendSigned[int], reflect.Int8: appendSigned[int8], reflect.Int16: appendSigned[int16],
	reflect.Int32: appendSigned[int32], reflect.Int64: appendSigned[int64],
	reflect.Bool: appendByte, reflect.Uint8: appendByte, reflect.Uint: appendUnsigned[uint], reflect.Uint16: appendUnsigned[uint16],
	reflect.Uint32: appendUnsigned[uint32], reflect.Uint64: appendUnsigned[uint64], reflect.Uintptr: appendUnsigned[uintptr],
}

const signBit = 1 << 63

func appendByte(buf []byte, p mem.Pointer) []byte { return append(buf, *mem.As[byte](p)) }

func appendUnsigned[N uint | uint16 | uint32 | uint64 | uintptr](buf []byte, p mem.Pointer) []byte {
	return binary.BigEndian.AppendUint64(buf, uint64(*mem.As[N](p)))
}

func appendSigned[N int | int8 | int16 | int32 | int64](buf []byte, p mem.Pointer) []byte {
	return binary.BigEndian.AppendUint64(buf, uint64(*mem.As[N](p))^signBit)
}

func appendFloat[F float32 | float64](buf []byte, p mem.Pointer) []byte {
	var bits uint64 // the least, for NaN
	if f := float64(*mem.As[F](p)); f >= 0 {
		bits = math.Float64bits(f) | signBit // which is the same for both zeros
	} else if f < 0 {
		bits = ^math.Float64bits(f)
	}
	return binary.BigEndian.AppendUint64(buf, bits)
}

func appendTime(buf []byte, p mem.Pointer) []byte {
	t := mem.As[time.Time](p)
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(buf, uint64(t.Unix())^signBit), uint32(t.Nanosecond()))
}

// appendString ends a string with a 0, and so writes the bytes 0 and 1 as 1 1 and 1 2.
func appendString(buf []byte, p mem.Pointer) []byte {
	s, from := *mem.As[string](p), 0
	for i := range len(s) {
		if s[i] <= 1 {
			buf, from = append(append(buf, s[from:i]...), 1, s[i]+1), i+1
		}
	}
	return append(append(buf, s[from:]...), 0)
}
