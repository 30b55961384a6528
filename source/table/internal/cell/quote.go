package cell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/textfmt"
)

// A Delimiter separates the cells that are written, and so decides which need quotes.
type Delimiter struct {
	Text string
	// ascii is Text if that is one byte, and otherwise a quote, which is never plain either.
	ascii     byte
	inNumbers bool // a number, a time or a bool may hold it
}

// NewDelimiter returns the delimiter r.
func NewDelimiter(r rune) *Delimiter {
	d := &Delimiter{Text: string(r), ascii: '"', inNumbers: unicode.IsLetter(r) || strings.ContainsRune("0123456789+-.:", r)}
	if r < utf8.RuneSelf {
		d.ascii = byte(r)
	}
	return d
}

// Append appends d itself.
func (d *Delimiter) Append(buf []byte) []byte {
	if len(d.Text) == 1 {
		return append(buf, d.ascii)
	}
	return append(buf, d.Text...)
}

// AppendCell appends text, in quotes if it needs them.
func (d *Delimiter) AppendCell(buf []byte, text string) []byte {
	more, plain := textfmt.AppendPlain(buf, text, d.ascii)
	if plain && (text == "" || text[0] != ' ' && text[0] != '\\') || !d.NeedsQuotes(text) {
		return more
	}
	return AppendQuoted(more[:len(buf)], text)
}

// NeedsQuotes is the rule of encoding/csv. It includes a leading space, which some
// readers trim, and \., which ends the data for PostgreSQL.
func (d *Delimiter) NeedsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == d.ascii || c == '"' || c == '\r' || c == '\n' {
			return true
		}
	}
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(first) || text == `\.` || len(d.Text) > 1 && strings.Contains(text, d.Text)
}

// quoteFrom puts the cell that is in buf from start on in quotes, if it needs them.
func (d *Delimiter) quoteFrom(buf []byte, start int) []byte {
	text := mem.String(buf[start:])
	if !d.NeedsQuotes(text) {
		return buf
	}
	both := AppendQuoted(buf, text)
	return append(both[:start], both[len(buf):]...)
}

// quoteNumberFrom is quoteFrom for a number, a time or a bool.
func (d *Delimiter) quoteNumberFrom(buf []byte, start int) []byte {
	if d.inNumbers {
		return d.quoteFrom(buf, start)
	}
	return buf
}

// AppendQuoted appends text in quotes, with each of its own doubled.
func AppendQuoted(buf []byte, text string) []byte {
	buf = append(buf, '"')
	for i := strings.IndexByte(text, '"'); i >= 0; i = strings.IndexByte(text, '"') {
		buf, text = append(append(buf, text[:i+1]...), '"'), text[i+1:]
	}
	return append(append(buf, text...), '"')
}

// Split appends to cells the texts of a record whose cells were written by AppendCell.
func (d *Delimiter) Split(cells []string, record string) []string {
	for more := true; more; {
		var text string
		if strings.HasPrefix(record, `"`) {
			end := 0
			for end < len(record) && record[end] == '"' { // which opens the cell, or is the second of a pair
				end += 2 + strings.IndexByte(record[end+1:], '"')
			}
			text = strings.ReplaceAll(record[1:end-1], `""`, `"`)
			record, more = strings.CutPrefix(record[end:], d.Text)
		} else {
			text, record, more = strings.Cut(record, d.Text)
		}
		cells = append(cells, text)
	}
	return cells
}
