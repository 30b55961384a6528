package parquet

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A shape describes a Go type as Parquet has it: a single value, or a group, list or map of other shapes.
type shape struct {
	kind shapeKind
	typ  reflect.Type // without any pointer or sql.Null type
	// declared differs from typ if it is a pointer to that, or a type such as sql.NullInt64.
	declared         reflect.Type
	pointer, sqlNull bool
	validOffset      uintptr // of the Valid in a sql.Null type, whose value comes first
	options

	fields    []field // of a group
	key, elem *shape  // of a map; a list has only elem
}

type shapeKind int

const (
	valueShape shapeKind = iota
	groupShape
	listShape
	mapShape
)

// A field is a field of a struct, or of one that it embeds.
type field struct {
	name   string // of its column
	offset uintptr
	*shape
}

var (
	timeType        = reflect.TypeFor[time.Time]()
	durationType    = reflect.TypeFor[time.Duration]()
	marshalerType   = reflect.TypeFor[encoding.TextMarshaler]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// fieldsOf returns the fields of T, which was passed to fn. The methods are those by which a type can be text.
func fieldsOf[T any](fn string, methods reflect.Type) []field {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		panic(fmt.Sprintf("%s: %v is not a struct", fn, t))
	}
	fields, err := walker{methods, []reflect.Type{t}}.fields(t)
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	return fields
}

// A walker finds the shapes of types.
type walker struct {
	methods reflect.Type
	outer   []reflect.Type // the types that it is inside
}

func (w walker) fields(t reflect.Type) (fields []field, err error) {
	for sf := range t.Fields() {
		tag := strings.Split(sf.Tag.Get("parquet"), ",")
		embedded := sf.Anonymous && tag[0] == ""
		toStruct := sf.Type.Kind() == reflect.Pointer && sf.Type.Elem().Kind() == reflect.Struct
		switch {
		case tag[0] == "-":
			continue
		case sf.Anonymous && toStruct && (!sf.IsExported() || embedded && w.isGroup(sf.Type.Elem())):
			return nil, fmt.Errorf(`the embedded field %s is a pointer; embed the struct itself, or leave it out with the tag parquet:"-"`, sf.Name)
		case !sf.IsExported() && (!sf.Anonymous || !w.isGroup(sf.Type)):
			if tag[0] != "" || len(tag) > 1 {
				return nil, fmt.Errorf("the field %s has a parquet tag, but is not exported", sf.Name)
			}
			continue
		}
		opts, err := parseOptions(tag[1:])
		if err != nil {
			return nil, fmt.Errorf("the field %s has %w", sf.Name, err)
		}
		s, err := w.shape(sf, sf.Type, opts)
		if err != nil {
			return nil, err
		} else if err := w.checkOptions(s); err != nil {
			return nil, fmt.Errorf("the field %s %w", sf.Name, err)
		}
		if !embedded || s.kind != groupShape {
			fields = append(fields, field{cmp.Or(tag[0], sf.Name), sf.Offset, s})
			continue
		} else if s.optional {
			return nil, fmt.Errorf("the embedded struct %s has the tag option optional, but no column of its own; put the option on its fields", sf.Name)
		}
		for _, f := range s.fields {
			fields = append(fields, field{f.name, sf.Offset + f.offset, f.shape})
		}
	}
	for i, f := range fields {
		if slices.ContainsFunc(fields[:i], func(other field) bool { return other.name == f.name }) {
			return nil, fmt.Errorf("more than one field of %v has the column %q; give one another tag", t, f.name)
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v has no exported field", t)
	}
	return fields, nil
}

// shape returns the shape of t, which is the type of sf or a part of that.
func (w walker) shape(sf reflect.StructField, t reflect.Type, opts options) (s *shape, err error) {
	s = &shape{typ: t, declared: t, options: opts}
	if s.pointer = t.Kind() == reflect.Pointer; s.pointer {
		s.typ = t.Elem()
	} else if s.sqlNull = isSQLNull(t); s.sqlNull {
		s.typ, s.validOffset = t.Field(0).Type, t.Field(1).Offset
	}
	if w.isValue(s.typ) {
		return s, nil
	} else if slices.Contains(w.outer, s.typ) {
		return nil, fmt.Errorf(`the type %v holds itself, which a Parquet schema cannot; leave out the field %s with the tag parquet:"-"`, s.typ, sf.Name)
	}
	w.outer = append(slices.Clip(w.outer), s.typ)
	switch {
	case w.isGroup(s.typ) && !s.sqlNull:
		s.kind = groupShape
		s.fields, err = w.fields(s.typ)
	case t.Kind() == reflect.Slice:
		s.kind = listShape
		s.elem, err = w.shape(sf, t.Elem(), opts)
	case t.Kind() == reflect.Map && w.isValue(t.Key()):
		s.kind, s.key = mapShape, &shape{typ: t.Key(), declared: t.Key(), options: options{timestamp: opts.timestamp, local: opts.local}}
		s.elem, err = w.shape(sf, t.Elem(), opts)
	default:
		err = fmt.Errorf("the field %s has the unsupported type %v; use a string, a number, a bool, a time.Time, a []byte, a type with %s or a struct, "+
			`a pointer to one, a slice or a map, or leave it out with the tag parquet:"-"`, sf.Name, sf.Type, w.methods.Method(0).Name)
	}
	return s, err
}

// isValue reports whether one value of a column can be a t.
func (w walker) isValue(t reflect.Type) bool {
	return isNumber(t) || t.Kind() == reflect.Bool || t.Kind() == reflect.String || isBytes(t) ||
		hasMethods(t, w.methods) && !w.embedsBesideFields(t)
}

func (w walker) isGroup(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !w.isValue(t) && !isSQLNull(t)
}

// embedsBesideFields reports whether t embeds a type that has the methods, beside fields of its own.
// If t has the methods from that type, they would leave those out.
func (w walker) embedsBesideFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 1 && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
		return f.Anonymous && (f.Type.Implements(w.methods) || hasMethods(f.Type, w.methods))
	})
}

// nullable reports whether a Go value of this shape can stand for NULL.
func (s *shape) nullable() bool {
	return s.pointer || s.sqlNull || s.kind == listShape || s.kind == mapShape || isBytes(s.typ)
}

// isSQLNull reports whether t is sql.NullString, sql.Null[T] or the like: a value, and then Valid.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") && t.Kind() == reflect.Struct
}

func isNumber(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func hasMethods(t, methods reflect.Type) bool { return reflect.PointerTo(t).Implements(methods) }
