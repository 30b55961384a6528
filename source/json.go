package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/transduce/transduce/internal/input"
	"github.com/transduce/transduce/internal/jsondec"
)

// JSONLines returns each line of in, decoded into a new T as by [json.Unmarshal]. Blank lines are skipped.
// Where Unmarshal would hide a fault, it is a failure here: bytes that are not UTF-8, and a line of null
// for a T that cannot be nil. In an any, a number is a float64 unless that would change its digits, as it
// would those of a 64-bit id: it is then a [json.Number]. Two times are == if their instants and offsets
// are equal, whatever the machine's zone. A key that matches a field exactly wins over one in another case,
// in either order. xf.Fold reads it in parallel if in is a regular [File].
func JSONLines[T any](in Input, opts ...Option) Source[T] {
	newDecoder := jsondec.For[T]()
	return lineSource(newLineConfig("source.JSONLines", in, opts), func() func([]byte) (T, error) {
		decode := newDecoder()
		return func(line []byte) (v T, err error) {
			if line = bytes.TrimSpace(line); len(line) == 0 {
				return v, errNoElement
			}
			if v, err = decode(line); err != nil {
				err = withHint(err, line)
			}
			return v, err
		}
	})
}

// withHint adds a remedy to the failure to decode a line, if there is one.
func withHint(err error, line []byte) error {
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err)
	var hint string
	switch {
	case badSyntax && input.HasNULRun(line):
		hint = input.ErrNULRun.Error()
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
