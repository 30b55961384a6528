// Package csvscan finds the records and fields of a delimited file, and divides
// such a file into parts.
//
// It is our own because encoding/csv has no size limit, rewrites CRLF inside
// quotes, reads a CR-only file as one record, and cannot be split.
// [Scanner.ScanRow] defines the grammar, and [Scanner.ScanFast] is the short cut
// for well-formed rows.
package csvscan

import (
	"fmt"
	"io"
	"sync"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/remedy"
)

// A Position is the start of a record in a file.
type Position struct {
	Offset int64
	Line   int
}

// A Scanner cuts a stream into records.
//
// Its methods take offsets from the first unconsumed byte, so that the search
// for the header can look ahead. Only Consume and ScanFast move on.
type Scanner struct {
	buf     lines.Buffer
	dialect Dialect
	base    int64 // the offset in the file at which the stream begins
	line    int   // of the first unconsumed byte

	ends  []uint32 // of the fields that ScanRow last found, from the start of their row
	marks marks
	index index
	// candidates is set during CountDelimiters, when each of its bytes delimits.
	candidates string
}

// A Record is the place of one row or line among the unconsumed bytes.
type Record struct {
	Start, End int // without its line end
	Next       int // where the one after it starts
	Lines      int // how many it spans
	// Comment and Empty are set by Scan. An empty record has only delimiters.
	Comment, Empty bool
	// Fault is what is wrong with its quotes, FaultLine lines below its start.
	Fault     error
	FaultLine int
	// Overlong is set if that is a quote which is not closed within the limit. The record
	// then ends with that line, which is right only if the quote is a stray one.
	Overlong bool
}

// NewScanner returns a scanner over r, which begins at the given place in a file.
//
//go:noinline
func NewScanner(r io.Reader, dialect Dialect, start Position) *Scanner {
	s := &Scanner{buf: lines.NewBuffer(r, dialect.Limit), dialect: dialect, base: start.Offset, line: start.Line}
	if spare, ok := spares.Get().(*Scanner); ok {
		s.marks, s.index = spare.marks, spare.index
	}
	return s
}

// spares has the empty lists of scanners that have been released, since a fold makes one for each part.
var spares sync.Pool

// Release gives the buffers of s to a later scanner. Neither s nor any bytes that it has returned may be used again.
func (s *Scanner) Release() {
	s.buf.Release()
	x := &s.index
	spares.Put(&Scanner{
		marks: marks{blocks: s.marks.blocks[:0]},
		index: index{rowEnds: x.rowEnds[:0], fieldEnds: x.fieldEnds[:0], rowMasks: x.rowMasks[:0], fieldMasks: x.fieldMasks[:0]},
	})
	*s = Scanner{}
}

// Dialect returns the dialect in use.
func (s *Scanner) Dialect() Dialect { return s.dialect }

// SetDialect changes the dialect of the records that are scanned next.
func (s *Scanner) SetDialect(dialect Dialect) {
	if dialect != s.dialect {
		s.dialect, s.marks.size, s.index.rowEnds = dialect, 0, s.index.rowEnds[:0]
	}
}

// Position returns the place of the first unconsumed byte.
func (s *Scanner) Position() Position { return Position{s.base + s.buf.Offset(), s.line} }

// ReadErr returns what ended the stream, be it io.EOF or a failure, or nil.
func (s *Scanner) ReadErr() error { return s.buf.Err }

// Text returns the bytes of rec, which are valid until the next scan.
func (s *Scanner) Text(rec *Record) []byte { return s.Unconsumed()[rec.Start:rec.End] }

// Ends returns where the fields of the row last scanned end, from its start.
func (s *Scanner) Ends() []uint32 { return s.ends }

// RawFields returns the text of each field of rec, which is the row last scanned.
func (s *Scanner) RawFields(rec *Record) []string {
	raw, fields, start := string(s.Text(rec)), make([]string, len(s.ends)), 0
	for i, end := range s.ends {
		fields[i], start = raw[start:end], int(end)+len(s.dialect.Delimiter)
	}
	return fields
}

// Holds reports whether the byte at an offset has been read already.
func (s *Scanner) Holds(at int) bool { return at < len(s.Unconsumed()) }

// EndsInCRLF reports whether rec does.
func (s *Scanner) EndsInCRLF(rec *Record) bool { return rec.Next-rec.End == len("\r\n") }

