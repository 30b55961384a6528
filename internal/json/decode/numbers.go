package decode

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// mayLoseDigits reports whether text may have a number that a float64 is not sure to keep: one
// with more than 15 digits, or with 3 in its exponent.
func mayLoseDigits(text []byte) bool {
	digits := 0
	for i, c := range text {
		if c-'0' <= 9 {
			if digits++; digits > 15 {
				return true
			}
		} else if c != '.' {
			if digits > 0 && c|0x20 == 'e' && isLongExponent(text[i+1:]) {
				return true
			}
			digits = 0
		}
	}
	return false
}

// isLongExponent reports whether text, which follows an e, ends a number with 3 digits or more.
func isLongExponent(text []byte) bool {
	text = bytes.TrimLeft(text, "+-")
	rest := bytes.TrimLeft(text, "0123456789")
	return len(text)-len(rest) >= 3 && (len(rest) == 0 || strings.IndexByte(",]} \t\r\n", rest[0]) >= 0)
}

// floatsIn returns the visitor for an any, in which numbers have been decoded as json.Number.
func floatsIn(t reflect.Type) visitor {
	if t.Kind() != reflect.Interface {
		return nil
	}
	return func(v reflect.Value) error {
		if !v.IsNil() {
			v.Set(reflect.ValueOf(withFloats(v.Interface())))
		}
		return nil
	}
}

// withFloats makes a float64 of each json.Number in v, if that keeps its digits.
func withFloats(v any) any {
	switch v := v.(type) {
	case json.Number:
		if f, ok := asFloat(string(v)); ok {
			return f
		}
	case []any:
		for i, element := range v {
			v[i] = withFloats(element)
		}
	case map[string]any:
		for key, value := range v {
			v[key] = withFloats(value)
		}
	}
	return v
}

// asFloat returns number as a float64, and whether that keeps its digits. A whole number must be
// exact. Any other must be what a program writes for that float64, in its shortest form or to at most 17 digits.
func asFloat(number string) (float64, bool) {
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, false
	}
	if whole, fraction, _ := strings.Cut(number, "."); !strings.ContainsAny(number, "eE") && strings.Trim(fraction, "0") == "" {
		return f, strconv.FormatFloat(f, 'f', -1, 64) == whole && strconv.FormatFloat(f, 'f', 0, 64) == whole
	}
	digits := significant(number)
	writes := func(precision int) bool { return significant(strconv.FormatFloat(f, 'e', precision, 64)) == digits }
	return f, len(digits) <= 17 && (writes(-1) || writes(len(digits)-1))
}

// significant returns the digits of number from the first to the last that is not 0.
func significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
