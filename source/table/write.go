package table

import (
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source/table/internal/cell"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
)

// A WriteOption changes how [Write] and [WriteStructs] write.
type WriteOption struct{ apply func(*writeConfig) }

type writeConfig struct {
	delimiter   *cell.Delimiter
	columns     []string
	spreadsheet bool
}

func newWriteConfig(fn string, w io.Writer, opts []WriteOption) *writeConfig {
	arg.Check(w != nil, fn, "nil writer")
	c := &writeConfig{delimiter: cell.NewDelimiter(',')}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(c)
	}
	return c
}

// ForSpreadsheet makes a file that is safe to open in a spreadsheet. It adds a
// byte order mark, and puts an apostrophe before each cell that would be taken
// for a formula, such as =1+1. Numbers such as -5 and -1,5 are left as they
// are. The apostrophe is part of the value if the file is read back.
func ForSpreadsheet() WriteOption { return WriteOption{func(c *writeConfig) { c.spreadsheet = true }} }

// WriteDelimiter sets what separates fields, in place of a comma. It panics as
// [Delimiter] does.
func WriteDelimiter(r rune) WriteOption {
	checkDelimiter("table.WriteDelimiter", r)
	return WriteOption{func(c *writeConfig) { c.delimiter = cell.NewDelimiter(r) }}
}

// WriteColumns chooses the columns and their order. Others are left out, and a
// row that lacks one gets an empty field. If there are rows and none has one of the
// columns, the run fails at its end. The header is written even if there are no rows.
// WriteColumns panics if there are no names, or one is empty or repeated.
func WriteColumns(names ...string) WriteOption {
	arg.Check(len(names) > 0 && slices.Equal(names, csvlayout.Distinct(names)), "table.WriteColumns", "the names must be distinct and not empty")
	names = slices.Clone(names)
	return WriteOption{func(c *writeConfig) { c.columns = names }}
}

// Write writes rows to w as CSV, under a header, and returns how many. [Rows]
// reads every value back as it was.
//
// The header is that of the first row, and later rows are lined up with it by
// column name. A row that lacks a column gets an empty field. One with a further
// column is a failure, unless [WriteColumns] has chosen the columns.
//
// Output is buffered until the run ends, so a failed run leaves it incomplete.
// Write does not close w.
//
// Under xf.Fold the workers encode the rows, and w gets the bytes of a serial run, on
// the caller's goroutine. The state of a Write cannot be merged or stored.
func Write(w io.Writer, opts ...WriteOption) rf.Reducer[Row, int] {
	const fn = "table.Write"
	c := newWriteConfig(fn, w, opts)
	return writing(fn, w, func(first *Row) (format reducers.Format[Row]) {
		names := c.columns
		if names == nil && first != nil {
			names = first.Header()
		}
		var s *sheet
		if names != nil {
			s = newSheet(c, names, fieldsUnder(names, first))
			format.Header = s.top
		}
		if c.columns != nil && first != nil && first.Len() > 0 {
			found := &foundColumns{sheet: s, first: first.cols(), found: make([]bool, len(names))}
			format.NewWatcher, format.Check = found.newWatcher, found.check
		}
		format.NewEncoder = func() func([]byte, *Row) ([]byte, error) {
			return (&rowWriter{recordWriter: recordWriter{sheet: s}}).append
		}
		return format
	})
}

// WriteStructs is [Write] for the struct types that [Structs] reads. The header
// is written even if there are no rows. Numbers have a decimal point, whatever
// the delimiter, and times are in RFC 3339. A type encodes itself if it has the
// method MarshalCSV or MarshalText. It panics if T is not such a type, or lacks a
// column of [WriteColumns].
func WriteStructs[T any](w io.Writer, opts ...WriteOption) rf.Reducer[T, int] {
	const fn = "table.WriteStructs"
	c := newWriteConfig(fn, w, opts)
	encoder, s, picks := planStructs(fn, reflect.TypeFor[T](), c)
	format := reducers.Format[T]{Header: s.top, NewEncoder: func() func([]byte, *T) ([]byte, error) {
		out := recordWriter{sheet: s}
		return func(buf []byte, v *T) ([]byte, error) {
			more, err := encoder.Append(buf, mem.To(v), picks)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", fn, err)
			}
			return out.end(more, len(buf)), nil
		}
	}}
	return writing(fn, w, func(*T) reducers.Format[T] { return format })
}

// planStructs returns how to write the struct type t, with the field for each column of the sheet.
func planStructs(fn string, t reflect.Type, c *writeConfig) (encoder *cell.Encoder, s *sheet, picks []int) {
	encoder, err := cell.NewEncoder(t, c.delimiter)
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	names := make([]string, len(encoder.Fields))
	for i, f := range encoder.Fields {
		names[i] = f.Column
	}
	if err := newColumns(names).names.Require(c.columns); err != nil {
		panic(fn + ": " + err.Error())
	}
	if c.columns == nil {
		c.columns = names
	}
	s = newSheet(c, c.columns, nil)
	picks, _ = s.pick(names)
	return encoder, s, picks
}

func writing[T any](name string, w io.Writer, begin func(first *T) reducers.Format[T]) rf.Reducer[T, int] {
	return stages.Pack[rf.Reducer[T, int]](reducers.FromWriter(reducers.Writer[T]{Name: name, To: w, BufferBytes: 64 << 10, Begin: begin}))
}
