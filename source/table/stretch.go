package table

import (
	"bytes"
	"io"

	"github.com/transduce/transduce/internal/run"
)

// A stretch is the records from the start of a scanner up to a given length. It
// runs on to the end of a row that holds something, so that blank lines always
// share a part with the row that decides what they mean.
type stretch struct {
	*scanner
	length  int64
	unended bool // the last record held nothing
}

// peek finds the next record of the stretch, or returns io.EOF.
func (s *stretch) peek(rec *record) error {
	if s.Offset() >= s.length && !s.unended {
		return io.EOF
	}
	var err error
	if size, next := s.scanUsual(); size > 0 {
		*rec = record{end: size, next: next, lines: 1}
	} else {
		err = s.scan(rec, 0)
	}
	rec.bare = rec.fault == nil && rec.end == (s.width()-1)*len(s.delimiter)
	return err
}

// pass consumes the record that peek found.
func (s *stretch) pass(rec *record) {
	s.unended = rec.comment || rec.bare
	s.consume(rec)
}

// skim consumes the whole stretch, making no rows.
func (s *stretch) skim(halt *run.Halt) error {
	var rec record
	for slowUntil := int64(0); ; s.pass(&rec) {
		if s.Offset() >= slowUntil {
			if err := halt.Check(); err != nil {
				return err
			}
			s.leap()
			slowUntil = s.Offset() + int64(len(s.Data)-s.Pos)
		}
		if err := s.peek(&rec); err == io.EOF {
			return nil
		} else if err != nil {
			return s.fail(&rec, err)
		}
	}
}

// leap consumes the whole lines in the buffer that come before any quote and
// before the last row of the stretch. Counting them is enough.
func (s *stretch) leap() {
	ahead := s.Data[s.Pos:]
	ahead = ahead[:max(min(int64(len(ahead)), s.length-s.Offset()-1), 0)]
	if quote := bytes.IndexByte(ahead, '"'); quote >= 0 && !s.noQuotes {
		ahead = ahead[:quote]
	}
	ahead = ahead[:bytes.LastIndexByte(ahead, '\n')+1]
	s.line += bytes.Count(ahead, []byte("\n"))
	if bytes.IndexByte(ahead, '\r') >= 0 {
		s.line += bytes.Count(ahead, []byte("\r")) - bytes.Count(ahead, []byte("\r\n"))
	}
	s.Pos += len(ahead)
}
