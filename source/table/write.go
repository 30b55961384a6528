package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/jszwec/csvutil"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/csvlayout"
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
	return writing("table.Write", w, c, func(out *writer) func(Row) error {
		var cols *columns // of the last row
		return func(row Row) error {
			if row.shape == nil {
				return errors.New("table.Write: a zero Row has no columns to write; merge it with another, or filter it out")
			}
			if row.cols() != cols {
				if err := out.expect(row.cols().names.List); err != nil {
					return fmt.Errorf("table.Write: %w", err)
				}
				cols = row.cols()
			}
			return out.row(row.At)
		}
	})
}

// WriteStructs is [Write] for the struct types that [Structs] reads. The header
// is written even if there are no rows. Numbers have a decimal point, whatever
// the delimiter, and times are in RFC 3339. It panics if T is not such a type,
// or lacks a column of [WriteColumns].
func WriteStructs[T any](w io.Writer, opts ...WriteOption) rf.Reducer[T, int] {
	const fn = "table.WriteStructs"
	c, names := newWriteConfig(fn, w, opts), fieldNames[T](fn)
	if err := newColumns(names).names.Require(c.columns); err != nil {
		panic(fn + ": " + err.Error())
	}
	if c.columns == nil {
		c.columns = names
	}
	floats := floatColumns[T](names)
	return writing(fn, w, c, func(out *writer) func(T) error {
		_ = out.expect(names) // cannot fail, since the columns are chosen
		out.floats = floats
		encoder := csvutil.NewEncoder(out)
		encoder.AutoHeader = false
		return func(v T) error { return encoder.Encode(&v) }
	})
}

// writing returns the reducer whose runs each make a writer and a step.
func writing[T any](name string, w io.Writer, c writeConfig, step func(*writer) func(T) error) rf.Reducer[T, int] {
	traits := run.Traits{Name: name, Serial: &run.Obstacle{Name: name, Reducer: true}}
	return run.Pack[rf.Reducer[T, int]](run.NewReducer(traits, func(*run.Halt) run.State[T, int] {
		return writeState[T]{newWriter(w, c), step}
	}))
}

type writeState[T any] struct {
	*writer
	step func(*writer) func(T) error
}

func (s writeState[T]) Inlet() run.Inlet[T]           { return run.Inlet[T]{Step: s.step(s.writer)} }
func (s writeState[T]) Merge(run.State[T, int]) error { return run.ErrNotParallel }
func (s writeState[T]) Result() (int, error)          { return s.rows, s.flush() }
func (s writeState[T]) Close() error                  { return nil }
