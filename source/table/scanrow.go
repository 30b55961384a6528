package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

const maxColumns = 1 << 16

var (
	errUnclosed = errors.New(`the quote that opens on this line is not closed; if " is not a quote in this file, use the option NoQuotes`)
	errAfter    = errors.New(`there is text after a closing quote; write a quote inside quotes as "", or use the option NoQuotes`)
	errWide     = fmt.Errorf("the row has more than %d columns, which is the limit; check the option Delimiter", maxColumns)
)

// Where scanRow is within a field.
const (
	unquoted = iota
	inQuotes
	afterQuote // after a quote that closes the field, unless another follows
)

// scanRow finds the row at an offset, and its fields. A quote opens a field only
// as its first byte.
func (s *scanner) scanRow(rec *record, start int) error {
	*rec = record{start: start, lines: 1}
	var (
		ends   = s.ends[:0]
		field  = start // where the current field starts
		state  = unquoted
		quotes quoting
		plain  = -1 // the delimiter, if it is one byte
	)
	if len(s.delimiter) == 1 {
		plain = int(s.delimiter[0])
	}
	for at := start; ; {
		mask, n := s.marks(at)
		// Stop just past the limit, so that the verdict does not depend on how
		// the bytes fall into blocks.
		if left := start + s.limit + 1 - at; left < n {
			mask, n = mask&(1<<left-1), left
		}
		data := s.Data[s.Pos:]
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
					rec.lines++
				}
			case c == '"' && i == field:
				state, quotes = inQuotes, quoting{line: rec.lines}
			case c == '"' && state == afterQuote && i == quotes.closed:
				state = inQuotes
			case lineEnd || c != '"' && (plain >= 0 || bytes.HasSuffix(data[field:i+1], []byte(s.delimiter))):
				end := i
				if !lineEnd {
					end -= len(s.delimiter) - 1
				}
				if state == afterQuote && end != quotes.closed && len(ends) < maxColumns && quotes.broken(rec, errAfter) {
					return s.endAt(rec, quotes.firstBreak)
				}
				ends, field, state = append(ends, uint32(end-start)), i+1, unquoted
				if lineEnd {
					if s.ends, rec.end = ends, i; len(ends) > maxColumns {
						return errWide
					}
					return s.endAt(rec, i)
				}
			}
		}
		at += n
		if rec.end = at; len(ends) >= maxColumns {
			return errWide
		} else if at-start > s.limit {
			return s.tooLong(rec, state == inQuotes, quotes.line)
		}
		if n > 0 {
			continue
		}
		if s.Err == io.EOF && (state == inQuotes && quotes.broken(rec, errUnclosed) ||
			state == afterQuote && at != quotes.closed && quotes.broken(rec, errAfter)) {
			return s.endAt(rec, quotes.firstBreak)
		}
		s.ends = append(ends, uint32(at-start))
		return s.endAtEOF(rec, at)
	}
}

// quoting is what scanRow knows of the quoted field that it is in.
type quoting struct {
	line       int // of the record, from 1, on which the quote opened
	closed     int // the offset after its last quote
	firstBreak int // the offset of the first line end inside it, or 0
}

// broken records that the field does not end as a quoted one must, and reports
// whether it ran over a line end. If so, the opening quote is most likely a
// stray one and what it swallowed are rows, so the record ends at firstBreak.
func (q *quoting) broken(rec *record, fault error) bool {
	if q.firstBreak > 0 {
		fault, rec.lines = errUnclosed, q.line
	}
	if rec.fault == nil {
		rec.fault, rec.faultLine = fault, q.line-1
	}
	return q.firstBreak > 0
}
