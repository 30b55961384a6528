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

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/memo"
	"github.com/transduce/transduce/internal/value/textfmt"
)

// An Encoder is the plan, made once, for turning a struct type into cells.
type Encoder struct {
	Fields    []Field
	formats   []formatter // for each of them
	delimiter *Delimiter
}

// A formatter appends the value at p as a cell, in quotes if it needs them.
type formatter func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error)

// NewEncoder returns the encoder for t, or says what is wrong with t.
func NewEncoder(t reflect.Type, d *Delimiter) (*Encoder, error) {
	fields, err := fieldsOf(t)
	e := &Encoder{Fields: slices.DeleteFunc(fields, func(f Field) bool { return f.IsPlace }), delimiter: d}
	for _, f := range e.Fields {
		format := formatterOf(f.typ, 0)
		if format == nil {
			return nil, unsupported(f, "MarshalText")
		}
		if plain, ok := plainFormats[f.typ.Kind()]; f.omitEmpty && ok && marshalerOf(f.typ) == nil {
			format = unless(plain.isZero, format)
		}
		e.formats = append(e.formats, format)
	}
	return e, err
}

// Append appends some fields of the struct at p, with delimiters between them. The field -1 is an empty cell.
func (e *Encoder) Append(buf []byte, p mem.Pointer, fields []int) (_ []byte, err error) {
	for n, i := range fields {
		if n > 0 {
			buf = e.delimiter.Append(buf)
		}
		if i < 0 {
			continue
		}
		f := &e.Fields[i]
		var at mem.Pointer
		if f.hops == nil {
			at = p.Add(f.offset)
		} else if at = f.address(p, false); at.IsNil() {
			continue
		}
		if buf, err = e.formats[i](buf, at, e.delimiter); err != nil {
			return nil, InColumn(f.Column, false, err)
		}
	}
	return buf, nil
}

// unless returns format, except that the cell is empty for a value that isEmpty. It is nil if format is.
//
//go:noinline
func unless(isEmpty func(mem.Pointer) bool, format formatter) formatter {
	if format == nil {
		return nil
	}
	return func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
		if isEmpty(p) {
			return buf, nil
		}
		return format(buf, p, d)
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

//go:noinline
func toMethod[I any, S string | []byte](t reflect.Type, call func(I) (S, error)) formatter {
	sample, ok := reflect.Zero(reflect.PointerTo(t)).Interface().(I)
	if !ok {
		return nil
	}
	return func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
		text, err := call(mem.Holding(sample, p))
		return d.quoteFrom(append(buf, text...), len(buf)), err
	}
}

// formatterOf returns the formatter for t, behind so many pointers, or nil if it
// has none.
func formatterOf(t reflect.Type, pointers int) formatter {
	if t == reflect.TypeFor[time.Time]() {
		return formatTime
	}
	if format := marshalerOf(t); format != nil {
		return format
	}
	switch kind := t.Kind(); {
	case isNull(t):
		valid := t.Field(1).Offset
		return unless(func(p mem.Pointer) bool { return !*mem.As[bool](p.Add(valid)) }, formatterOf(t.Field(0).Type, pointers))
	case kind == reflect.Pointer && pointers < maxPointers:
		target := formatterOf(t.Elem(), pointers+1)
		if target == nil {
			return nil
		}
		return unless(mem.IsZero[mem.Pointer], func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
			return target(buf, *mem.As[mem.Pointer](p), d)
		})
	case kind == reflect.Interface:
		return func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
			return formatHeld(buf, p.Value(t).Elem(), d)
		}
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
			return d.quoteFrom(base64.StdEncoding.AppendEncode(buf, *mem.As[[]byte](p)), len(buf)), nil
		}
	}
	return plainFormats[t.Kind()].format
}

var heldFormats memo.Map[reflect.Type, formatter]

// formatHeld appends what an interface holds.
func formatHeld(buf []byte, v reflect.Value, d *Delimiter) ([]byte, error) {
	if !v.IsValid() {
		return buf, nil
	}
	format, _ := heldFormats.Get(v.Type(), func() (formatter, error) { return formatterOf(v.Type(), 0), nil })
	if format == nil {
		return buf, fmt.Errorf("it holds the unsupported type %v; give that a method MarshalText", v.Type())
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return format(buf, mem.Of(copied), d)
}

// A plainFormat is how one kind of value is written, and how to tell that one is zero.
type plainFormat struct {
	format formatter
	isZero func(mem.Pointer) bool
}

var plainFormats = map[reflect.Kind]plainFormat{
	reflect.String: {formatString, mem.IsZero[string]}, reflect.Bool: {formatBool, mem.IsZero[bool]},
	reflect.Float32: floatFormat[float32](32), reflect.Float64: floatFormat[float64](64),
	reflect.Int: intFormat[int](), reflect.Int8: intFormat[int8](), reflect.Int16: intFormat[int16](),
	reflect.Int32: intFormat[int32](), reflect.Int64: intFormat[int64](),
	reflect.Uint: intFormat[uint](), reflect.Uint8: intFormat[uint8](), reflect.Uint16: intFormat[uint16](),
	reflect.Uint32: intFormat[uint32](), reflect.Uint64: intFormat[uint64](),
}

func formatString(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
	return d.AppendCell(buf, *mem.As[string](p)), nil
}

func formatBool(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
	return d.quoteNumberFrom(textfmt.AppendBool(buf, *mem.As[bool](p)), len(buf)), nil
}

//go:noinline
func intFormat[N integer]() plainFormat {
	return plainFormat{func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
		n := *mem.As[N](p)
		if n < 0 {
			return d.quoteNumberFrom(textfmt.AppendInt(buf, int64(n)), len(buf)), nil
		}
		return d.quoteNumberFrom(textfmt.AppendUint(buf, uint64(n)), len(buf)), nil
	}, mem.IsZero[N]}
}

//go:noinline
func floatFormat[F float32 | float64](size int) plainFormat {
	return plainFormat{func(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
		f := float64(*mem.As[F](p))
		// As in encoding/json, only the tiny and the huge get an exponent.
		if abs := math.Abs(f); abs != 0 && (float32(abs) < 1e-6 || abs >= 1e21) {
			return d.quoteNumberFrom(strconv.AppendFloat(buf, f, 'G', -1, size), len(buf)), nil
		}
		return d.quoteNumberFrom(textfmt.AppendFloat(buf, f, size), len(buf)), nil
	}, mem.IsZero[F]}
}

func formatTime(buf []byte, p mem.Pointer, d *Delimiter) ([]byte, error) {
	t := mem.As[time.Time](p)
	if t.Location() != time.UTC {
		if _, offset := t.Zone(); offset%60 != 0 {
			t = new(t.UTC()) // RFC 3339 has no seconds in an offset, as zones of the past do
		}
	}
	more, err := textfmt.AppendTime(buf, t)
	if err != nil {
		return nil, err
	}
	return d.quoteNumberFrom(more, len(buf)), nil
}
