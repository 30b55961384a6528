package table

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/source/table/internal/cell"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
)

// A sheet is what all the records of one output have in common. It never changes, so workers share it.
type sheet struct {
	*writeConfig
	names      csvlayout.Names
	top        []byte // all that comes before the first row
	headerText string // as it is in top, with no line end
}

// newSheet returns the sheet with a header of names. The fields of its first row are nil if they are not known.
func newSheet(c *writeConfig, names, first []string) *sheet {
	s := &sheet{writeConfig: c, names: csvlayout.NewNames(names)}
	s.headerText = string(s.appendRecord(nil, slices.Clone(names), true, csvlayout.MayBeDoubted(names, first)))
	if s.spreadsheet {
		s.top = []byte("\uFEFF")
	}
	s.top = append(append(s.top, s.headerText...), '\n')
	return s
}

// pick returns, for each column of the header, its position among names, or -1. It
// also returns the position of the first of names that the header lacks, or -1.
func (s *sheet) pick(names []string) (picks []int, extra int) {
	picks, places := slices.Repeat([]int{-1}, len(s.names.List)), s.names.Place(names)
	for i, place := range places {
		if place >= 0 {
			picks[place] = i
		}
	}
	return picks, slices.Index(places, -1)
}

// appendRecord appends fields, which it may change, with no line end. If detected, a reader will seek
// the delimiter in them.
func (s *sheet) appendRecord(buf []byte, fields []string, detected, quoteAll bool) []byte {
	if s.spreadsheet {
		for i, field := range fields {
			fields[i] = asText(field)
		}
	}
	// Left bare, an empty row and another dialect's marks would be misread.
	empty := !slices.ContainsFunc(fields, func(field string) bool { return field != "" })
	quoteAll = quoteAll || empty || (detected || s.spreadsheet) && slices.ContainsFunc(fields, hasMarks)
	for i, field := range fields {
		if i > 0 {
			buf = s.delimiter.Append(buf)
		}
		if quoteAll {
			buf = cell.AppendQuoted(buf, field)
		} else {
			buf = s.delimiter.AppendCell(buf, field)
		}
	}
	return buf
}

// A recordWriter finishes the records of a sheet, on one goroutine.
type recordWriter struct {
	*sheet
	text   []byte   // of the record that is being rewritten
	fields []string // in text
}

// end ends the row that is in buf from start on. Its cells were written one by one, so it
// is written again if a rule for whole rows may apply.
func (w *recordWriter) end(buf []byte, start int) []byte {
	width, text := len(w.names.List), buf[start:]
	if width > 1 && !w.spreadsheet && len(text) > (width-1)*len(w.delimiter.Text) && string(text) != w.headerText {
		return append(buf, '\n')
	}
	w.text = append(w.text[:0], text...)
	w.fields = w.delimiter.Split(w.fields[:0], mem.String(w.text))
	buf = w.appendRecord(buf[:start], w.fields, width == 1, false)
	// A row must not be taken for the header again. It differs by quotes, or else by its end.
	if width > 1 && string(buf[start:]) == w.headerText {
		if buf = w.appendRecord(buf[:start], w.fields, false, true); string(buf[start:]) == w.headerText {
			buf = append(buf, '\r')
		}
	}
	return append(buf, '\n')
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
