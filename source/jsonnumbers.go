package source

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// holdsAny reports whether a value of type t can have an any inside, where
// encoding/json would make a float64 of every number.
func holdsAny(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || decodesItself(t) {
		return false
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Array:
		return holdsAny(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsAny(field.Type, seen) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Interface
}

func decodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// hasLongNumber reports whether text has more digits in a row than a float64 is
// sure to keep.
func hasLongNumber(text []byte) bool {
	digits := 0
	for _, c := range text {
		if c-'0' <= 9 {
			if digits++; digits > 15 {
				return true
			}
		} else if c != '.' {
			digits = 0
		}
	}
	return false
}

// restoreFloats makes a float64 of each json.Number in an any inside v, if that
// keeps its digits. The value v must be settable.
func restoreFloats(v reflect.Value) {
	if decodesItself(v.Type()) {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if number, ok := v.Interface().(json.Number); ok {
			if f, ok := asFloat(string(number)); ok {
				v.Set(reflect.ValueOf(f))
			}
		} else if !v.IsNil() {
			restoreFloats(v.Elem()) // a map or a slice, whose elements can be set
		}
	case reflect.Pointer:
		if !v.IsNil() {
			restoreFloats(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			restoreFloats(v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			settable := reflect.New(value.Type()).Elem()
			settable.Set(value)
			restoreFloats(settable)
			v.SetMapIndex(key, settable)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct {
				restoreFloats(value)
			}
		}
	}
}

// asFloat returns number as a float64, and whether that holds it. A fraction of up
// to 17 digits counts as held, since that is how programs write a float64.
func asFloat(number string) (float64, bool) {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, false
	}
	if !strings.ContainsAny(number, ".eE") {
		return f, strconv.FormatFloat(f, 'f', -1, 64) == number && strconv.FormatFloat(f, 'f', 0, 64) == number
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return f, len(strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")) <= 17
}
