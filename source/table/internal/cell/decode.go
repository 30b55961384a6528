package cell

import (
	"encoding"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Decoder is the plan, made once, for filling a struct type from cells.
type Decoder struct {
	Fields []Field
	plans  []decodePlan // for each of them
}

type decodePlan struct {
	parse    parser
	nullable bool // an empty cell leaves it zero
	isText   bool
	column   columnFunc // nil unless a whole column of it can be parsed in place
}

// A parser sets the zero value at p from text, which it may keep.
type parser func(p mem.Pointer, text string, s *Spelling) error

// NewDecoder returns the decoder for t, or says what is wrong with t.
func NewDecoder(t reflect.Type) (*Decoder, error) {
	fields, err := fieldsOf(t)
	if err != nil {
		return nil, err
	}
	d := &Decoder{fields, make([]decodePlan, len(fields))}
	for i, f := range fields {
		plan := &d.plans[i]
		switch plan.parse = parserOf(f.typ, 0); {
		case f.isFile && f.typ.Kind() != reflect.String:
			return nil, fmt.Errorf("the field %s has the tag option file, so it must be a string", f.name)
		case f.IsPlace && !f.isFile && f.typ.Kind() != reflect.Int && f.typ.Kind() != reflect.Int64:
			return nil, fmt.Errorf("the field %s has the tag option line, so it must be an int or an int64", f.name)
		case plan.parse == nil:
			return nil, unsupported(f, "UnmarshalText")
		}
		plan.isText = isText(f.typ)
		plan.nullable = f.omitEmpty || f.typ.Kind() == reflect.Pointer || isNull(f.typ)
		if len(f.hops) == 0 && !f.IsPlace {
			plan.column = columnFuncOf(f.typ)
		}
	}
	return d, nil
}

func unsupported(f Field, method string) error {
	return fmt.Errorf(`the field %s has the unsupported type %v; use a string, a number, a bool, a time.Time, a []byte, `+
		`a type with %s, or a pointer to one of those, or leave it out with the tag csv:"-"`, f.name, f.typ, method)
}

// Set fills field i of the struct at p from a cell, which it may keep.
func (d *Decoder) Set(p mem.Pointer, i int, text string, s *Spelling) error {
	f, plan := &d.Fields[i], &d.plans[i]
	if text == "" && plan.nullable {
		if !f.omitEmpty {
			f.address(p, true)
		}
		return nil
	}
	at := f.address(p, true)
	err := plan.parse(at, text, s)
	if err != nil && text != "" && (strings.TrimSpace(text) == "" || plan.nullable && IsNullWord(text)) { // which no text field fails on
		at.Value(f.typ).SetZero()
		return d.Set(p, i, "", s)
	}
	return err
}

// IsText reports whether field i keeps its cell as text or as bytes, where the others
// read a number, a time or the like from it.
func (d *Decoder) IsText(i int) bool { return d.plans[i].isText }

func isText(t reflect.Type) bool {
	if isNull(t) {
		return isText(t.Field(0).Type)
	} else if t.Kind() == reflect.Pointer {
		return isText(t.Elem())
	}
	return (t.Kind() == reflect.String || t.Kind() == reflect.Interface || t.Kind() == reflect.Slice) && unmarshalerOf(t) == nil
}

// SetPlace fills field i of the struct at p, which IsPlace.
func (d *Decoder) SetPlace(p mem.Pointer, i int, file string, line int) {
	f := &d.Fields[i]
	if at := f.address(p, true); f.isFile {
		*mem.As[string](at) = file
	} else if f.typ.Kind() == reflect.Int {
		*mem.As[int](at) = line
	} else {
		*mem.As[int64](at) = int64(line)
	}
}

// The methods of csvutil and of gocsv, which have the same name.
type (
	bytesUnmarshaler  interface{ UnmarshalCSV([]byte) error }
	stringUnmarshaler interface{ UnmarshalCSV(string) error }
)

// unmarshalerOf returns the parser that calls a method of t, or nil if it has none.
func unmarshalerOf(t reflect.Type) parser {
	for _, parse := range []parser{
		byMethod(t, func(u bytesUnmarshaler, text string) error { return u.UnmarshalCSV([]byte(text)) }),
		byMethod(t, stringUnmarshaler.UnmarshalCSV),
		byMethod(t, unmarshalText),
	} {
		if parse != nil {
			return parse
		}
	}
	return nil
}

func unmarshalText(u encoding.TextUnmarshaler, text string) error {
	if n, ok := u.(*big.Int); ok { // whose own method would read 010 as octal
		if _, ok := n.SetString(text, 10); ok {
			return nil
		}
	}
	return u.UnmarshalText([]byte(text))
}

//go:noinline
func byMethod[I any](t reflect.Type, call func(I, string) error) parser {
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) {
		return nil
	}
	return func(p mem.Pointer, text string, _ *Spelling) error {
		return call(p.Value(t).Addr().Interface().(I), text)
	}
}

