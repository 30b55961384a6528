package cell

import (
	"encoding"
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/mem"
)

// An Encoder is the plan, made once, for turning a struct type into cells.
type Encoder struct {
	Fields  []Field
	formats []formatter // for each of them
}

// A formatter appends the text of v, which has an address.
type formatter func(buf []byte, v reflect.Value) ([]byte, error)

// NewEncoder returns the encoder for t, or says what is wrong with t.
func NewEncoder(t reflect.Type) (*Encoder, error) {
	fields, err := fieldsOf(t)
	e := &Encoder{Fields: slices.DeleteFunc(fields, func(f Field) bool { return f.IsPlace })}
	for _, f := range e.Fields {
		format := formatterOf(f.typ, 0)
		if format == nil {
			return nil, unsupported(f, "MarshalText")
		}
		if _, plain := plainParsers[f.typ.Kind()]; f.omitEmpty && plain && marshalerOf(f.typ) == nil {
			format = unlessZero(format)
		}
		e.formats = append(e.formats, format)
	}
	return e, err
}

// Append appends the text of field i of the struct at p.
func (e *Encoder) Append(buf []byte, p mem.Pointer, i int) ([]byte, error) {
	f := &e.Fields[i]
	at := f.address(p, false)
	if at.IsNil() {
		return buf, nil
	}
	return e.formats[i](buf, at.Value(f.typ))
}

func unlessZero(format formatter) formatter {
	return func(buf []byte, v reflect.Value) ([]byte, error) {
		if v.IsZero() {
			return buf, nil
		}
		return format(buf, v)
	}
}

// The methods of csvutil and of gocsv, which have the same name.
type (
	bytesMarshaler  interface{ MarshalCSV() ([]byte, error) }
	stringMarshaler interface{ MarshalCSV() (string, error) }
)

// marshalerOf returns the formatter that calls a method of t, or nil if it has none.
func marshalerOf(t reflect.Type) formatter {
	for _, format := range []formatter{
		toMethod(t, bytesMarshaler.MarshalCSV), toMethod(t, stringMarshaler.MarshalCSV), toMethod(t, encoding.TextMarshaler.MarshalText),
	} {
		if format != nil {
			return format
		}
	}
	return nil
}

func toMethod[I any, S string | []byte](t reflect.Type, call func(I) (S, error)) formatter {
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) {
		return nil
	}
	return func(buf []byte, v reflect.Value) ([]byte, error) {
		text, err := call(v.Addr().Interface().(I))
		return append(buf, text...), err
	}
}

// formatterOf returns the formatter for t, behind so many pointers, or nil if it
// has none.
func formatterOf(t reflect.Type, pointers int) formatter {
	if t == reflect.TypeFor[time.Time]() {
		return func(buf []byte, v reflect.Value) ([]byte, error) {
			t := *v.Addr().Interface().(*time.Time)
			if _, offset := t.Zone(); offset%60 != 0 {
				t = t.UTC() // RFC 3339 has no seconds in an offset, as zones of the past do
			}
			return t.AppendText(buf)
		}
	}
	if format := marshalerOf(t); format != nil {
		return format
	}
	switch kind := t.Kind(); {
	case isNull(t):
		return unwrapping(formatterOf(t.Field(0).Type, pointers), func(v reflect.Value) (reflect.Value, bool) { return v.Field(0), v.Field(1).Bool() })
	case kind == reflect.Pointer && pointers < maxPointers:
		return unwrapping(formatterOf(t.Elem(), pointers+1), func(v reflect.Value) (reflect.Value, bool) { return v.Elem(), !v.IsNil() })
	case kind == reflect.Interface:
		return formatDynamic
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(buf []byte, v reflect.Value) ([]byte, error) {
			return base64.StdEncoding.AppendEncode(buf, v.Bytes()), nil
		}
	case plainParsers[kind] != nil:
		return formatPlain
	}
	return nil
}

// unwrapping returns the formatter for a value that may hold another, or nil if
// format is.
func unwrapping(format formatter, unwrap func(reflect.Value) (reflect.Value, bool)) formatter {
	if format == nil {
		return nil
	}
	return func(buf []byte, v reflect.Value) ([]byte, error) {
		if inner, ok := unwrap(v); ok {
			return format(buf, inner)
		}
		return buf, nil
	}
}

func formatDynamic(buf []byte, v reflect.Value) ([]byte, error) {
	if v.IsNil() {
		return buf, nil
	}
	held := reflect.New(v.Elem().Type()).Elem()
	held.Set(v.Elem())
	if format := formatterOf(held.Type(), 0); format != nil {
		return format(buf, held)
	}
	return buf, fmt.Errorf("it holds the unsupported type %v; give that a method MarshalText", held.Type())
}

func formatPlain(buf []byte, v reflect.Value) ([]byte, error) {
	switch {
	case v.CanInt():
		return strconv.AppendInt(buf, v.Int(), 10), nil
	case v.CanUint():
		return strconv.AppendUint(buf, v.Uint(), 10), nil
	case v.CanFloat():
		// As in encoding/json, only the tiny and the huge get an exponent.
		format, size := byte('f'), math.Abs(v.Float())
		if size != 0 && (float32(size) < 1e-6 || size >= 1e21) {
			format = 'G'
		}
		return strconv.AppendFloat(buf, v.Float(), format, -1, v.Type().Bits()), nil
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(buf, v.Bool()), nil
	}
	return append(buf, v.String()...), nil
}
