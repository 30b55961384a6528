package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// A Row is one row of a table. It is immutable, safe to keep, and cheap to
// copy. The zero Row has no columns. As the key of a group, a set, a join or
// xf.Distinct, two rows are equal when their names and fields are. Go's own == and
// maps do not compare rows in that way.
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
	// conflicts are the ambiguous columns of a merged row, in order.
	conflicts []conflict
	// sparse is set if a column that the row lacks may be in others of its kind, so that Get gives "" for it.
	sparse bool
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

// At returns the field in column i, counted from 0. It panics if there is none, or if
// [Merge] has left that column ambiguous.
func (r Row) At(i int) string {
	if uint(i) >= uint(r.Len()) {
		panic(fmt.Sprintf("table.Row.At: index %d in a row of %d columns", i, r.Len()))
	}
	if r.shape.conflicts != nil {
		must("table.Row.At", r.checkColumn(i))
	}
	r, i = r.origin(i)
	return r.shape.cols.field(r.data, i)
}

// field returns the field in column i. Of an ambiguous column, that is the one merged last.
func (r Row) field(i int) string {
	r, i = r.origin(i)
	return r.shape.cols.field(r.data, i)
}

// must is for the methods that have no error result.
func must(fn string, err error) {
	if err != nil {
		panic(fn + ": " + err.Error())
	}
}

// Lookup returns the field in the named column, and whether there is one. It tries the
// exact name, and then ignores case and outer spaces. It panics if the name then fits
// several columns, or if [Merge] has left the column ambiguous.
func (r Row) Lookup(name string) (string, bool) { return r.lookup("table.Row.Lookup", name, false) }

// Get returns the field in the named column, found as by [Row.Lookup]. If there is no such
// column it panics, and lists those that there are. Use Lookup for a column that is optional,
// and [Require] to get an error for a file that lacks one.
//
// Rows that do not have a fixed set of columns give "" instead. Those are the zero Row, a row
// from JSON, a row resumed from a stored accumulator, and a merge with any of these.
func (r Row) Get(name string) string {
	value, _ := r.lookup("table.Row.Get", name, true)
	return value
}

func (r Row) lookup(fn, name string, required bool) (string, bool) {
	if r.shape == nil {
		return "", false
	}
	i := r.shape.cols.names.Index(name)
	if i < 0 {
		if required && !r.shape.sparse {
			panic(fn + ": " + r.noColumn(name).Error() + "; for a column that may be absent, use Lookup")
		}
		return "", false
	}
	if r.mayBeAmbiguous() {
		must(fn, r.checkName(name, i))
	}
	r, i = r.origin(i)
	return r.shape.cols.field(r.data, i), true
}

// mayBeAmbiguous reports whether checkName can fail.
func (r Row) mayBeAmbiguous() bool { return r.shape.conflicts != nil || r.shape.cols.names.HasAlike }

// checkName returns an error unless name, for which column i was found, stands for one field.
func (r Row) checkName(name string, i int) error {
	if err := r.shape.cols.names.Unambiguous(name); err != nil {
		return r.failAt(r, err)
	}
	return r.checkColumn(i)
}

// Int returns the named field as a whole number. Spaces around it are ignored, and so are thousands
// separators that cannot be a decimal mark: 1,234,567 is read, but 1,234 is an error without
// [DecimalPoint]. Errors name the column and, for a row from a file, are of type *source.Error.
func (r Row) Int(name string) (int64, error) {
	if i := r.cols().index(name); i >= 0 && r.shape.merged == nil && r.shape.cols.respell == nil && !r.shape.cols.names.HasAlike {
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
	if r.mayBeAmbiguous() {
		if err := r.checkName(name, i); err != nil {
			return v, err
		}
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

// Fields returns the fields in column order, in a new slice. It panics if [Merge] has left
// a column ambiguous.
func (r Row) Fields() []string {
	must("table.Row.Fields", r.checkColumns())
	fields := make([]string, r.Len())
	for i := range fields {
		fields[i] = r.field(i)
	}
	return fields
}

// Map returns the fields by column name, in a new map. It panics as [Row.Fields] does.
func (r Row) Map() map[string]string {
	must("table.Row.Map", r.checkColumns())
	fields := make(map[string]string, r.Len())
	for i := range r.Len() {
		fields[r.cols().names.List[i]] = r.field(i)
	}
	return fields
}

// String returns the names and fields in column order, as in {id:7 city:Oslo}. A column
// that [Merge] has left ambiguous is shown as id:ambiguous("7", "9").
func (r Row) String() string {
	pairs := r.Header()
	for i := range pairs {
		if other, ok := r.conflictAt(i); ok {
			pairs[i] += fmt.Sprintf(":ambiguous(%q, %q)", other, r.field(i))
		} else {
			pairs[i] += ":" + r.field(i)
		}
	}
	return "{" + strings.Join(pairs, " ") + "}"
}
