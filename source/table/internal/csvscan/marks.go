package csvscan

import (
	"slices"
	"strings"

	"github.com/transduce/transduce/source/table/internal/mark"
)

// markBytes is how much is marked at once. It fits in the fastest cache, and is
// too little for a row of MaxColumns.
const markBytes = 16 << 10

// marks describes a window of the stream, by masks of the bytes that matter.
type marks struct {
	blocks  []mark.Block
	from    int64 // the offset of the window in the stream
	size    int
	isASCII bool
}

// marksAt returns a bit for each of the n bytes from an offset, set for a line
// end, a quote, and the last byte of the delimiter. At the end n is 0.
func (s *Scanner) marksAt(at int) (mask uint64, n int) {
	i := s.buf.Offset() + int64(at) - s.marks.from
	if uint64(i) >= uint64(s.marks.size) {
		if _, ok := s.byteAt(at); !ok {
			return 0, 0
		}
		i = 0
		s.mark(at)
	}
	block, within := &s.marks.blocks[uint(i)/mark.BlockBytes], uint(i)%mark.BlockBytes
	mask, n = (block.Delimiters|block.Quotes|block.LineEnds)>>within, min(int(mark.BlockBytes-within), s.marks.size-int(i))
	if s.candidates != "" {
		for i, c := range s.Unconsumed()[at : at+n] {
			if strings.IndexByte(s.candidates, c) >= 0 {
				mask |= 1 << i
			}
		}
	}
	return mask, n
}

// mark moves the window to the bytes in the buffer from an offset.
func (s *Scanner) mark(at int) {
	data, quote := s.Unconsumed()[at:], byte('"')
	if s.dialect.NoQuotes {
		quote = '\n' // which is marked anyway
	}
	data = data[:min(len(data), markBytes)]
	count := (len(data) + mark.BlockBytes - 1) / mark.BlockBytes
	blocks := slices.Grow(s.marks.blocks[:0], count)[:count]
	s.marks = marks{blocks, s.buf.Offset() + int64(at), len(data), mark.Find(blocks, data, s.dialect.Delimiter[len(s.dialect.Delimiter)-1], quote)}
}
