package csvscan

import (
	"bytes"
	"io"
)

// Skim consumes the records that start before an offset in the file, and does no
// more with them than to count their lines.
func (s *Scanner) Skim(before int64) error {
	var rec Record
	for leapAt := int64(0); ; s.Consume(&rec) {
		if s.buf.Offset() >= leapAt && s.dialect.Rules&Backslash == 0 { // once for each buffer, since it looks at all of that
			leapAt = s.buf.Offset() + int64(len(s.Unconsumed()))
			s.leap(before)
		}
		for s.skipIndexed(before) {
		}
		if s.Position().Offset >= before {
			return nil
		}
		if err := s.Scan(&rec, 0); err == io.EOF {
			return nil
		} else if err != nil {
			return s.Fail(&rec, err)
		}
	}
}

// leap consumes the whole lines in the buffer that end before any quote, and
// before an offset in the file.
func (s *Scanner) leap(before int64) {
	ahead := s.Unconsumed()
	ahead = ahead[:max(min(int64(len(ahead)), before-s.Position().Offset), 0)]
	if quote := bytes.IndexByte(ahead, '"'); quote >= 0 && !s.dialect.NoQuotes {
		ahead = ahead[:quote]
	}
	ahead = ahead[:bytes.LastIndexByte(ahead, '\n')+1]
	s.line += bytes.Count(ahead, []byte("\n"))
	if bytes.IndexByte(ahead, '\r') >= 0 {
		s.line += bytes.Count(ahead, []byte("\r")) - bytes.Count(ahead, []byte("\r\n"))
	}
	s.buf.Pos += len(ahead)
}

// skipIndexed consumes the rows of one index, and reports whether it did. It
// leaves an index that reaches an offset in the file.
func (s *Scanner) skipIndexed(before int64) bool {
	x, data := &s.index, s.indexed()
	if data == nil {
		return false
	}
	end := afterLineEnd(data, x.rowEnds[len(x.rowEnds)-1])
	if s.base+x.from+int64(end) > before {
		return false
	}
	s.buf.Pos, s.line = s.buf.Pos+int(end-x.start), s.line+len(x.rowEnds)-x.row
	x.row, x.start = len(x.rowEnds), end
	return true
}
