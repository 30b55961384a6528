package xfbeam

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/coder"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx/schema"
)

// Beam's coders leave out or change some of what they are given, and report nothing. This file follows the way in
// which beam.NewCoder chooses them, to refuse such types and values.

// A coding is how Beam encodes a value.
type coding int

const (
	asElement coding = iota // of a PCollection, or of a slice that is one; only this can use beam.RegisterCoder
	asRow                   // a struct and all that is in it; only this can use beam.RegisterSchemaProvider
	asJSON                  // any other element, such as a named array, and all that is in it
)

// A valueCheck refuses a value that Beam would change. It is nil for a type that has no such values.
type valueCheck func(reflect.Value) error

// checkType refuses t if Beam would drop a part of it. Call it while a pipeline is built: package-level vars
// are set before the init funcs that register coders.
func checkType(t reflect.Type) error {
	_, err := inspector{hasSchemaProvider, map[codedType]*valueCheck{}}.inspect(t, asElement)
	if err != nil {
		return fmt.Errorf("the type %v cannot pass through Beam whole: %w", t, err)
	}
	return nil
}

// checkerOf returns the func that refuses the values of T that Beam would change. T must have passed checkType, so
// whatever seems to be dropped has a provider. That spares asking Beam's registry, which is not safe on a busy worker.
func checkerOf[T any]() func(T) error {
	check, _ := inspector{func(reflect.Type) bool { return true }, map[codedType]*valueCheck{}}.inspect(reflect.TypeFor[T](), asElement)
	if check == nil {
		return func(T) error { return nil }
	}
	return func(v T) error { return check(reflect.ValueOf(&v).Elem()) }
}

func hasSchemaProvider(t reflect.Type) bool {
	row, err := schema.FromType(reflect.StructOf([]reflect.StructField{{Name: "Value", Type: t}}))
	return err == nil && row.GetFields()[0].GetType().GetLogicalType() != nil
}

type codedType struct {
	reflect.Type
	coding
}

type inspector struct {
	hasProvider func(reflect.Type) bool
	seen        map[codedType]*valueCheck
}

// inspect returns the check for the values of t, or says what Beam would drop of each.
func (in inspector) inspect(t reflect.Type, how coding) (valueCheck, error) {
	if how == asElement && t.Kind() != reflect.Slice {
		if coder.LookupCustomCoder(t) != nil { // as a protocol buffer has
			return nil, nil
		} else if how = asJSON; beam.EnableSchemas && pointee(t).Kind() == reflect.Struct {
			how = asRow
		}
	}
	key := codedType{t, how}
	if known := in.seen[key]; known != nil {
		return *known, nil
	}
	var check valueCheck
	in.seen[key] = new(valueCheck(func(v reflect.Value) error { return check.call(v) })) // for a type that holds itself
	check, err := in.inspectParts(t, how)
	if err != nil {
		if delete(in.seen, key); how != asRow || !in.hasProvider(t) {
			return nil, err
		}
		check = nil
	}
	in.seen[key] = &check
	return check, nil
}

func (in inspector) inspectParts(t reflect.Type, how coding) (valueCheck, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return checkTime, nil
	case how == asJSON && marshals(t) && t != reflect.TypeFor[*time.Time]():
		if s := pointee(t); s.Kind() == reflect.Struct && s.NumField() > 1 &&
			slices.ContainsFunc(slices.Collect(s.Fields()), func(f reflect.StructField) bool { return f.Anonymous && marshals(f.Type) }) {
			return nil, fmt.Errorf("it is sent as JSON, in which the methods that %v embeds leave out its other fields; %s", s, putInStruct)
		}
		return nil, nil
	case how == asJSON && kind == reflect.Interface:
		return nil, fmt.Errorf("it is sent as JSON, which loses the type of what is in an %v; use a concrete type, or beam.RegisterCoder", t)
	case kind == reflect.String:
		return checkString, nil
	case kind == reflect.Struct:
		return in.inspectFields(t, how)
	case kind == reflect.Map:
		key, err := in.inspect(t.Key(), how)
		if err != nil {
			return nil, err
		}
		elem, err := in.inspect(t.Elem(), how)
		return checkEntries(key, elem), err
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array:
		elem, err := in.inspect(t.Elem(), how)
		return checkElements(elem), err
	}
	return nil, nil
}

const putInStruct = "make it a field of a struct, or use beam.RegisterCoder"

func (in inspector) inspectFields(t reflect.Type, how coding) (valueCheck, error) {
	checks := make([]valueCheck, t.NumField())
	for i := range checks {
		f := t.Field(i)
		var err error
		switch {
		case f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct: // whose exported fields are carried
			if how == asJSON && f.Tag.Get("json") == "-" {
				return nil, fmt.Errorf("it is sent as JSON, which leaves out the field %s of %v; %s", f.Name, t, putInStruct)
			} else if checks[i], err = in.inspect(f.Type, how); err != nil {
				return nil, err
			}
		case f.Anonymous || f.Name != "_" && f.Type.Size() > 0:
			return nil, fmt.Errorf("its coder drops the private field %s of %v; export the field, convert the value to a type "+
				"with exported fields, or give the struct a coder with beam.RegisterSchemaProvider", f.Name, t)
		}
	}
	if !slices.ContainsFunc(checks, func(check valueCheck) bool { return check != nil }) {
		return nil, nil
	}
	return func(v reflect.Value) error {
		for i, check := range checks {
			if err := check.call(v.Field(i)); err != nil {
				return fmt.Errorf("field %s: %w", t.Field(i).Name, err)
			}
		}
		return nil
	}, nil
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// marshals reports whether encoding/json leaves t to its own methods, in both directions.
func marshals(t reflect.Type) bool {
	pointer := reflect.PointerTo(pointee(t))
	return t.Implements(reflect.TypeFor[json.Marshaler]()) && pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func (check valueCheck) call(v reflect.Value) error {
	if check == nil {
		return nil
	}
	return check(v)
}

// checkElements returns the check for a pointer, a slice or an array.
func checkElements(elem valueCheck) valueCheck {
	if elem == nil {
		return nil
	}
	return func(v reflect.Value) (err error) {
		if v.Kind() != reflect.Pointer {
			for i := 0; i < v.Len() && err == nil; i++ {
				err = elem(v.Index(i))
			}
		} else if !v.IsNil() {
			err = elem(v.Elem())
		}
		return err
	}
}

func checkEntries(key, elem valueCheck) valueCheck {
	if key == nil && elem == nil {
		return nil
	}
	return func(v reflect.Value) (err error) {
		for entry := v.MapRange(); err == nil && entry.Next(); {
			if err = key.call(entry.Key()); err == nil {
				err = elem.call(entry.Value())
			}
		}
		return err
	}
}

func checkString(v reflect.Value) error {
	if text := v.String(); !utf8.ValidString(text) {
		return fmt.Errorf("%.80q is not UTF-8, as a string in Beam must be; name the file's Encoding on its source.Input, or hold the text as []byte", text)
	}
	return nil
}

// checkTime refuses an offset that has seconds, as those of most zones had before standard time.
func checkTime(v reflect.Value) error {
	t, _ := reflect.TypeAssert[time.Time](v)
	if _, offset := t.Zone(); offset%60 != 0 {
		return fmt.Errorf("the offset of %s has seconds, which Beam would drop, and so move that time; convert it to UTC", t.Format("2006-01-02T15:04:05Z07:00:00"))
	}
	return nil
}
