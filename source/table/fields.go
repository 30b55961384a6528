package table

import (
	"cmp"
	"encoding"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/jszwec/csvutil"

	"github.com/transduce/transduce/internal/arg"
)

// fieldNames returns the columns of the struct type T, which was passed to fn.
func fieldNames[T any](fn string) []string {
	var zero T
	arg.Check(reflect.TypeFor[T]().Kind() == reflect.Struct, fn, fmt.Sprintf("%T is not a struct", zero))
	names, err := csvutil.Header(&zero, "")
	// csvutil passes over these without a word, and they would stay zero.
	for name, field := range fieldsOf[T]() {
		if field.Tag.Get("csv") != "" {
			arg.Check(field.IsExported(), fn, fmt.Sprintf("the field %s has a csv tag, but is not exported", field.Name))
			arg.Check(slices.Contains(names, name), fn, fmt.Sprintf("more than one field of %T has the column %q", zero, name))
		}
	}
	arg.Check(err == nil && len(names) > 0, fn, fmt.Sprintf("%T has no exported field", zero))
	return names
}

// fieldsOf returns the fields of T that stand for one column, with its name.
func fieldsOf[T any]() iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for field := range reflect.TypeFor[T]().Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("csv"), ",")
			if name != "-" && !field.Anonymous && !strings.Contains(options, "inline") && !yield(cmp.Or(name, field.Name), field) {
				return
			}
		}
	}
}

// floatColumns returns the positions among names of the floats in T that have
// no way of their own to be written.
func floatColumns[T any](names []string) (positions []int) {
	for name, field := range fieldsOf[T]() {
		t := field.Type
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if at := slices.Index(names, name); at >= 0 && field.IsExported() && isFloat(t) && !implements[csvutil.Marshaler, encoding.TextMarshaler](t) {
			positions = append(positions, at)
		}
	}
	return positions
}

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

// implements reports whether a pointer to t has the methods of A or of B.
func implements[A, B any](t reflect.Type) bool {
	return t.PkgPath() != "" && // which is quick to ask
		(reflect.PointerTo(t).Implements(reflect.TypeFor[A]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[B]()))
}
