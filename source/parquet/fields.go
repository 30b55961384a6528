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

// A field is a field of a struct that stands for a column, or for a group of them.
type field struct {
	name  string // of the column or the group
	index []int  // from the outermost struct

	group []field // nil for a column

	// A column holds values of type value: in a slice if list is set, and by pointer if pointer is.
	// With sqlNull, a type such as sql.NullInt64 takes the place of that pointer.
	value                  reflect.Type
	list, pointer, sqlNull bool
	optional               bool          // NULL leaves it zero
	unit                   time.Duration // in which a time is written
}

var timeType = reflect.TypeFor[time.Time]()

// fieldsOf returns the fields of T, which was passed to fn. The methods are those by which a type can be text.
func fieldsOf[T, Methods any](fn string) []field {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		panic(fmt.Sprintf("%s: %v is not a struct", fn, t))
	}
	fields, err := walk(t, nil, reflect.TypeFor[Methods]())
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	return fields
}

func walk(t reflect.Type, index []int, methods reflect.Type) (fields []field, err error) {
	for sf := range t.Fields() {
		tag := strings.Split(sf.Tag.Get("parquet"), ",")
		f := field{name: cmp.Or(tag[0], sf.Name), index: slices.Concat(index, sf.Index), value: sf.Type, unit: time.Nanosecond}
		isGroup := sf.Type.Kind() == reflect.Struct && !isValue(sf.Type, methods) && !isSQLNull(sf.Type)
		switch {
		case tag[0] == "-":
			continue
		case !sf.IsExported() && sf.Anonymous && sf.Type.Kind() == reflect.Pointer && sf.Type.Elem().Kind() == reflect.Struct:
			return nil, fmt.Errorf(`the embedded field %s is a pointer; embed the struct itself, or leave it out with the tag parquet:"-"`, sf.Name)
		case !sf.IsExported() && (!sf.Anonymous || !isGroup):
			if tag[0] != "" {
				return nil, fmt.Errorf("the field %s has a parquet tag, but is not exported", sf.Name)
			}
			continue
		case isGroup:
			if f.group, err = walk(sf.Type, f.index, methods); err == nil && sf.Anonymous && tag[0] == "" {
				fields = append(fields, f.group...)
				continue
			}
		default:
			err = f.describe(sf.Name, tag[1:], methods)
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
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

// describe sets what the type of a column's field, and the options in its tag, say of it.
func (f *field) describe(name string, options []string, methods reflect.Type) error {
	declared := f.value
	if f.list = f.value.Kind() == reflect.Slice && !isValue(f.value, methods); f.list {
		f.value = f.value.Elem()
	}
	if f.pointer = f.value.Kind() == reflect.Pointer; f.pointer {
		f.value = f.value.Elem()
	} else if f.sqlNull = isSQLNull(f.value); f.sqlNull {
		f.value = f.value.Field(0).Type
	}
	if !isValue(f.value, methods) {
		return fmt.Errorf("the field %s has the unsupported type %v; use a string, a number, a bool, a time.Time, a []byte or a type with %s, "+
			`a pointer to one or a slice of those, or leave it out with the tag parquet:"-"`, name, declared, methods.Method(0).Name)
	}
	for _, option := range options {
		switch option {
		case "optional":
			f.optional = true
		case "timestamp(microsecond)":
			f.unit = time.Microsecond
		case "list", "timestamp(nanosecond)": // which go without saying
		default:
			return fmt.Errorf("the field %s has the unknown tag option %q; there are optional and timestamp(microsecond)", name, option)
		}
	}
	return nil
}

// isValue reports whether one value of a column can be a t.
func isValue(t, methods reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.Bool || t.Kind() == reflect.String || isBytes(t) ||
		reflect.PointerTo(t).Implements(methods) && !isGroupOfFields(t, methods)
}

// isSQLNull reports whether t is sql.NullString, sql.Null[T] or the like: a value, and then Valid.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") && t.Kind() == reflect.Struct
}

// nullable reports whether a value of f can stand for NULL.
func (f *field) nullable() bool { return f.pointer || f.sqlNull || isBytes(f.value) }

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// isGroupOfFields reports whether t embeds a type that has the methods, beside fields of its own.
// If t has the methods from that type, they would leave those out.
func isGroupOfFields(t, methods reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() > 1 && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool {
		return f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods))
	})
}

func unmarshalsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}
