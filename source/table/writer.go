package table

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A writer is one run of Write or WriteStructs.
type writer struct {
	writeConfig
	buf *bufio.Writer
	csv *csv.Writer // which writes straight into buf

	header *columns // nil until it is known
	begun  bool     // it has been written
	places []int    // of the incoming fields in the header, or -1
	floats []int    // which of the incoming fields csvutil has made of floats
	fields []string
	rows   int
}

func newWriter(w io.Writer, c writeConfig) *writer {
	// The wrapper keeps bufio from adopting a w that is itself a bufio.Writer.
	out := &writer{writeConfig: c, buf: bufio.NewWriterSize(struct{ io.Writer }{w}, 64<<10)}
	out.csv = csv.NewWriter(out.buf)
	out.csv.Comma = c.delimiter
	if c.columns != nil {
		out.header = newColumns(c.columns)
	}
	return out
}

// expect says which columns the next rows have.
func (w *writer) expect(names []string) error {
	if w.header == nil {
		w.header = newColumns(names)
	}
	w.places = w.header.place(names)
	if extra := slices.Index(w.places, -1); extra >= 0 && w.columns == nil {
		return fmt.Errorf("the row has a column %q, which the first row had not; name all the columns with the option WriteColumns", names[extra])
	}
	return nil
}

// Write is how csvutil hands over a row.
func (w *writer) Write(fields []string) error {
	// It gives a million as 1E+06, where people expect what encoding/json gives.
	for _, i := range w.floats {
		if f, err := strconv.ParseFloat(fields[i], 64); err == nil && 1e-6 <= math.Abs(f) && math.Abs(f) < 1e21 {
			fields[i] = strconv.FormatFloat(f, 'f', -1, 64)
		}
	}
	return w.row(func(i int) string { return fields[i] })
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
	return w.record(len(w.fields) == 1)
}

func (w *writer) begin() error {
	if w.begun || w.header == nil {
		return nil
	}
	w.begun, w.fields = true, slices.Clone(w.header.names)
	if w.spreadsheet {
		_, _ = w.buf.WriteString("\uFEFF") // buf keeps its error for the next write
	}
	return w.record(true)
}

// record writes w.fields. If detected, a reader will seek the delimiter in them.
func (w *writer) record(detected bool) error {
	if w.spreadsheet {
		for i, field := range w.fields {
			w.fields[i] = asText(field)
		}
	}
	// encoding/csv cannot be told to quote, and leaves bare two things that
	// would be misread: an empty row, and another dialect's marks.
	empty := !slices.ContainsFunc(w.fields, func(field string) bool { return field != "" })
	if !empty && (!detected && !w.spreadsheet || !slices.ContainsFunc(w.fields, hasMarks)) {
		return w.csv.Write(w.fields)
	}
	for i, field := range w.fields {
		w.fields[i] = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
	}
	_, err := w.buf.WriteString(strings.Join(w.fields, string(w.delimiter)) + "\n")
	return err
}

func hasMarks(field string) bool {
	return strings.ContainsAny(field, delimiters+"\uFEFF") || strings.HasPrefix(strings.ToLower(field), "sep=")
}

// asText keeps a spreadsheet from taking field for a formula.
func asText(field string) string {
	start := strings.TrimSpace(field)
	if start == "" || !strings.ContainsAny(start[:1], "=+-@") && !strings.ContainsAny(field[:1], "\t\r") {
		return field
	}
	if strings.Trim(field, "0123456789+-.,eE \u00a0\u202f") == "" {
		for _, s := range []spelling{{}, {decimalComma: true}} {
			if _, err := s.float(field); err == nil {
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
	return w.buf.Flush()
}
