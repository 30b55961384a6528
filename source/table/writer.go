package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/cell"
	"github.com/transduce/transduce/internal/csvlayout"
)

// A writer is one run of Write or WriteStructs.
type writer struct {
	writeConfig
	to  io.Writer
	buf []byte // whole records that are not yet written; it grows as they come

	header     *columns // nil until it is known
	headerText string   // as it was written, with no line end; "" until then
	incoming   *columns // of the rows that are expected
	places     []int    // of their fields in the header, or -1
	// verbatim is set if those rows have the columns of the header, in its order, so
	// that most can be copied as they were read.
	verbatim bool
	fields   []string
	rows     int

	// cells is the text of the fields of a struct, between cellEnds.
	cells    []byte
	cellEnds []int
}

func newWriter(w io.Writer, c writeConfig) *writer {
	out := &writer{writeConfig: c, to: w}
	if c.columns != nil {
		out.header = newColumns(c.columns)
	}
	return out
}

// expect says which columns the next rows have.
func (w *writer) expect(cols *columns) error {
	names := cols.names.List
	if w.incoming = cols; w.header == nil {
		w.header = newColumns(names)
	}
	w.verbatim = cols.verbatim && len(cols.dialect.Delimiter) == 1 && w.delimiter < utf8.RuneSelf && !w.spreadsheet &&
		len(names) > 1 && slices.Equal(names, w.header.names.List)
	w.places = w.header.names.Place(names)
	if extra := slices.Index(w.places, -1); extra >= 0 && w.columns == nil {
		return fmt.Errorf("the row has a column %q, which the first row had not; name all the columns with the option WriteColumns", names[extra])
	}
	return nil
}

// copyRow appends the text of a row as it was read, without its end, if that is
// what record would write for it. It reports whether it did.
func (w *writer) copyRow(row Row) bool {
	width := len(w.places)
	ends, raw := row.data[:width], row.data[width:]
	from, to := row.cols().dialect.Delimiter[0], byte(w.delimiter)
	if len(raw) > shortRow {
		raw = row.cols().raw(row.data)
	}
	if endOf(row.data, raw, width-1) != len(raw) || len(raw) < width || // it is padded, cut or empty
		strings.IndexByte(raw, '"') >= 0 || from != to && strings.IndexByte(raw, to) >= 0 {
		return false
	}
	buf := append(w.buf, raw...)
	text, start := buf[len(w.buf):], 0
	for i := range len(ends) {
		end := endOf(row.data, raw, i)
		if start < end {
			if c := raw[start]; (c <= ' ' || c == '\\' || c >= utf8.RuneSelf) && w.needsQuotes(raw[start:end]) {
				return false
			}
		}
		if start = end + 1; end < len(text) {
			text[end] = to
		}
	}
	if string(text) == w.headerText {
		return false
	}
	w.buf, w.rows = buf, w.rows+1
	return true
}

// row writes the fields that at gives, each in its place.
func (w *writer) row(at func(int) string) error {
	if err := w.begin(); err != nil {
		return err
	}
	clear(w.fields)
	for i, place := range w.places {
		if place >= 0 {
			w.fields[place] = at(i)
		}
	}
	w.rows++
	start := len(w.buf)
	w.record(len(w.fields) == 1, false)
	// A row must not be taken for the header again. It differs by quotes, or else by its end.
	if len(w.fields) > 1 && string(w.buf[start:]) == w.headerText {
		w.buf = w.buf[:start]
		if w.record(false, true); string(w.buf[start:]) == w.headerText {
			w.buf = append(w.buf, '\r')
		}
	}
	return w.endRecord()
}

func (w *writer) begin() error {
	if w.headerText != "" || w.header == nil {
		return nil
	}
	w.fields = slices.Clone(w.header.names.List)
	if w.spreadsheet {
		w.buf = append(w.buf, "\uFEFF"...)
	}
	start := len(w.buf)
	w.record(true, csvlayout.MayBeDoubted(w.fields))
	w.headerText = string(w.buf[start:])
	return w.endRecord()
}

// record appends w.fields, with no line end. If detected, a reader will seek the delimiter
// in them.
func (w *writer) record(detected, quoteAll bool) {
	if w.spreadsheet {
		for i, field := range w.fields {
			w.fields[i] = asText(field)
		}
	}
	// Left bare, an empty row and another dialect's marks would be misread.
	empty := !slices.ContainsFunc(w.fields, func(field string) bool { return field != "" })
	quoteAll = quoteAll || empty || (detected || w.spreadsheet) && slices.ContainsFunc(w.fields, hasMarks)
	for i, field := range w.fields {
		if i > 0 {
			w.buf = utf8.AppendRune(w.buf, w.delimiter)
		}
		if quoteAll || w.needsQuotes(field) {
			w.buf = append(append(append(w.buf, '"'), strings.ReplaceAll(field, `"`, `""`)...), '"')
		} else {
			w.buf = append(w.buf, field...)
		}
	}
}

// needsQuotes is the rule of encoding/csv. It includes a leading space, which some
// readers trim, and \., which ends the data for PostgreSQL.
func (w *writer) needsQuotes(field string) bool {
	for i, r := range field {
		if r == w.delimiter || r == '"' || r == '\r' || r == '\n' || i == 0 && unicode.IsSpace(r) {
			return true
		}
	}
	return field == `\.`
}

func (w *writer) endRecord() error {
	if w.buf = append(w.buf, '\n'); len(w.buf) < 64<<10 {
		return nil
	}
	return w.drain()
}

func (w *writer) drain() error {
	_, err := bytes.NewReader(w.buf).WriteTo(w.to) // which notices a short write
	w.buf = w.buf[:0]
	return err
}

func hasMarks(field string) bool {
	return strings.ContainsAny(field, csvlayout.Delimiters+"\uFEFF") || strings.HasPrefix(strings.ToLower(field), "sep=")
}

// asText keeps a spreadsheet from taking field for a formula.
func asText(field string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(field))
	if field == "" || !strings.ContainsRune("=+-@＝＋－＠", first) && !strings.ContainsAny(field[:1], "\t\r\n\x00") {
		return field
	}
	if strings.Trim(field, "0123456789+-.,eE \u00a0\u202f") == "" {
		for _, s := range []cell.Spelling{{}, {DecimalComma: true}} {
			if _, err := s.Float(field); err == nil {
				return field
			}
		}
	}
	return "'" + field
}

func (w *writer) flush() error {
	if err := w.begin(); err != nil {
		return err
	}
	return w.drain()
}
