package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/input"
)

// JSONLines returns each line of in, decoded by [json.Unmarshal] into a new T.
// Blank lines are skipped. Where Unmarshal would hide a fault, it is a failure
// here: bytes that are not UTF-8, and a line of null for a T that cannot be nil.
// In an any, a number is a float64 unless that would change its digits, as it would
// those of a 64-bit id: it is then a [json.Number]. It splits if in is a plain
// [File].
func JSONLines[T any](in Input, opts ...Option) Source[T] {
	decode := jsonDecoder[T]()
	return lineSource(newLineConfig("source.JSONLines", in, opts), func(line []byte) (v T, err error) {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			return v, errNoElement
		}
		if v, err = decode(line); err != nil {
			err = withHint(err, line)
		}
		return v, err
	})
}

// withHint adds a remedy to the failure to decode a line, if there is one.
func withHint(err error, line []byte) error {
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err)
	var hint string
	switch {
	case badSyntax && bytes.IndexByte(line, 0) >= 0:
		hint = "if the text is UTF-16, say so with Encoding on its source.Input"
	case line[0] == '[' && (badSyntax || mismatch != nil && mismatch.Value == "array" && mismatch.Field == ""):
		hint = "if the input is one array, read it with source.JSONArray; each line must otherwise hold one whole JSON value"
	case badSyntax && bytes.IndexByte(line, '\r') >= 0:
		hint = `if lines end in CR, use the option Separator("\r")`
	case badSyntax:
		hint = "each line must hold one whole JSON value, or be skipped by the option OnError"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// jsonDecoder returns the func that decodes one value with no space around it.
func jsonDecoder[T any]() func(text []byte) (T, error) {
	t := reflect.TypeFor[T]()
	hasAny := holdsAny(t, map[reflect.Type]bool{})
	return func(text []byte) (v T, err error) {
		switch {
		case !utf8.Valid(text):
			return v, input.ErrNotUTF8
		case string(text) == "null" && !nilable(t):
			return v, fmt.Errorf("null is not a %T; decode into a pointer type to accept it", v)
		case hasAny && hasLongNumber(text) && json.Valid(text):
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.UseNumber()
			err = decoder.Decode(&v)
			restoreFloats(reflect.ValueOf(&v).Elem())
			return v, err
		}
		err = json.Unmarshal(text, &v)
		return v, err
	}
}

func nilable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return true
	}
	return false
}
