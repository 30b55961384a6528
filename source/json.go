package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/json/decode"
	"github.com/transduce/transduce/internal/json/scan"
)

// JSONLines returns each line of in, decoded into a new T as by [json.Unmarshal]. Blank lines are skipped.
// Where Unmarshal would hide a fault, it is a failure here: bytes that are not UTF-8, and a line of null
// for a T that cannot hold it. In an any, a number is a float64 unless that would change its digits, as it
// would those of a 64-bit id: it is then a [json.Number]. A key that matches a field exactly wins over one
// in another case, in either order.
//
// An integer may be written as 4.0 or 1e3, and a sql.Null type as its value or null. A time is in ISO 8601,
// with a T or a space, and is in UTC if it has no offset. Two times are == if their instants and offsets are
// equal, whatever the machine's zone.
//
// xf.Fold reads it in parallel as [Input] describes. With the option Separator("}{") it reads objects
// that follow each other, as in {...}{...}, wherever the lines end, and on one core.
func JSONLines[T any](in Input, opts ...Option) Source[T] {
	config := newLineConfig("source.JSONLines", in, opts)
	if string(config.format.Bytes) == "}{" {
		return scanned[T](config, scan.NewStreamScanner)
	}
	config.explain = withLongLineHint
	newDecoder := decode.For[T]()
	return lineSource(config, func() func([]byte) (T, error) {
		decode := newDecoder()
		return func(line []byte) (v T, err error) {
			if line = bytes.TrimSpace(line); len(line) == 0 {
				return v, errNoElement
			}
			if v, err = decode(line); err != nil {
				err = withLineHint(err, line)
			}
			return v, err
		}
	})
}

const streamHint = `each line must hold one whole JSON value; to read objects wherever the lines end, as in {...}{...}, use the option Separator("}{")`

// withLineHint adds a remedy to the failure to decode a line, if there is one.
func withLineHint(err error, line []byte) error {
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err)
	var hint string
	switch {
	case badSyntax && lines.HasNULRun(line):
		hint = lines.ErrNULRun.Error()
	case badSyntax && bytes.IndexByte(line, 0) >= 0:
		hint = "if the text is UTF-16, say so with Encoding on its source.Input"
	case badSyntax && scan.NonFinite(line) != "":
		return withValueHint(err, line)
	case badSyntax && bytes.IndexByte(line, '\r') >= 0 && line[0] != '[':
		hint = `if lines end in CR, use the option Separator("\r")`
	case badSyntax && (string(line) == "{" || scan.HasSecondValue(line)):
		hint = streamHint
	case line[0] == '[' && (badSyntax || mismatch != nil && mismatch.Value == "array" && mismatch.Field == ""):
		hint = "if the input is one array, read it with source.JSONArray; each line must otherwise hold one whole JSON value"
	case badSyntax:
		hint = "each line must hold one whole JSON value, or be skipped by the option OnError"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// withValueHint adds the cause to the failure to decode a text that has NaN or an infinity.
func withValueHint(err error, text []byte) error {
	word := scan.NonFinite(text)
	if word == "" {
		return err
	}
	return fmt.Errorf("%w; JSON has no %s, though Python and DuckDB write it; put null in its place, as Python's "+
		"json.loads(text, parse_constant=lambda _: None) does, and read that into a pointer or a sql.NullFloat64", err, word)
}

// withLongLineHint adds a remedy for a line that may be a whole file of objects.
func withLongLineHint(line []byte, err error) error {
	if _, long := err.(lines.TooLong); long && bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
		return fmt.Errorf("%w; %s", err, streamHint)
	}
	return err
}
