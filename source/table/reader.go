package table

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/text"
	"github.com/transduce/transduce/source"
)

const blockSize = 64 << 10

// A reader makes rows of the records below a header: all of them, or one part.
type reader struct {
	stretch
	*layout // nil for an empty file
	release func() error
	halt    *run.Halt

	block []byte // that rows are cut from, with ShareBlocks
	used  int    // of block
	// last is where the row last given is, in the file and in the buffer.
	last   struct{ line, from, to int }
	blanks []lineRange // of a one-column table, which are values if a row follows
	owed   bool        // one does follow
}

type lineRange struct{ from, to int }

func (r *reader) Next() (Row, bool, error) {
	if r.layout != nil && len(r.blanks) == 0 && r.markedUTF8 && r.Offset() < r.length {
		width := len(r.cols.names)
		if size, next := r.scanUsual(); size >= width && r.width() == width {
			row := r.row(size, r.line)
			r.Pos, r.line, r.unended = r.Pos+next, r.line+1, false
			return row, true, nil
		}
	}
	return r.next()
}

// next is Next for any row, usual or not.
func (r *reader) next() (row Row, ok bool, err error) {
	for r.layout != nil {
		if err := r.halt.Check(); err != nil {
			return row, false, err
		}
		if r.owed {
			return r.nextBlank(), true, nil
		}
		var rec record
		if err := r.peek(&rec); err == io.EOF {
			break
		} else if err != nil {
			return row, false, r.fail(&rec, err)
		}
		raw := r.text(&rec)
		ordinary := r.width() == len(r.cols.names) && !rec.bare && !rec.comment && rec.fault == nil
		if !ordinary || len(r.blanks) > 0 || !utf8.Valid(raw) {
			if ok, err = r.judge(&rec); err != nil {
				return row, false, err
			} else if !ok {
				continue
			}
		}
		row = r.row(len(raw), r.line)
		r.pass(&rec)
		return row, true, nil
	}
	return row, false, nil
}

// judge deals with a record that is out of the ordinary. It either mends it and
// reports that it is a row, or does all that is needed.
func (r *reader) judge(rec *record) (isRow bool, err error) {
	raw, width := r.text(rec), len(r.cols.names)
	empty := rec.bare || width > 1 && r.width() == 1 && len(bytes.TrimSpace(raw)) == 0
	switch {
	case rec.comment:
	case empty && r.keepEmptyRows:
		r.ends = append(r.ends[:0], make([]uint32, width)...)
		return true, nil
	case len(raw) == 0 && width == 1:
		if last := len(r.blanks) - 1; last >= 0 && r.blanks[last].to == r.line {
			r.blanks[last].to++
		} else {
			r.blanks = append(r.blanks, lineRange{r.line, r.line + 1})
		}
	case empty:
	case len(r.blanks) > 0:
		r.owed = true
		return false, nil // and rec is scanned again after them
	default:
		fault := r.mend(rec)
		if fault == nil {
			return true, nil
		}
		err = r.reject(r.fail(rec, fault))
	}
	r.pass(rec)
	return false, err
}

// mend gives rec the width of the header if it may, or returns its fault.
func (r *reader) mend(rec *record) error {
	raw, width, found := r.text(rec), len(r.cols.names), r.width()
	switch {
	case !utf8.Valid(raw):
		return text.ErrNotUTF8
	case rec.fault != nil:
		return rec.fault
	case found == width:
		return nil
	case r.padRows && found < width:
		for range width - found {
			r.ends = append(r.ends, 0)
		}
		return nil
	}
	remedy := "use the option PadRows to fill it, or OnError to skip it"
	if found > width {
		surplus := len(raw) - int(r.ends[width-1])
		if surplus > (found-width)*r.cols.gap {
			remedy = fmt.Sprintf("quote a value that holds %q, set the option Delimiter, or use OnError to skip it", r.delimiter)
		} else if remedy = "use the option PadRows to drop the empty ones at its end, or OnError to skip it"; r.padRows {
			r.ends = r.ends[:width]
			return nil
		}
	}
	if r.line <= r.unsureUpTo {
		remedy += "; if there is a title above the header, " + titleRemedy
	}
	return fmt.Errorf("the row has %d fields and the header has %d; %s", found, width, remedy)
}

// reject returns nil if the run goes on past a bad row.
func (r *reader) reject(bad *source.Error) error {
	if r.onError == nil {
		return bad
	}
	return run.Place(r.onError(bad), func(err error) *source.Error {
		return &source.Error{Name: bad.Name, Line: bad.Line, Record: bad.Record, Err: err}
	})
}

func (r *reader) nextBlank() Row {
	r.ends = append(r.ends[:0], 0)
	row := r.row(0, r.blanks[0].from)
	if r.blanks[0].from++; r.blanks[0].from == r.blanks[0].to {
		r.blanks = r.blanks[1:]
	}
	r.owed = len(r.blanks) > 0
	return row
}

// row makes a Row of the next size bytes and of the ends in the scanner.
func (r *reader) row(size, line int) Row {
	var data []byte
	if need := packedSize(len(r.ends), size); !r.shareBlocks {
		data = make([]byte, need)
	} else {
		if need > len(r.block)-r.used {
			r.block, r.used = make([]byte, max(need, blockSize)), 0
		}
		data = r.block[r.used : r.used+need]
		r.used += need
	}
	r.last.line, r.last.from, r.last.to = line, r.Pos, r.Pos+size
	return Row{&r.shape, pack(data, r.ends, r.Data[r.Pos:r.Pos+size]), line}
}

// failLast returns err at the place of the row last given.
func (r *reader) failLast(err error) *source.Error {
	return &source.Error{Name: r.input.Name, Line: r.last.line, Record: string(r.Data[r.last.from:r.last.to]), Err: err}
}

func (r *reader) Watch(halt *run.Halt)  { r.halt = halt }
func (r *reader) Blame(err error) error { return run.Place(err, r.failLast) }
func (r *reader) Close() error          { return inFile(r.config, r.release()) }

// inFile gives err, if it is a failure, the name of the input and no line.
func inFile(c *config, err error) error {
	return run.Place(err, func(err error) *source.Error { return &source.Error{Name: c.input.Name, Err: err} })
}