// Consume moves on to the record after rec.
func (s *Scanner) Consume(rec *Record) {
	s.buf.Pos += rec.Next
	s.line += rec.Lines
}

// Unconsumed returns the bytes that have been read and not consumed.
func (s *Scanner) Unconsumed() []byte { return s.buf.Data[s.buf.Pos:] }

// byteAt returns the byte at an offset, reading if need be.
func (s *Scanner) byteAt(at int) (c byte, ok bool) {
	for s.buf.Pos+at >= len(s.buf.Data) {
		if !s.buf.Fill() {
			return 0, false
		}
	}
	return s.buf.Data[s.buf.Pos+at], true
}

// Scan finds the row or comment at an offset. At the end it returns io.EOF.
// After any other error, the place of the next record is unknown.
func (s *Scanner) Scan(rec *Record, at int) error {
	if s.IsComment(at) {
		err := s.ScanLine(rec, at)
		rec.Comment = true
		return err
	}
	err := s.ScanRow(rec, at)
	onlyDelimiters := rec.End-rec.Start == (len(s.ends)-1)*len(s.dialect.Delimiter)
	rec.Empty = rec.Fault == nil && (onlyDelimiters || err == nil && s.dialect.trimsToNothing(s.Text(rec)))
	return err
}

// IsComment reports whether the line at an offset is a comment.
func (s *Scanner) IsComment(at int) bool {
	return s.dialect.Comment != "" && s.hasPrefix(at, s.dialect.Comment)
}

func (s *Scanner) hasPrefix(at int, prefix string) bool {
	for i := range len(prefix) {
		if c, ok := s.byteAt(at + i); !ok || c != prefix[i] {
			return false
		}
	}
	return true
}

// ScanLine finds the physical line at an offset, whatever quotes it has.
func (s *Scanner) ScanLine(rec *Record, start int) error {
	*rec = Record{Start: start, End: start, Lines: 1}
	for rec.End-start <= s.dialect.Limit {
		c, ok := s.byteAt(rec.End)
		if !ok {
			return s.endAtEOF(rec, rec.End)
		}
		if c == '\r' || c == '\n' {
			return s.endAt(rec, rec.End)
		}
		rec.End++
	}
	return s.tooLong(rec, false, 0)
}

// endAt ends rec at the CR or LF at an offset.
func (s *Scanner) endAt(rec *Record, at int) error {
	if rec.End = at; at-rec.Start > s.dialect.Limit {
		return s.tooLong(rec, false, 0)
	}
	if rec.Next = at + 1; s.Unconsumed()[at] == '\r' && s.hasPrefix(at+1, "\n") {
		rec.Next++
	}
	return nil
}

// endAtEOF ends rec where the bytes have run out. If that was by a failure, rec
// is broken and must not be delivered.
func (s *Scanner) endAtEOF(rec *Record, at int) error {
	rec.End, rec.Next = at, at
	if s.buf.Err != io.EOF || at == rec.Start {
		return s.buf.Err
	}
	return nil
}

// RaiseLimit ends a message that has given the limit on the bytes of a row.
var RaiseLimit = remedy.Clause("; raise the limit with %v", remedy.MaxRowBytes.Option()).Or(", which is the limit")

// tooLong is the failure of rec, which has passed the limit, perhaps inside a
// quote that opened on the given line of it.
func (s *Scanner) tooLong(rec *Record, inQuotes bool, line int) error {
	if !inQuotes {
		rec.FaultLine = 0
		return remedy.Errorf("the row is longer than %d bytes%v", s.dialect.Limit, RaiseLimit)
	}
	rec.FaultLine = line - 1
	return remedy.Errorf(`the quote that opens on this line is not closed within %d bytes%v if " is not a quote in this file, use %v`, s.dialect.Limit,
		remedy.Clause("; raise the limit with %v or,", remedy.MaxRowBytes.Option()).Or(", which is the limit;"), remedy.NoQuotes.Name())
}

// An Error is a failure at a record. Package table makes a source.Error of it.
type Error struct {
	Line   int
	Record string
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Fail returns err at the place of rec, which is the first unconsumed record.
//
//go:noinline
func (s *Scanner) Fail(rec *Record, err error) *Error {
	raw := s.Text(rec)
	if rec.Next == 0 { // it has no end, and may be huge
		raw = lines.Head(raw)
	}
	return &Error{Line: s.line + rec.FaultLine, Record: string(raw), Err: err}
}
