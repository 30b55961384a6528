package table

import (
	"context"
	"io"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/remedy"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// A reader finds the rows below a header, all of them or those of one part, and
// deals with the records that are not rows. The cursors of Rows and Structs make
// their elements from what it finds.
type reader struct {
	ctx     context.Context
	config  *config
	header  *header // nil for an empty file
	scanner *csvscan.Scanner
	end     int64        // the offset in the file before which its records start
	onClose func() error // may be nil
	// rowFollows reports whether there is a row after the end of a part. It is
	// nil for a whole input.
	rowFollows func() bool
	reportBad  bool // see sources.Cursor
	mayBeLive  bool // so looking ahead could wait for a writer

	rows  csvscan.Rows // that were found last
	taken int          // how many of those have been made into elements
	// single is set if they are one row that is out of the ordinary. That is all of
	// rows.Data, and ends holds the ends of its fields.
	single bool
	ends   []uint32

	// beforeFooter is an offset in the file before which no record is in the footer.
	beforeFooter int64

	// blanks are the blank lines since the last row of a table with one column.
	// They are values only if another row follows, and blanksCount says one does.
	blanks      []lineRange
	blanksCount bool

	// If pairing is set, firstEmpty is the failure of a row of only delimiters, in case another row follows.
	pairing    *cancel.Pairing
	firstEmpty *source.Error
}

var (
	errEmptyPaired      = emptyRowFault("the row has only delimiters, and rows are paired by position, so to skip a row of NULLs would give all later ones the wrong partner")
	errEmptyInPartition = emptyRowFault("the row is empty, but the file is in a folder key=value, so it may be a row with that value and otherwise only NULLs")
)

func emptyRowFault(cause string) error {
	return remedy.Errorf("%s; use %v if it is such a row, or %v if it is only a gap", cause, remedy.KeepEmptyRows.Option(), remedy.SkipEmptyRows.Name())
}

type lineRange struct{ from, to int }

// fill finds one or more rows, or reports that there are no more.
func (r *reader) fill() (ok bool, err error) {
	r.taken, r.single, r.rows.Starts = 0, false, r.rows.Starts[:0]
	for r.header != nil && len(r.rows.Starts) == 0 {
		if r.blanksCount {
			r.takeBlank()
			break
		}
		if len(r.blanks) == 0 && r.firstEmpty == nil {
			end := r.end
			if r.config.skipFooter > 0 {
				end = min(end, r.beforeFooter)
			}
			if r.scanner.ScanFast(&r.rows, r.header.width, end, r.header.layout.Record); len(r.rows.Starts) > 0 {
				break
			}
		}
		if err := cancel.Err(r.ctx); err != nil {
			return false, err
		}
		var rec csvscan.Record
		if err = io.EOF; r.scanner.Position().Offset < r.end {
			err = r.scanner.Scan(&rec, 0)
		}
		switch {
		case err == nil:
			err = r.classify(&rec)
		case err != io.EOF:
			err = r.config.locate(r.scanner.Fail(&rec, err))
		case len(r.blanks) > 0 && r.rowFollows != nil && r.rowFollows():
			r.blanksCount, err = true, nil
		case len(r.blanks) > 0 && r.config.layout.InPartition:
			err = &source.Error{Name: r.config.input.Name, Line: r.blanks[0].from, Err: errEmptyInPartition}
		default:
			if r.firstEmpty != nil {
				r.pairing.Skipped.Store(r.firstEmpty)
			}
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return r.header != nil, nil
}

// classify deals with a record that ScanFast has left: it becomes the row that
// was found, is passed over, or is refused.
func (r *reader) classify(rec *csvscan.Record) (err error) {
	r.ends = append(r.ends[:0], r.scanner.Ends()...)
	empty, keepEmpty := r.isEmpty(rec), r.config.layout.KeepEmptyRows
	footer := false
	if r.config.skipFooter > 0 && !rec.Comment && (!empty || keepEmpty) {
		if footer, err = r.inFooter(rec); err != nil {
			return r.config.locate(r.scanner.Fail(rec, err))
		}
	}
	raw, width, line := r.scanner.Text(rec), r.header.width, r.scanner.Position().Line
	switch {
	case footer:
		r.blanks, r.end = nil, 0
	case rec.Comment || r.header.layout.Repeats(raw, r.scanner.EndsInCRLF(rec)):
	case empty && keepEmpty:
		r.ends = append(r.ends[:0], make([]uint32, width)...)
		r.take(raw, line)
	case empty && len(r.ends) == 1 && width == 1:
		if last := len(r.blanks) - 1; last >= 0 && r.blanks[last].to == line {
			r.blanks[last].to++
		} else {
			r.blanks = append(r.blanks, lineRange{line, line + 1})
		}
	case empty && len(r.ends) == width && r.config.layout.InPartition:
		return r.config.locate(r.scanner.Fail(rec, errEmptyInPartition))
	case empty:
		if r.pairing != nil && r.firstEmpty == nil && len(r.ends) > 1 {
			r.firstEmpty = r.config.locate(r.scanner.Fail(rec, errEmptyPaired))
		}
	case r.firstEmpty != nil:
		return r.firstEmpty
	case len(r.blanks) > 0:
		r.blanksCount = true
		return nil // and rec is scanned again after them
	case rec.Overlong && !r.hasStrayQuote(rec):
		return r.config.locate(r.scanner.Fail(rec, rec.Fault))
	default:
		if fault := r.fitWidth(rec); fault == nil {
			r.take(raw, line)
		} else {
			err = r.reject(r.config.locate(r.scanner.Fail(rec, fault)))
		}
	}
	r.scanner.Consume(rec)
	return err
}

// fitWidth gives the record the width of the header if it may, or returns its
// fault.
func (r *reader) fitWidth(rec *csvscan.Record) error {
	raw, layout, width, found := r.scanner.Text(rec), r.header.layout, r.header.width, len(r.ends)
	delimiter := layout.Dialect.Delimiter
	emptyExtra := found > width && len(raw)-int(r.ends[width-1]) <= (found-width)*len(delimiter)
	switch {
	case !utf8.Valid(raw):
		return lines.ErrNotUTF8
	case rec.Fault != nil:
		return csvlayout.QuoteFault(rec.Fault, raw, layout.Dialect)
	case found == width:
		return nil
	case r.config.padRows && found < width:
		r.ends = append(r.ends, make([]uint32, width-found)...)
		return nil
	case r.config.padRows && emptyExtra:
		r.ends = r.ends[:width]
		return nil
	}
	footer := r.footerFrom(rec) // which may move the text of rec
	return layout.Fault(csvlayout.Ragged{Raw: r.scanner.Text(rec), Line: r.scanner.Position().Line, Fields: found, EmptyExtra: emptyExtra, Footer: footer})
}

// take makes raw, with the fields in r.ends, the one row that was found.
func (r *reader) take(raw []byte, line int) {
	r.single, r.rows = true, csvscan.Rows{Data: raw, Starts: append(r.rows.Starts[:0], 0), Ends: r.ends, Line: line}
}

func (r *reader) takeBlank() {
	r.ends = append(r.ends[:0], 0)
	r.take(nil, r.blanks[0].from)
	if r.blanks[0].from++; r.blanks[0].from == r.blanks[0].to {
		r.blanks = r.blanks[1:]
	}
	r.blanksCount = len(r.blanks) > 0
}

// reject returns nil if the run goes on past a bad row.
func (r *reader) reject(bad *source.Error) error {
	return sources.Reject(bad, r.config.onError, r.reportBad, func(err error) *source.Error {
		return &source.Error{Name: bad.Name, Line: bad.Line, Record: bad.Record, Err: err}
	})
}

// field returns the raw text of a field of row i of those found.
func (r *reader) field(i, column int) []byte {
	start, ends := r.rows.Starts[i], r.rows.Ends[i*r.header.width:]
	if column > 0 {
		start = ends[column-1] + uint32(len(r.header.layout.Dialect.Delimiter))
	}
	return r.rows.Data[min(start, ends[column]):ends[column]]
}

// failLast returns err at the place of the row last taken.
func (r *reader) failLast(err error) *source.Error {
	raw := r.rows.Data
	if !r.single {
		raw = raw[r.rows.Starts[r.taken-1]:r.rows.Ends[r.taken*r.header.width-1]]
	}
	return &source.Error{Name: r.config.input.Name, Line: r.rows.Line + r.taken - 1, Record: string(raw), Err: err}
}

func (r *reader) blame(err error) error {
	if r.taken == 0 {
		return err
	}
	return errs.Place(err, r.failLast)
}
