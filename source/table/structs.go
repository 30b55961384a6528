package table

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jszwec/csvutil"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/source"
)

// Structs is [Rows] with each row decoded into the struct type T, by
// github.com/jszwec/csvutil. A field takes the column in its `csv:"name"` tag,
// or else the one with its own name, and `csv:"-"` takes none. Those columns are
// required, as by [Require], and others are ignored.
//
// Numbers and times are read as [Row.Int], [Row.Float] and [Row.Time] read them.
// An empty one is an error, unless the field is a pointer or has the tag option
// omitempty. A type with an UnmarshalText method decodes itself.
//
// Structs panics if T is not a struct with a field to fill.
func Structs[T any](in source.Input, opts ...Option) source.Source[T] {
	names := fieldNames[T]("table.Structs")
	c := newConfig("table.Structs", in, opts)
	c.required = slices.Concat(names, c.required)
	return newSource(c, func(r *reader) source.Cursor[T] { return &structReader[T]{reader: r, names: names} })
}

// fieldNames returns the columns of the struct type T, which was passed to fn.
func fieldNames[T any](fn string) []string {
	var zero T
	names, err := csvutil.Header(&zero, "")
	arg.Check(err == nil && len(names) > 0 && reflect.TypeFor[T]().Kind() == reflect.Struct, fn,
		fmt.Sprintf("%T is not a struct with an exported field", zero))
	return names
}

// structReader hands csvutil the fields that T has, in the order of names.
type structReader[T any] struct {
	*reader
	names   []string
	places  []int // of names among the columns
	current Row
	fields  []string
	decoder *csvutil.Decoder
	value   T     // here so that decoding into it does not allocate
	fault   error // what respell found, which csvutil gives it no way to return
}

func (s *structReader[T]) Next() (v T, ok bool, err error) {
	for {
		if s.current, ok, err = s.reader.Next(); !ok {
			return v, false, err
		}
		if s.decoder == nil {
			if err := s.start(); err != nil {
				return v, false, err
			}
		}
		s.value, s.fault = v, nil
		if err = s.decoder.Decode(&s.value); err == nil && s.fault == nil {
			return s.value, true, nil
		}
		bad, ok := errors.AsType[*csvutil.DecodeError](err)
		if err != nil && !ok { // the fault is in T, so skipping rows cannot help
			return v, false, inFile(s.config, fmt.Errorf("table.Structs: %w", err))
		}
		if s.fault == nil {
			s.fault = inColumn(bad.Field, s.reword(bad))
		}
		if err := cmp.Or(s.reject(s.failLast(s.fault)), s.halt.Check()); err != nil {
			return v, false, err
		}
	}
}

// reword returns the cause of bad, quoting the field as the file spells it and
// not as respell left it.
func (s *structReader[T]) reword(bad *csvutil.DecodeError) error {
	if mismatch, ok := errors.AsType[*csvutil.UnmarshalTypeError](bad.Err); ok {
		return fmt.Errorf("%.80q is not a value of type %s", s.current.Get(bad.Field), mismatch.Type)
	}
	return bad.Err
}

func (s *structReader[T]) start() (err error) {
	for _, name := range s.names {
		s.places = append(s.places, s.cols.index(name))
	}
	s.fields = make([]string, len(s.names))
	if s.decoder, err = csvutil.NewDecoder(s, s.names...); err != nil {
		return err
	}
	s.decoder.Map = s.respell
	s.decoder.WithUnmarshalers(csvutil.UnmarshalFunc(func(field []byte, t *time.Time) (err error) {
		*t, err = s.time(string(field))
		return err
	}))
	return nil
}

// Read is how csvutil gets the row last read.
func (s *structReader[T]) Read() ([]string, error) {
	for i, place := range s.places {
		s.fields[i] = s.current.At(place)
	}
	return s.fields, nil
}

// respell rewrites a field as csvutil expects it for the type of zero.
func (s *structReader[T]) respell(field, column string, zero any) string {
	switch zero.(type) {
	case string, time.Time:
		return field
	}
	var err error
	switch t := reflect.TypeOf(zero); {
	case t.PkgPath() != "" && decodesItself(reflect.PointerTo(t)):
	case t.Kind() == reflect.Bool:
		field = strings.TrimSpace(field)
	case t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64:
		field, err = s.number(field)
	case reflect.Int <= t.Kind() && t.Kind() <= reflect.Uint64:
		field, err = s.whole(field)
	}
	if err != nil && s.fault == nil {
		s.fault = inColumn(column, err)
	}
	return field
}

func decodesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[csvutil.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