// maxPointers ends the search through a type such as P in "type P *P".
const maxPointers = 8

// parserOf returns the parser for t, behind so many pointers, or nil if it has none.
func parserOf(t reflect.Type, pointers int) parser {
	if t == reflect.TypeFor[time.Time]() {
		return storing((*Spelling).Time)
	}
	if parse := unmarshalerOf(t); parse != nil {
		return sharingZones(t, withNumbers(t, parse))
	}
	switch kind := t.Kind(); {
	case isNull(t):
		value, valid := parserOf(t.Field(0).Type, pointers), t.Field(1).Offset
		if value == nil {
			return nil
		}
		return func(p mem.Pointer, text string, s *Spelling) error {
			*mem.As[bool](p.Add(valid)) = true
			return value(p, text, s)
		}
	case kind == reflect.Pointer && pointers < maxPointers:
		elem := t.Elem()
		target := parserOf(elem, pointers+1)
		if target == nil {
			return nil
		}
		return func(p mem.Pointer, text string, s *Spelling) error {
			fresh := mem.New(elem)
			*mem.As[mem.Pointer](p) = fresh
			return target(fresh, text, s)
		}
	case kind == reflect.Interface && t.NumMethod() == 0:
		return storing(func(_ *Spelling, text string) (any, error) { return text, nil })
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return storing(func(_ *Spelling, text string) ([]byte, error) { return base64.StdEncoding.DecodeString(text) })
	}
	return plainParsers[t.Kind()]
}

var plainParsers = map[reflect.Kind]parser{
	reflect.String: storing(func(_ *Spelling, text string) (string, error) { return text, nil }),
	reflect.Bool:   storing((*Spelling).Bool),
	reflect.Int:    storing(signed[int]), reflect.Uint: storing(unsigned[uint]),
	reflect.Int8: storing(signed[int8]), reflect.Uint8: storing(unsigned[uint8]),
	reflect.Int16: storing(signed[int16]), reflect.Uint16: storing(unsigned[uint16]),
	reflect.Int32: storing(signed[int32]), reflect.Uint32: storing(unsigned[uint32]),
	reflect.Int64: storing((*Spelling).Int), reflect.Uint64: storing(unsigned[uint64]),
	reflect.Float64: storing((*Spelling).Float),
	reflect.Float32: storing(func(s *Spelling, text string) (float32, error) {
		f, err := s.float(text, 32)
		return float32(f), err
	}),
}

//go:noinline
func storing[V any](parse func(*Spelling, string) (V, error)) parser {
	return func(p mem.Pointer, text string, s *Spelling) (err error) {
		*mem.As[V](p), err = parse(s, text)
		return err
	}
}

func signed[N int | int8 | int16 | int32](s *Spelling, text string) (N, error) {
	n, err := s.Int(text)
	if err == nil && int64(N(n)) != n {
		err = outOfRange(text, N(0))
	}
	return N(n), err
}

func unsigned[N uint | uint8 | uint16 | uint32 | uint64](s *Spelling, text string) (N, error) {
	digits, err := s.whole(text)
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(digits, "+"), 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		if _, err := s.Int(text); err != nil {
			return 0, err
		}
	}
	if err != nil || uint64(N(n)) != n {
		return 0, outOfRange(text, N(0))
	}
	return N(n), nil
}

//go:noinline
func outOfRange(text string, sample any) error {
	return fmt.Errorf("%.80q is not a value of type %T: %w; give the field a type that holds it", text, sample, strconv.ErrRange)
}
