package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
)

var errZeroRow = errors.New("table.Write: a zero Row has no columns to write; merge it with another, or filter it out")

// A rowWriter turns rows into the records of a sheet, on one goroutine.
type rowWriter struct {
	recordWriter
	incoming *columns // of the latest row
	picks    []int    // for each column of the header, the position of its field in such a row, or -1
	// verbatim is set if such rows have the columns of the header, in its order, so
	// that most can be copied as they were read.
	verbatim bool
}

func (w *rowWriter) append(buf []byte, row *Row) ([]byte, error) {
	if row.shape == nil || w.sheet == nil { // which it is if the first row was zero
		return nil, errZeroRow
	}
	if cols := row.cols(); cols != w.incoming {
		if err := w.expect(cols); err != nil {
			return nil, err
		}
	}
	if row.shape.conflicts != nil {
		for _, i := range w.picks {
			if err := row.checkColumn(i); err != nil {
				return nil, fmt.Errorf("table.Write: %w", err)
			}
		}
	}
	start := len(buf)
	if w.verbatim {
		if copied, ok := w.appendCopy(buf, row); ok {
			return w.end(copied, start), nil
		}
	}
	for n, i := range w.picks {
		if n > 0 {
			buf = w.delimiter.Append(buf)
		}
		if i >= 0 {
			buf = w.delimiter.AppendCell(buf, row.field(i))
		}
	}
	return w.end(buf, start), nil
}

// expect says which columns the next rows have.
func (w *rowWriter) expect(cols *columns) error {
	names := cols.names.List
	picks, extra := w.pick(names)
	if extra >= 0 && w.columns == nil {
		return fmt.Errorf("table.Write: the row has a column %q, which the first row had not; name all the columns with the option WriteColumns", names[extra])
	}
	for _, name := range w.columns {
		if err := cols.names.Unambiguous(name); err != nil {
			return fmt.Errorf("table.Write: %w", err)
		}
	}
	w.incoming, w.picks = cols, picks
	w.verbatim = cols.verbatim && len(cols.dialect.Delimiter) == 1 && len(w.delimiter.Text) == 1 && slices.Equal(names, w.names.List)
	return nil
}

// appendCopy appends the text of a row as it was read, without its end. It reports whether that
// is what writing its cells one by one would give.
func (w *rowWriter) appendCopy(buf []byte, row *Row) (_ []byte, ok bool) {
	width, raw := len(w.picks), w.incoming.raw(row.data)
	from, to := w.incoming.dialect.Delimiter[0], w.delimiter.Text[0]
	if endOf(row.data, raw, width-1) != len(raw) || len(raw) < width || // it is padded, cut or empty
		strings.IndexByte(raw, '"') >= 0 || from != to && strings.IndexByte(raw, to) >= 0 {
		return nil, false
	}
	copied := append(buf, raw...)
	text, start := copied[len(buf):], 0
	for i := range width {
		end := endOf(row.data, raw, i)
		if start < end {
			if c := raw[start]; (c <= ' ' || c == '\\' || c >= utf8.RuneSelf) && w.delimiter.NeedsQuotes(raw[start:end]) {
				return nil, false
			}
		}
		if start = end + 1; end < len(text) {
			text[end] = to
		}
	}
	return copied, true
}

// fieldsUnder returns the fields of row, which may be nil, as they are written under a header of names.
func fieldsUnder(names []string, row *Row) []string {
	if row == nil || row.shape == nil {
		return nil
	}
	fields := make([]string, len(names))
	for i, place := range new(csvlayout.NewNames(names)).Place(row.cols().names.List) {
		if place >= 0 {
			fields[place] = row.field(i)
		}
	}
	return fields
}

// foundColumns notes which columns of WriteColumns the written rows have had.
type foundColumns struct {
	sheet *sheet
	first *columns // of the first row
	found []bool
}

// newWatcher is that of a reducers.Format.
//
//go:noinline
func (f *foundColumns) newWatcher() func(*Row) func() {
	var latest *columns
	seen, left := make([]bool, len(f.found)), len(f.found)
	return func(row *Row) func() {
		if left == 0 || row.cols() == latest {
			return nil
		}
		latest = row.cols()
		picks, _ := f.sheet.pick(latest.names.List)
		before := left
		for n, i := range picks {
			if i >= 0 && !seen[n] {
				seen[n], left = true, left-1
			}
		}
		if left == before {
			return nil
		}
		return func() {
			for n, i := range picks {
				f.found[n] = f.found[n] || i >= 0
			}
		}
	}
}

func (f *foundColumns) check() error {
	var missing []string
	for n, found := range f.found {
		if !found {
			missing = append(missing, f.sheet.names.List[n])
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("table.Write: no row has the column %s, and the first has %s; correct the name in WriteColumns or, "+
		"for a column that is meant to be empty, add it with Row.With", remedy.Quote(missing), remedy.Quote(f.first.names.List))
}
