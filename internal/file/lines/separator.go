package lines

import (
	"bytes"
	"fmt"

	"github.com/transduce/transduce/internal/arg"
)

// maxSeparator lets an index record a place within a separator in one byte.
const maxSeparator = 255

// A Separator says where lines end. Occurrences are taken from left to right
// and never overlap, as with strings.Split.
type Separator struct {
	Bytes []byte
	// Overlaps is set if two occurrences can share bytes, as "aa" does in "aaa".
	// Whether one of them ends a line then depends on what came before.
	Overlaps bool
	crlf     bool // a CR before it belongs to it
}

// Newline is the default separator: LF or CRLF.
var Newline = Separator{Bytes: []byte{'\n'}, crlf: true}

// NewSeparator returns the separator that is exactly sep, which was passed to fn.
func NewSeparator(fn, sep string) Separator {
	arg.Check(sep != "" && len(sep) <= maxSeparator, fn, "the separator must be 1 to 255 bytes long")
	s := Separator{Bytes: []byte(sep)}
	for n := 1; n < len(sep); n++ {
		s.Overlaps = s.Overlaps || sep[:n] == sep[len(sep)-n:]
	}
	return s
}

// Index returns where the first separator in data begins, or -1.
func (s *Separator) Index(data []byte) int {
	if len(s.Bytes) == 1 {
		return bytes.IndexByte(data, s.Bytes[0])
	}
	return bytes.Index(data, s.Bytes)
}

// Trim returns the line that a separator followed, without what belongs to that.
func (s *Separator) Trim(line []byte) []byte {
	if last := len(line) - 1; s.crlf && last >= 0 && line[last] == '\r' {
		return line[:last]
	}
	return line
}

// indexCertain returns where the first occurrence at or after from begins that
// ends a line whatever precedes data, or -1. That is one which no earlier
// occurrence overlaps; so from must leave len(s.Bytes)-1 bytes to look back on,
// unless data is the start of the text.
func (s *Separator) indexCertain(data []byte, from int) int {
	for from < len(data) {
		i := s.Index(data[from:])
		if i < 0 {
			break
		}
		at, size := from+i, len(s.Bytes)
		if !s.Overlaps || !bytes.Contains(data[max(at-size+1, 0):at+size-1], s.Bytes) {
			return at
		}
		from = at + 1
	}
	return -1
}

// A Format says how a text is cut into lines.
type Format struct {
	Separator
	Limit int // on the bytes in a line
}

// DefaultFormat is the format that no option has changed.
var DefaultFormat = Format{Newline, DefaultLimit}

// Limit returns the bound n, which was passed to fn, within MaxLimit.
func Limit(fn string, n int) int {
	arg.AtLeast(1, n, fn, "n")
	return min(n, MaxLimit)
}

// reach returns how many bytes may pass with no separator before the line that
// they begin is sure to be too long.
func (f *Format) reach() int { return f.Limit + len(f.Bytes) }

// First returns the first line of a text that is all in memory, and the bytes
// that it takes with its end. It gives up a little past the limit.
func (f *Format) First(text []byte) (line []byte, size int) {
	text = text[:min(len(text), f.reach()+1)]
	if i := f.Index(text); i >= 0 {
		return f.Trim(text[:i]), i + len(f.Bytes)
	}
	return text, len(text)
}

// TooLong is the failure of a line past its limit, which is the value.
type TooLong int

func (t TooLong) Error() string {
	return fmt.Sprintf("line is longer than %d bytes; raise the limit with the option MaxLineBytes, "+
		"or use Separator if lines do not end as expected", int(t))
}
