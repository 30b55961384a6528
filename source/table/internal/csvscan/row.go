package csvscan

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/bits"

	"github.com/transduce/transduce/internal/remedy"
)

// MaxColumns bounds the fields of a row.
const MaxColumns = 1 << 16

// ErrWide is the failure of a row with more than MaxColumns.
var ErrWide = remedy.Errorf("the row has more than %d columns, which is the limit; check %v", MaxColumns, remedy.Delimiter.Option())

// The faults of quotes.
var (
	ErrUnclosed = errors.New("the quote that opens on this line is not closed")
	ErrAfter    = errors.New("there is text after a closing quote")
)

// Where ScanRow is within a field.
const (
	unquoted = iota
	inQuotes
	afterQuote // after a quote that closes the field, unless another follows
)

// ScanRow finds the row at an offset, and its fields. A quote opens a field only
// as its first byte, or its first after spaces that are trimmed.
func (s *Scanner) ScanRow(rec *Record, start int) error {
	*rec = Record{Start: start, Lines: 1}
	var (
		d      = &s.dialect
		field  = start // where the current field starts
		state  = unquoted
		quotes quoting
		simple = -1 // the delimiter, if it is one byte and no rule bears on it
	)
	if s.ends = s.ends[:0]; d.hasShortCut() {
		simple = int(d.Delimiter[0])
	}
	for at := start; ; {
		mask, n := s.marksAt(at)
		// Stop just past the limit, so that the verdict does not depend on how
		// the bytes fall into blocks.
		if left := start + d.Limit + 1 - at; left < n {
			mask, n = mask&(1<<left-1), left
		}
		data := s.Unconsumed()
		for ; mask != 0; mask &= mask - 1 {
			i := at + bits.TrailingZeros64(mask)
			c := data[i]
			if int(c) == simple && state == unquoted {
				s.ends, field = append(s.ends, uint32(i-start)), i+1
				continue
			}
			lineEnd, end := c == '\n' || c == '\r', i // end is where the mark begins
			if !lineEnd && c != '"' && len(d.Delimiter) > 1 {
				if !bytes.HasSuffix(data[field:i+1], []byte(d.Delimiter)) {
					continue
				}
				end -= len(d.Delimiter) - 1
			}
			crlf := c == '\n' && i > start && data[i-1] == '\r' // whose CR has been dealt with
			escaped := (d.Rules&Backslash != 0 || d.Rules&QuotedBackslash != 0 && state == inQuotes) && endsInEscape(data[field:end])
			switch {
			case crlf:
			case lineEnd && (state == inQuotes || escaped):
				if rec.Lines++; state == inQuotes {
					quotes.firstBreak = cmp.Or(quotes.firstBreak, i)
				}
			case escaped || state == inQuotes && c != '"':
			case state == inQuotes:
				state, quotes.closed = afterQuote, i+1
			case c == '"':
				if state == afterQuote && i == quotes.closed {
					state = inQuotes
				} else if d.trims(TrimLeft, data[field:i]) {
					state, quotes = inQuotes, quoting{line: rec.Lines}
				}
			case state == afterQuote && !d.trims(TrimRight, data[quotes.closed:end]) && len(s.ends) < MaxColumns && quotes.broken(rec, ErrAfter):
				return s.endAt(rec, quotes.firstBreak)
			case lineEnd:
				return cmp.Or(s.endLastField(rec, data[field:i], i), s.endAt(rec, i))
			case d.spaceRuns() && i == field:
				field = i + 1 // and the next field's text begins with the spaces
			default:
				s.ends, field, state = append(s.ends, uint32(end-start)), i+1, unquoted
			}
		}
		at += n
		switch rec.End = at; {
		case len(s.ends) >= MaxColumns:
			return ErrWide
		case at-start > d.Limit:
			err := s.tooLong(rec, state == inQuotes, quotes.line)
			if state != inQuotes || quotes.firstBreak == 0 {
				return err
			}
			rec.Lines, rec.Fault, rec.Overlong = quotes.line, err, true
			return s.endAt(rec, quotes.firstBreak)
		case n > 0:
			continue
		case s.buf.Err == io.EOF && (state == inQuotes && quotes.broken(rec, ErrUnclosed) ||
			state == afterQuote && !d.trims(TrimRight, data[quotes.closed:at]) && quotes.broken(rec, ErrAfter)):
			return s.endAt(rec, quotes.firstBreak)
		}
		return cmp.Or(s.endLastField(rec, data[field:at], at), s.endAtEOF(rec, at))
	}
}

// endLastField ends the field that has the given text, and with it rec, at an offset.
func (s *Scanner) endLastField(rec *Record, text []byte, at int) error {
	if rec.End = at; len(s.ends) == 0 || !s.dialect.spaceRuns() || !s.dialect.trims(TrimLeft, text) {
		s.ends = append(s.ends, uint32(at-rec.Start))
	}
	if len(s.ends) > MaxColumns {
		return ErrWide
	}
	return nil
}

// trims reports whether nothing is left of text, on the given side of a field.
func (d *Dialect) trims(side Rules, text []byte) bool {
	return len(text) == 0 || d.Rules&side != 0 && len(bytes.TrimRight(text, blanks)) == 0
}

// endsInEscape reports whether text ends in a backslash that is not itself escaped.
func endsInEscape(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }

// CountDelimiters returns how often each byte of candidates ends a field of the
// row at an offset, if any of them may. Spaces may surround quotes.
func (s *Scanner) CountDelimiters(at int, candidates string) (counts [256]int) {
	before := s.dialect
	lenient := before
	lenient.Delimiter, lenient.Rules = candidates[:1], before.Rules|TrimLeft|TrimRight
	s.SetDialect(lenient)
	s.candidates = candidates
	var rec Record
	_ = s.ScanRow(&rec, at) // a failure is for the scan with the chosen delimiter to report
	s.candidates = ""
	s.SetDialect(before)
	for _, end := range s.ends {
		if at+int(end) < rec.End {
			counts[s.Unconsumed()[at+int(end)]]++
		}
	}
	return counts
}

// quoting is what ScanRow knows of the quoted field that it is in.
type quoting struct {
	line       int // of the record, from 1, on which the quote opened
	closed     int // the offset after its last quote
	firstBreak int // the offset of the first line end inside it, or 0
}

// broken records that the field does not end as a quoted one must, and reports
// whether it ran over a line end. If so, the opening quote is most likely a
// stray one and what it swallowed are rows, so the record ends at firstBreak.
func (q *quoting) broken(rec *Record, fault error) bool {
	if q.firstBreak > 0 {
		fault, rec.Lines = ErrUnclosed, q.line
	}
	if rec.Fault == nil {
		rec.Fault, rec.FaultLine = fault, q.line-1
	}
	return q.firstBreak > 0
}
