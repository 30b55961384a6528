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

	"github.com/transduce/transduce/source"
)

// Structs is [Rows] with each row decoded into the struct type T, by
// github.com/jszwec/csvutil. A field takes the column in its `csv:"name"` tag,
// or else the one with its own name, and `csv:"-"` takes none. Those columns are
// required, as by [Require], and others are ignored.
//
// Numbers and times are read as [Row.Int], [Row.Float] and [Row.Time] read them.
// An empty one is an error, unless the field is a pointer or has the tag option
// omitempty. A []byte is base64, and a type with an UnmarshalText method decodes
// itself.
//
// Structs panics if T is not a struct with a field to fill, if two fields have
// the same tag, or if one with a tag is not exported.
func Structs[T any](in source.Input, opts ...Option) source.Source[T] {
	names := fieldNames[T]("table.Structs")
	c := newConfig("table.Structs", in, opts)
	c.layout.Required = slices.Concat(names, c.layout.Required)
	return newSource(c, func(r *reader) source.Cursor[T] {
		return &structReader[T]{rowCursor: rowCursor{reader: r}, names: names}
	})
}

// structReader hands csvutil the fields that T has, in the order of names.
type structReader[T any] struct {
	rowCursor
	names   []string
	places  []int // of names among the columns
	current Row
	fields  []string
	decoder *csvutil.Decoder
	value   T     // here so that decoding into it does not allocate
	fault   error // of the row; respell has no way to return one
	faulty  int   // the field that has it
}

func (s *structReader[T]) Next() (v T, ok bool, err error) {
	for {
		if s.current, ok, err = s.rowCursor.Next(); !ok {
			return v, false, err
		}
		if s.decoder == nil {
			if err := s.start(); err != nil {
				return v, false, err
			}
		}
		for i, place := range s.places {
			s.fields[i] = s.current.At(place)
		}
		if err := s.decode(); err != nil { // the fault is in T, so skipping rows cannot help
			return v, false, s.config.inFile(fmt.Errorf("table.Structs: %w; a field must be a string, a number, a bool, "+
				"a time.Time, a type with UnmarshalText, or a pointer to one of those", err))
		}
		if s.fault == nil {
			return s.value, true, nil
		}
		if err := cmp.Or(s.reject(s.failLast(s.fault)), s.ctx.Err()); err != nil {
			return v, false, err
		}
	}
}

// decode sets value, or else fault, from the fields.
func (s *structReader[T]) decode() error {
	var zero T
	s.value, s.fault = zero, nil
	err := s.decoder.Decode(&s.value)
	if bad, ok := errors.AsType[*csvutil.DecodeError](err); ok {
		s.refuse(bad.Field, s.reword(bad))
	} else if err != nil {
		return err
	}
	if s.fault != nil && s.fields[s.faulty] != "" && strings.TrimSpace(s.fields[s.faulty]) == "" {
		s.fields[s.faulty] = "" // spaces are an empty value, unless the field is text
		return s.decode()
	}
	return nil
}

// refuse keeps the first fault of a row.
func (s *structReader[T]) refuse(column string, err error) {
	if s.fault == nil {
		s.fault, s.faulty = inColumn(column, err), slices.Index(s.names, column)
	}
}

// reword returns the cause of bad, quoting the field as the file spells it and
// not as respell left it.
func (s *structReader[T]) reword(bad *csvutil.DecodeError) error {
	if mismatch, ok := errors.AsType[*csvutil.UnmarshalTypeError](bad.Err); ok {
		return fmt.Errorf("%.80q is not a value of type %s; read it with a type that has UnmarshalText, or skip the row with the option OnError", s.current.Get(bad.Field), mismatch.Type)
	}
	return bad.Err
}

func (s *structReader[T]) start() (err error) {
	for _, name := range s.names {
		s.places = append(s.places, s.header.layout.Names.Index(name))
	}
	s.fields = make([]string, len(s.names))
	if s.decoder, err = csvutil.NewDecoder(s, s.names...); err != nil {
		return err
	}
	s.decoder.Map = s.respell
	s.decoder.WithUnmarshalers(csvutil.UnmarshalFunc(func(field []byte, t *time.Time) (err error) {
		*t, err = s.config.spelling.Time(string(field))
		return err
	}))
	return nil
}

// Read is how csvutil gets the row last read.
func (s *structReader[T]) Read() ([]string, error) { return s.fields, nil }

// respell rewrites a field as csvutil expects it for the type of zero.
func (s *structReader[T]) respell(field, column string, zero any) string {
	switch zero.(type) {
	case string, time.Time:
		return field
	}
	var err error
	switch t := reflect.TypeOf(zero); {
	case implements[csvutil.Unmarshaler, encoding.TextUnmarshaler](t):
	case t.Kind() == reflect.Bool:
		field = strings.TrimSpace(field)
	case isFloat(t):
		field, err = s.config.spelling.Number(field)
	case reflect.Int <= t.Kind() && t.Kind() <= reflect.Uint64:
		field, err = s.config.spelling.Whole(field)
	}
	if err != nil {
		s.refuse(column, err)
	}
	return field
}
