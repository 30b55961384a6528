package table

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/cell"
	"github.com/transduce/transduce/internal/csvlayout"
	"github.com/transduce/transduce/internal/mem"
	"github.com/transduce/transduce/internal/reducers"
	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/rf"
)

// A WriteOption changes how [Write] and [WriteStructs] write.
type WriteOption struct{ apply func(*writeConfig) }

type writeConfig struct {
	delimiter   rune
	columns     []string
	spreadsheet bool
}

func newWriteConfig(fn string, w io.Writer, opts []WriteOption) writeConfig {
	arg.Check(w != nil, fn, "nil writer")
	c := writeConfig{delimiter: ','}
	for _, opt := range opts {
		arg.Check(opt.apply != nil, fn, "zero-value option")
		opt.apply(&c)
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
	return WriteOption{func(c *writeConfig) { c.delimiter = r }}
}

// WriteColumns chooses the columns and their order. Others are left out, and a
// row that lacks one gets an empty field. The header is then written even if
// there are no rows. It panics if there are no names, or one is empty or
// repeated.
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
// Write does not close w, and cannot combine.
func Write(w io.Writer, opts ...WriteOption) rf.Reducer[Row, int] {
	c := newWriteConfig("table.Write", w, opts)
	return writing("table.Write", w, c, func(out *writer, row Row) error {
		if row.shape == nil {
			return errors.New("table.Write: a zero Row has no columns to write; merge it with another, or filter it out")
		}
		if cols := row.cols(); cols != out.incoming {
			if err := out.expect(cols); err != nil {
				return fmt.Errorf("table.Write: %w", err)
			}
		}
		if out.verbatim && out.headerText != "" && out.copyRow(row) {
			return out.endRecord()
		}
		return out.row(row.At)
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
	encoder, err := cell.NewEncoder(reflect.TypeFor[T]())
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	names := make([]string, len(encoder.Fields))
	for i, f := range encoder.Fields {
		names[i] = f.Column
	}
	cols := newColumns(names)
	if err := cols.names.Require(c.columns); err != nil {
		panic(fn + ": " + err.Error())
	}
	if c.columns == nil {
		c.columns = names
	}
	return writing(fn, w, c, func(out *writer, v T) (err error) {
		if out.incoming == nil {
			_ = out.expect(cols) // cannot fail, since the columns are chosen
		}
		out.cells, out.cellEnds = out.cells[:0], append(out.cellEnds[:0], 0)
		for i, name := range names {
			if out.cells, err = encoder.Append(out.cells, mem.To(&v), i); err != nil {
				return fmt.Errorf("%s: %w", fn, cell.InColumn(name, false, err))
			}
			out.cellEnds = append(out.cellEnds, len(out.cells))
		}
		return out.row(func(i int) string { return mem.String(out.cells[out.cellEnds[i]:out.cellEnds[i+1]]) })
	})
}

// writing returns the reducer whose runs each make a writer for step.
func writing[T any](name string, w io.Writer, c writeConfig, step func(*writer, T) error) rf.Reducer[T, int] {
	return run.Pack[rf.Reducer[T, int]](reducers.Leaf[T, *writer, int]{
		Name: name,
		Init: func() *writer { return newWriter(w, c) },
		Step: func(writers *reducers.Slots[*writer]) func(T) error {
			return func(v T) error { return step(*writers.Current(), v) }
		},
		Result: func(out **writer) (int, error) { return (*out).rows, (*out).flush() },
	}.Reducer())
}
