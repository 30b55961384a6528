// Package lines finds the lines in a stream of bytes, or in the parts of a file.
package lines

import (
	"bytes"
	"io"
	"slices"
)

// A Scanner cuts a stream into lines.
type Scanner struct {
	buf      Buffer
	format   Format
	skipping bool // the rest of a line that was too long is still to come
}

// NewScanner returns a scanner over r.
//
//go:noinline
func NewScanner(r io.Reader, format Format) *Scanner {
	return &Scanner{buf: NewBuffer(r, format.Limit), format: format}
}

// Release is [Buffer.Release].
func (s *Scanner) Release() { s.buf.Release() }

// Skip is [Buffer.SkipLines], for a scanner whose Next has not been called.
func (s *Scanner) Skip(n int) (skipped int, _ error) { return s.buf.SkipLines(n, s.format.Separator) }

// Next returns the next line, which is valid until the next call. At the end it
// returns io.EOF. After a failed read it returns that failure, and not the line
// that it broke. With a TooLong it returns the start of the line, and can go on
// from the line after.
func (s *Scanner) Next() ([]byte, error) {
	// A short cut for the usual line, which saves two calls.
	if b, f := &s.buf, &s.format; len(f.Bytes) == 1 && !s.skipping {
		held := b.Data[b.Pos:]
		if i := bytes.IndexByte(held, f.Bytes[0]); uint(i) <= uint(f.Limit) {
			b.Pos += i + 1
			return slices.Clip(f.Trim(held[:i])), nil
		}
	}
	return s.next()
}

func (s *Scanner) next() ([]byte, error) {
	b, f := &s.buf, &s.format
	for searched := 0; ; {
		held := b.Data[b.Pos:]
		if i := f.Index(held[searched:]); i >= 0 {
			i += searched
			b.Pos += i + len(f.Bytes)
			if !s.skipping {
				return s.deliver(f.Trim(held[:i]))
			}
			s.skipping, searched = false, 0
			continue
		}
		searched = max(len(held)-len(f.Bytes)+1, 0) // the rest may begin a separator
		if s.skipping {
			b.Pos, searched = b.Pos+searched, 0
		} else if len(held) > f.reach() {
			s.skipping = true
			return s.deliver(held)
		}
		if !b.Fill() {
			last := b.Data[b.Pos:]
			if b.Err != io.EOF || len(last) == 0 || s.skipping {
				return nil, b.Err
			}
			b.Pos = len(b.Data)
			return s.deliver(last)
		}
	}
}

func (s *Scanner) deliver(line []byte) ([]byte, error) {
	if len(line) > s.format.Limit {
		return Head(line), TooLong(s.format.Limit)
	}
	return slices.Clip(line), nil // so that an append cannot reach the next line
}

// Head returns as much of an overlong record as an error should hold.
func Head(record []byte) []byte { return record[:min(len(record), 1024)] }
