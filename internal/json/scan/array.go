// Package scan checks the syntax of JSON, and finds where its values end: in a text, or in an array of any size.
package scan

import (
	"bytes"
	"errors"
	"io"

	"github.com/transduce/transduce/internal/file/lines"
)

// An ArrayScanner cuts one JSON array into its elements, or a stream of objects and arrays into those, by
// brackets and quotes alone. Whether each is valid is for its decoder to say.
type ArrayScanner struct {
	buf   lines.Buffer
	limit int
	bare  bool // the elements have no brackets around them, and no commas between them
	state arrayState
	line  int // of the first unconsumed byte

	// Where the scanner is inside the current element.
	depth             int
	inString, escaped bool
}

type arrayState int

const (
	beforeArray arrayState = iota
	beforeFirst
	beforeElement
	inLongElement // which has been refused, and whose rest is still to come
	afterArray
)

var (
	errNoArray = errors.New("the input does not begin with [; if it has a value on each line, read it with source.JSONLines, " +
		`and if it has objects with no line ends between them, give that the option Separator("}{")`)
	errAfterArray = errors.New("there is text after the array; if the input has an array on each line, read it with source.JSONLines")
	errNoElement  = errors.New("there is no element between these marks; JSON allows no comma before a ] or another comma")
)

// NewArrayScanner returns a scanner over r, for elements of at most limit bytes.
func NewArrayScanner(r io.Reader, limit int) *ArrayScanner {
	return &ArrayScanner{buf: lines.NewBuffer(r, limit), limit: limit, line: 1}
}

// NewStreamScanner is [NewArrayScanner] for objects or arrays that follow each other, with any white space or none between them.
func NewStreamScanner(r io.Reader, limit int) *ArrayScanner {
	s := NewArrayScanner(r, limit)
	s.bare, s.state = true, beforeElement
	return s
}

// SkipLines passes over n lines before the array. It is called before Next, and returns the line that it has come to.
func (s *ArrayScanner) SkipLines(n int) (line int, _ error) {
	skipped, err := s.buf.SkipLines(n, lines.DefaultFormat.Separator)
	s.line += skipped
	return s.line, err
}

// Next is [lines.Scanner.Next] for an element, and also gives the line on which that begins.
func (s *ArrayScanner) Next() (element []byte, line int, err error) {
	for s.state == inLongElement {
		if size, ended := s.findEnd(0); ended {
			s.endElement(size)
		} else if s.consume(size); !s.buf.Fill() {
			return nil, s.line, s.cutShort()
		}
	}
	for {
		c, ok := s.skipSpace()
		switch {
		case !ok && (s.bare || s.state == afterArray):
			return nil, s.line, s.buf.Err
		case !ok:
			return nil, s.line, s.cutShort()
		case s.state == afterArray:
			return nil, s.line, errAfterArray
		case s.state == beforeArray && c != '[':
			return nil, s.line, errNoArray
		case s.state == beforeArray:
			s.consume(1)
			s.state = beforeFirst
		case s.state == beforeFirst && c == ']':
			s.endElement(0)
		case !s.bare && (c == ']' || c == ','):
			return nil, s.line, errNoElement
		default:
			line = s.line
			element, err = s.element()
			return element, line, err
		}
	}
}

func (s *ArrayScanner) element() ([]byte, error) {
	for size := 0; ; {
		var ended bool
		size, ended = s.findEnd(size)
		text := bytes.TrimRight(s.buf.Data[s.buf.Pos:][:size], space)
		switch {
		case len(text) > s.limit || size > s.limit+lines.ReadSize/2:
			if ended {
				s.endElement(size)
			} else {
				s.consume(size)
				s.state = inLongElement
			}
			return lines.Head(text), lines.TooLong(s.limit)
		case ended:
			s.endElement(size)
			return text, nil
		case !s.buf.Fill():
			return nil, s.cutShort()
		}
	}
}

// findEnd goes on through the current element from an offset in the unconsumed
// bytes. It returns the offset of the comma or bracket after it, or of their end.
// A bare element ends with its own last bracket, so any text before its first is a part of it.
func (s *ArrayScanner) findEnd(from int) (offset int, ended bool) {
	held := s.buf.Data[s.buf.Pos:]
	for i := from; i < len(held); i++ {
		switch c := held[i]; {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped = c != '"', c == '\\'
		case c == '"':
			s.inString = true
		case c == '[' || c == '{':
			s.depth++
		case s.depth == 0 && !s.bare && (c == ',' || c == ']'):
			return i, true
		case s.depth > 0 && (c == ']' || c == '}'):
			if s.depth--; s.depth == 0 && s.bare {
				return i + 1, true
			}
		}
	}
	return len(held), false
}

// endElement consumes size bytes, and any comma or bracket of the array after them.
func (s *ArrayScanner) endElement(size int) {
	if s.state = beforeElement; s.bare {
		s.consume(size)
		return
	} else if s.buf.Data[s.buf.Pos+size] == ']' {
		s.state = afterArray
	}
	s.consume(size + 1)
}

func (s *ArrayScanner) consume(size int) {
	s.line += bytes.Count(s.buf.Data[s.buf.Pos:][:size], []byte("\n"))
	s.buf.Pos += size
}

const space = " \t\r\n"

// skipSpace consumes white space, and returns the byte after it, if there is one.
func (s *ArrayScanner) skipSpace() (c byte, ok bool) {
	for {
		held := s.buf.Data[s.buf.Pos:]
		rest := bytes.TrimLeft(held, space)
		if s.consume(len(held) - len(rest)); len(rest) > 0 {
			return rest[0], true
		}
		if !s.buf.Fill() {
			return 0, false
		}
	}
}

// cutShort is the failure of an input that ends inside the array.
func (s *ArrayScanner) cutShort() error {
	if s.buf.Err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return s.buf.Err
}
