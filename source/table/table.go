// Package table reads and writes delimited files, such as CSV and TSV, as rows
// or as structs.
//
// It takes files as people save them. With no options it finds the delimiter
// from the header, decodes a byte order mark, accepts LF, CRLF and CR, and skips
// empty rows. What is ambiguous is never guessed: it is a *source.Error that
// names the line, the cause and the option that helps.
//
// Quoting follows RFC 4180, and the bytes inside quotes are kept as they are. A
// quote in the middle of an unquoted field is an ordinary character.
package table

import (
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/source"
)

// Rows returns the rows of a delimited file, below its header.
//
// The delimiter is the comma, semicolon, tab or bar that the header has most of
// outside quotes, unless only another fits the rows, or a first line such as "sep=;" names
// it. If the header has a space after every delimiter, such spaces are not part of any field.
// A line that repeats the header, as in files that were joined, is skipped. A repeated name
// n becomes n_2, and an empty third name becomes column_3. Blank lines and rows
// of only delimiters are skipped, but in a table of one column a blank line with
// a row below it is an empty value. For a zip, or a file in a folder key=value, see [SkipEmptyRows].
//
// Rows holds one row, of at most 65,536 columns and [MaxRowBytes]. xf.Fold reads it in
// parallel as source.Input describes, and its parts give the same rows and line numbers
// as a serial run.
func Rows(in source.Input, opts ...Option) source.Source[Row] {
	const fn = "table.Rows"
	return newSource(fn, newConfig(fn, in, opts), func(r *reader) sources.Cursor[Row] { return sources.Cursor[Row]{Next: (&rowCursor{reader: r}).Next} })
}

// blockSize is that of the blocks of ShareBlocks.
const blockSize = 64 << 10

// rowCursor makes a Row of each row that a reader finds.
type rowCursor struct {
	*reader
	block []byte // that rows are cut from, with ShareBlocks
	used  int    // of block
}

func (c *rowCursor) Next() (Row, bool, error) {
	r := c.reader
	if r.taken == len(r.rows.Starts) {
		if ok, err := r.fill(); !ok {
			return Row{}, false, err
		}
	}
	i, width := r.taken, r.header.width
	r.taken++
	start, ends := r.rows.Starts[i], r.rows.Ends[i*width:][:width]
	raw := r.rows.Data
	if !r.single {
		raw = raw[start:ends[width-1]]
	}
	var data []byte
	if need := packedSize(width, len(raw)); !r.config.shareBlocks {
		data = make([]byte, need)
	} else {
		if need > len(c.block)-c.used {
			c.block, c.used = make([]byte, max(need, blockSize)), 0
		}
		data = c.block[c.used:][:need]
		c.used += need
	}
	return Row{&r.header.cols.unmerged, pack(data, ends, start, raw), r.rows.Line + i}, true, nil
}
