package table

import (
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/transduce/transduce/internal/mark"
	"github.com/transduce/transduce/internal/text"
	"github.com/transduce/transduce/source"
)

// markBytes is how much is marked at once. It fits in the fastest cache, and is
// too little for a row of maxColumns.
const markBytes = 16 << 10

// A scanner cuts a stream into records. It is our own because encoding/csv has
// no size limit, rewrites CRLF inside quotes, reads a CR-only file as one
// record, and cannot be split.
//
// Its methods take offsets from the first unconsumed byte, so that the search
// for the header can look ahead. Only consume moves on.
type scanner struct {
	text.Buffer
	*config
	delimiter string
	line      int // of the first unconsumed byte

	// ends holds where the fields of the last record end.
	ends []uint32

	// The blocks describe the marked bytes that begin at markedFrom.
	blocks     []mark.Block
	markedFrom int64
	marked     int
	markedUTF8 bool // they are valid UTF-8
}

// A record is a stretch of the unconsumed bytes that holds one row or line.
type record struct {
	start, end int // without its line end
	next       int // where the one after it starts
	lines      int // that it spans
	comment    bool
	bare       bool // it is nothing but delimiters; set by peek
	// fault is what is wrong with it, faultLine lines below its start.
	fault     error
	faultLine int
}

func newScanner(r io.Reader, c *config, delimiter string, line int) *scanner {
	return &scanner{Buffer: text.NewBuffer(r, c.limit), config: c, delimiter: delimiter, line: line}
}

func (s *scanner) setDelimiter(delimiter string) {
	if delimiter != s.delimiter {
		s.delimiter, s.marked = delimiter, 0
	}
}

func (s *scanner) text(rec *record) []byte { return s.Data[s.Pos+rec.start : s.Pos+rec.end] }
func (s *scanner) width() int              { return len(s.ends) }

func (s *scanner) consume(rec *record) {
	s.Pos += rec.next
	s.line += rec.lines
}

// byteAt returns the byte at an offset, reading if need be.
func (s *scanner) byteAt(at int) (c byte, ok bool) {
	for s.Pos+at >= len(s.Data) {
		if !s.Fill() {
			return 0, false
		}
	}
	return s.Data[s.Pos+at], true
}

// marks returns a bit for each of the n bytes from an offset, set for a line
// end, a quote, and the last byte of the delimiter. At the end n is 0.
func (s *scanner) marks(at int) (mask uint64, n int) {
	i := s.Offset() + int64(at) - s.markedFrom
	if uint64(i) >= uint64(s.marked) {
		if _, ok := s.byteAt(at); !ok {
			return 0, 0
		}
		i = 0
		s.mark(at)
	}
	block, within := &s.blocks[uint(i)/mark.BlockBytes], uint(i)%mark.BlockBytes
	return (block.Delimiters | block.Quotes | block.LineEnds) >> within, min(int(mark.BlockBytes-within), s.marked-int(i))
}

// mark marks the bytes in the buffer from an offset, up to markBytes.
func (s *scanner) mark(at int) {
	data, quote := s.Data[s.Pos+at:], byte('"')
	if s.noQuotes {
		quote = '\n' // which is marked anyway, and is never within a row
	}
	data = data[:min(len(data), markBytes)]
	count := (len(data) + mark.BlockBytes - 1) / mark.BlockBytes
	s.blocks = slices.Grow(s.blocks[:0], count)[:count]
	s.markedFrom, s.marked, s.markedUTF8 = s.Offset()+int64(at), len(data), utf8.Valid(data)
	mark.Find(s.blocks, data, s.delimiter[len(s.delimiter)-1], quote)
}

// scan finds the record or comment at an offset. At the end it returns io.EOF.
// After any other error, the place of the next record is unknown.
func (s *scanner) scan(rec *record, at int) error {
	if s.comment != "" && s.hasPrefix(at, s.comment) {
		err := s.scanLine(rec, at)
		rec.comment = true
		return err
	}
	return s.scanRow(rec, at)
}

func (s *scanner) hasPrefix(at int, prefix string) bool {
	for i := range len(prefix) {
		if c, ok := s.byteAt(at + i); !ok || c != prefix[i] {
			return false
		}
	}
	return true
}

// scanLine finds the physical line at an offset, whatever quotes it has.
func (s *scanner) scanLine(rec *record, start int) error {
	*rec = record{start: start, end: start, lines: 1}
	for rec.end-start <= s.limit {
		c, ok := s.byteAt(rec.end)
		if !ok {
			return s.endAtEOF(rec, rec.end)
		}
		if c == '\r' || c == '\n' {
			return s.endAt(rec, rec.end)
		}
		rec.end++
	}
	return s.tooLong(rec, false, 0)
}

// endAt ends rec at the CR or LF at an offset.
func (s *scanner) endAt(rec *record, at int) error {
	if rec.end = at; at-rec.start > s.limit {
		return s.tooLong(rec, false, 0)
	}
	if rec.next = at + 1; s.Data[s.Pos+at] == '\r' && s.hasPrefix(at+1, "\n") {
		rec.next++
	}
	return nil
}

// endAtEOF ends rec where the bytes have run out. If that was by a failure, rec
// is broken and must not be delivered.
func (s *scanner) endAtEOF(rec *record, at int) error {
	rec.end, rec.next = at, at
	if s.Err != io.EOF || at == rec.start {
		return s.Err
	}
	return nil
}

// tooLong is the failure of rec, which has passed the limit, perhaps inside a
// quote that opened on the given line of it.
func (s *scanner) tooLong(rec *record, inQuotes bool, line int) error {
	if !inQuotes {
		rec.faultLine = 0
		return fmt.Errorf("the row is longer than %d bytes; raise the limit with the option MaxRowBytes", s.limit)
	}
	rec.faultLine = line - 1
	return fmt.Errorf(`the quote that opens on this line is not closed within %d bytes; `+
		`raise the limit with the option MaxRowBytes or, if " is not a quote in this file, use NoQuotes`, s.limit)
}

// fail returns err at the place of rec, which is the first unconsumed record.
func (s *scanner) fail(rec *record, err error) *source.Error {
	raw := s.text(rec)
	if rec.next == 0 { // it has no end, and may be huge
		raw = text.Head(raw)
	}
	return &source.Error{Name: s.input.Name, Line: s.line + rec.faultLine, Record: string(raw), Err: err}
}
