package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/cell"
	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source"
)

// A Row is one row of a table. It is immutable, safe to keep, and cheap to
// copy. The zero Row has no columns. Two rows with the same fields are not ==, so
// as the key of a map or a group, or for xf.Distinct, use their fields.
type Row struct {
	// Four words at most, so that the compiler keeps a Row in registers.
	shape *shape
	data  string // see pack
	line  int
}

// A shape is shared by the rows of a run. The result of Merge has its own.
type shape struct {
	cols *columns
	// merged are the rows, as they were read, that a merged row draws on in
	// place of data. None is itself merged, so merging again builds no chain.
	merged []Row
	room   [2]Row // for merged, in the usual case
}

// cols returns the columns, which are nil for the zero Row.
func (r Row) cols() *columns {
	if r.shape == nil {
		return nil
	}
	return r.shape.cols
}

// Len returns the number of columns.
func (r Row) Len() int {
	if r.shape == nil {
		return 0
	}
	return len(r.shape.cols.names.List)
}

// Line returns the line of the file on which the row begins, counted from 1.
// For the result of [Merge] it is that of the first row.
func (r Row) Line() int { return r.line }

// File returns the name of the input in which [Row.Line] is a line. With those two, a failure after a batch
// or a merge can still say where its row came from.
func (r Row) File() string {
	if r.shape == nil {
		return ""
	}
	return r.readRow(0).cols().config.input.Name
}

// At returns the field in column i, counted from 0. It panics if there is none.
func (r Row) At(i int) string {
	if uint(i) >= uint(r.Len()) {
		panic(fmt.Sprintf("table.Row.At: index %d in a row of %d columns", i, r.Len()))
	}
	r, i = r.origin(i)
	return r.shape.cols.field(r.data, i)
}

// Lookup returns the field in the named column, and whether there is one. It
// tries the exact name, and then takes the first column that differs only in
// case and outer spaces.
func (r Row) Lookup(name string) (string, bool) {
	if r.shape == nil {
		return "", false
	}
	i := r.shape.cols.names.Index(name)
	if i < 0 {
		return "", false
	}
	r, i = r.origin(i)
	return r.shape.cols.field(r.data, i), true
}

// Get returns the field in the named column, found as by [Row.Lookup], or "" if there is no such column.
// Use [Require] to make sure that there is one.
func (r Row) Get(name string) string {
	value, _ := r.Lookup(name)
	return value
}

// Int returns the named field as a whole number. Spaces around it are ignored, and so are thousands
// separators that cannot be a decimal mark: 1,234,567 is read, but 1,234 is an error without
// [DecimalPoint]. Errors name the column and, for a row from a file, are of type *source.Error.
func (r Row) Int(name string) (int64, error) {
	if i := r.cols().index(name); i >= 0 && r.shape.merged == nil && r.shape.cols.respell == nil {
		if n, ok := cell.Digits(r.shape.cols.field(r.data, i)); ok { // which read the same in every spelling
			return n, nil
		}
	}
	return parse(r, name, (*cell.Spelling).Int)
}

// Float returns the named field as a float, with spaces, thousands separators and errors as for [Row.Int].
// It reads every form that strconv.ParseFloat does, such as NaN, except those with underscores. The decimal
// mark is a point, unless [DecimalComma] is set.
func (r Row) Float(name string) (float64, error) { return parse(r, name, (*cell.Spelling).Float) }

// Time returns the named field as an ISO 8601 date, with or without a time, or
// by a [TimeLayout]. Dates such as 2026/01/31 and 31 Jan 2026 are read too. Without a
// zone it is in UTC, or in the [Location]. Two times that are read with the same Location, or
// with none, are == if their instants and offsets are equal. Errors are as for [Row.Int].
func (r Row) Time(name string) (time.Time, error) { return parse(r, name, (*cell.Spelling).Time) }

func parse[T any](r Row, name string, as func(*cell.Spelling, string) (T, error)) (v T, err error) {
	i := r.cols().index(name)
	if i < 0 {
		return v, r.noColumn(name)
	}
	read, i := r.origin(i) // so that the field is read as its own file spells it
	cols := read.shape.cols
	if v, err = as(&cols.config.spelling, cols.respelled(i, cols.field(read.data, i))); err != nil {
		var zero T
		return zero, r.failAt(read, cell.InColumn(cols.names.List[i], cols.isRespelled(i), err))
	}
	return v, nil
}

func (r Row) noColumn(name string) error {
	return r.failAt(r, fmt.Errorf("there is no column %q; the columns are %s", name, remedy.Quote(r.Header())))
}

// failAt returns err at the place of read, which is r or a row that r was merged from, or
// else at that of r. If neither has a place, the source that r came from can still add one.
func (r Row) failAt(read Row, err error) error {
	if r.shape == nil {
		return &source.Error{Name: "zero table.Row", Err: err}
	}
	for _, row := range []Row{read.readRow(0), r.readRow(0)} {
		if row.line > 0 {
			return &source.Error{Name: row.File(), Line: row.line, Record: row.cols().raw(row.data), Err: err}
		}
	}
	return err
}

// Header returns the column names, in a new slice.
func (r Row) Header() []string {
	if r.shape == nil {
		return nil
	}
	return slices.Clone(r.cols().names.List)
}

// Fields returns the fields in column order, in a new slice.
func (r Row) Fields() []string {
	fields := make([]string, r.Len())
	for i := range fields {
		fields[i] = r.At(i)
	}
	return fields
}

// Map returns the fields by column name, in a new map.
func (r Row) Map() map[string]string {
	fields := make(map[string]string, r.Len())
	for i := range r.Len() {
		fields[r.cols().names.List[i]] = r.At(i)
	}
	return fields
}

// String returns the names and fields in column order, as in {id:7 city:Oslo}.
func (r Row) String() string {
	pairs := r.Fields()
	for i := range pairs {
		pairs[i] = r.cols().names.List[i] + ":" + pairs[i]
	}
	return "{" + strings.Join(pairs, " ") + "}"
}

// MarshalJSON returns the row as an object of strings, in column order.
func (r Row) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false) // that is for the caller's encoder to decide
	for i := range 2 * r.Len() {
		text, before := r.cols().names.List[i/2], ","
		if i%2 == 1 {
			text, before = r.At(i/2), ":"
		}
		if i > 0 {
			out.WriteString(before)
		}
		if err := enc.Encode(text); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	return append(out.Bytes(), '}'), nil
}
