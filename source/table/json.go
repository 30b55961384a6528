package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/json/encode"
)

// UnmarshalJSON sets r to a flat JSON object, as [NewRow] would, with a column for each
// key in order. As text, a number has its digits and null is "". Each field remembers its
// kind, for [Row.MarshalJSON]. An object or an array as a value is an error, and so is text
// that is not UTF-8. As is usual, null in place of the whole object changes nothing.
func (r *Row) UnmarshalJSON(data []byte) error {
	if !utf8.Valid(data) {
		return errors.New("the JSON of a table.Row must be UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if first, err := decoder.Token(); err != nil || first == nil {
		return err
	} else if first != json.Delim('{') {
		return errors.New("a table.Row must be a JSON object; if the input is one array of them, read it with source.JSONArray")
	}
	var (
		header, fields []string
		isString       []bool
	)
	for {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		name, isKey := key.(string)
		if !isKey {
			*r = jsonRow(header, fields, isString)
			return nil
		}
		value, err := decoder.Token()
		if err != nil {
			return err
		}
		field, ok := value.(string)
		switch value.(type) {
		case json.Delim:
			return fmt.Errorf("the value of %q is an object or an array, which a table.Row cannot hold; decode into a struct or a map[string]any", name)
		case json.Number, bool:
			field = fmt.Sprint(value)
		}
		header, fields, isString = append(header, name), append(fields, field), append(isString, ok)
	}
}

// jsonRow returns the row of a JSON object. It changes fields.
func jsonRow(header, fields []string, isString []bool) Row {
	if !slices.Contains(isString, false) {
		return NewRow(header, fields).asSparse()
	}
	for i, field := range fields {
		if isString[i] {
			fields[i] = quoted(field)
		}
	}
	return Row{shape: &madeColumns(header, true).unmergedSparse, data: packFields("table.Row.UnmarshalJSON", fields)}
}

// quoted returns the raw text of a string, for columns that have jsonKinds.
func quoted(field string) string { return `"` + strings.ReplaceAll(field, `"`, `""`) + `"` }

// isJSONLiteral reports whether field stands for a number, a bool or null.
func isJSONLiteral(field string) bool {
	return field == "" || json.Valid([]byte(field)) && !strings.ContainsAny(field, `"[{`)
}

// isJSONString reports whether field i in the data of a row is a string in JSON.
func (c *columns) isJSONString(data string, i int) bool {
	return !c.jsonKinds || strings.HasPrefix(c.rawField(data, i), `"`)
}

// MarshalJSON returns the row as an object, in column order. A field that was read from JSON
// is of the kind that it had there, and any other is a string. It fails for a name or a field
// that is not UTF-8, and for a column that [Merge] has left ambiguous.
func (r Row) MarshalJSON() ([]byte, error) { return appendJSON(nil, &r) }

func init() { encode.Register(appendJSON) }

func appendJSON(buf []byte, row *Row) ([]byte, error) {
	cols := row.cols()
	if cols == nil {
		return append(buf, "{}"...), nil
	} else if row.shape.conflicts != nil {
		return nil, row.checkColumns()
	} else if !cols.namesAreUTF8 {
		return nil, row.notUTF8("name", slices.IndexFunc(cols.names.List, isNotUTF8))
	}
	before := byte('{')
	for i, name := range cols.names.List {
		buf, before = append(encode.AppendString(append(buf, before), name), ':'), ','
		read, at := row.origin(i)
		switch field := read.shape.cols.field(read.data, at); {
		case read.line > 0: // so it is from a table, whose reader has checked it
			buf = encode.AppendString(buf, field)
		case isNotUTF8(field):
			return nil, row.notUTF8("field", i)
		case read.shape.cols.isJSONString(read.data, at):
			buf = encode.AppendString(buf, field)
		case field == "":
			buf = append(buf, "null"...)
		default:
			buf = append(buf, field...)
		}
	}
	return append(buf, '}'), nil
}

func isNotUTF8(text string) bool { return !utf8.ValidString(text) }

// notUTF8 is the failure of the name or the field of column i.
func (r Row) notUTF8(what string, i int) error {
	return r.failAt(r, fmt.Errorf("the %s of column %.80q is not UTF-8, which JSON cannot hold; "+
		"convert it from its encoding or, if it is binary, to base64", what, r.cols().names.List[i]))
}
