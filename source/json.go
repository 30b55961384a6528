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
// It splits if in is a plain [File].
func JSONLines[T any](in Input, opts ...Option) Source[T] {
	return lineSource(newLineConfig("source.JSONLines", in, opts), decodeJSON[T])
}

func decodeJSON[T any](line []byte) (v T, err error) {
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		return v, errNoElement
	case !utf8.Valid(line):
		return v, input.ErrNotUTF8
	case string(line) == "null" && !nilable(reflect.TypeFor[T]()):
		return v, fmt.Errorf("null is not a %T; decode into a pointer type to accept it", v)
	}
	err = json.Unmarshal(line, &v)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("%w; %s", err, syntaxHint(line))
	}
	return v, err
}

func syntaxHint(line []byte) string {
	switch {
	case bytes.IndexByte(line, 0) >= 0:
		return "if the text is UTF-16, say so with Encoding on its source.Input"
	case bytes.IndexByte(line, '\r') >= 0:
		return `if lines end in CR, use the option Separator("\r")`
	}
	return "each line must hold one whole JSON value, or be skipped by the option OnError"
}

func nilable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice:
		return true
	}
	return false
}
