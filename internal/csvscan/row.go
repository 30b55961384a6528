package csvscan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// MaxColumns bounds the fields of a row.
const MaxColumns = 1 << 16

var (
	errUnclosed = errors.New(`the quote that opens on this line is not closed; if " is not a quote in this file, use the option NoQuotes`)
	errAfter    = errors.New(`there is text after a closing quote; write a quote inside quotes as "", or use the option NoQuotes`)
	// ErrWide is the failure of a row with more than MaxColumns.
	ErrWide = fmt.Errorf("the row has more than %d columns, which is the limit; check the option Delimiter", MaxColumns)
)

// Where ScanRow is within a field.
const (
	unquoted = iota
	inQuotes
	afterQuote // after a quote that closes the field, unless another follows
)

// ScanRow finds the row at an offset, and its fields. A quote opens a field only
// as its first byte.
func (s *Scanner) ScanRow(rec *Record, start int) error {
	*rec = Record{Start: start, Lines: 1}
	var (
		ends   = s.ends[:0]
		field  = start // where the current field starts
		state  = unquoted
		quotes quoting
		plain  = -1 // the delimiter, if it is one byte
	)
	if len(s.dialect.Delimiter) == 1 {
		plain = int(s.dialect.Delimiter[0])
	}
	for at := start; ; {
		mask, n := s.marksAt(at)
		// Stop just past the limit, so that the verdict does not depend on how
		// the bytes fall into blocks.
		if left := start + s.dialect.Limit + 1 - at; left < n {
			mask, n = mask&(1<<left-1), left
		}
		data := s.unconsumed()
		for ; mask != 0; mask &= mask - 1 {
			i := at + bits.TrailingZeros64(mask)
			c := data[i]
			if int(c) == plain && state == unquoted {
				ends, field = append(ends, uint32(i-start)), i+1
				continue
			}
			switch lineEnd := c == '\n' || c == '\r'; {
			case state == inQuotes:
				if c == '"' {
					state, quotes.closed = afterQuote, i+1
				} else if lineEnd && (c == '\r' || data[i-1] != '\r') {
					quotes.firstBreak = cmp.Or(quotes.firstBreak, i)
					rec.Lines++
				}
			case c == '"' && (i == field || s.candidates != "" && len(bytes.TrimRight(data[field:i], " ")) == 0):
				state, quotes = inQuotes, quoting{line: rec.Lines}
			case c == '"' && state == afterQuote && i == quotes.closed:
				state = inQuotes
			case lineEnd || c != '"' && (plain >= 0 || bytes.HasSuffix(data[field:i+1], []byte(s.dialect.Delimiter))):
				end := i
				if !lineEnd {
					end -= len(s.dialect.Delimiter) - 1
				}
				if state == afterQuote && end != quotes.closed && len(ends) < MaxColumns && quotes.broken(rec, errAfter) {
					s.ends = ends
					return s.endAt(rec, quotes.firstBreak)
				}
				ends, field, state = append(ends, uint32(end-start)), i+1, unquoted
				if lineEnd {
					if s.ends, rec.End = ends, i; len(ends) > MaxColumns {
						return ErrWide
					}
					return s.endAt(rec, i)
				}
			}
		}
		at += n
		if s.ends, rec.End = ends, at; len(ends) >= MaxColumns {
			return ErrWide
		} else if at-start > s.dialect.Limit {
			return s.tooLong(rec, state == inQuotes, quotes.line)
		}
		if n > 0 {
			continue
		}
		if s.buf.Err == io.EOF && (state == inQuotes && quotes.broken(rec, errUnclosed) ||
			state == afterQuote && at != quotes.closed && quotes.broken(rec, errAfter)) {
			return s.endAt(rec, quotes.firstBreak)
		}
		s.ends = append(ends, uint32(at-start))
		return s.endAtEOF(rec, at)
	}
}

// CountDelimiters returns how often each byte of candidates ends a field of the
// row at an offset, if any of them may. Spaces may precede an opening quote.
func (s *Scanner) CountDelimiters(at int, candidates string) (counts [256]int) {
	dialect := s.dialect
	dialect.Delimiter = candidates[:1]
	s.SetDialect(dialect)
	s.candidates = candidates
	defer func() { s.candidates = "" }()
	var rec Record
	_ = s.ScanRow(&rec, at) // a failure is for the scan with the chosen delimiter to report
	for _, end := range s.ends {
		if at+int(end) < rec.End {
			counts[s.unconsumed()[at+int(end)]]++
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
		fault, rec.Lines = errUnclosed, q.line
	}
	if rec.Fault == nil {
		rec.Fault, rec.FaultLine = fault, q.line-1
	}
	return q.firstBreak > 0
}
