package table

import (
	"math/bits"
	"slices"

	"github.com/transduce/transduce/internal/mark"
)

// scanUsual is a short cut through scanRow for the usual row: one that is the
// next unconsumed, lies in the marked bytes, takes one line, is within the limit
// and has quotes only where RFC 4180 allows them. It settles 64 bytes at a time.
// It returns the length of the row without and with its end, or 0 for any other
// row, which is then scanRow's to judge.
func (s *scanner) scanUsual() (size, next int) {
	at := s.Offset() - s.markedFrom
	if uint64(at) >= uint64(s.marked) || len(s.delimiter) != 1 || s.comment != "" && s.Data[s.Pos] == s.comment[0] {
		return 0, 0
	}
	var (
		filled  int                                // of s.ends
		base    = -int(uint(at) % mark.BlockBytes) // the offset of the block in the row
		mayOpen = uint64(1) << (-base & 63)        // where a quote may open, by what precedes the block
		inRow   = -mayOpen
		inside  uint64 // all ones if the block begins inside quotes
		closed  uint64 // 1 if the byte before the block is a closing quote
	)
	blocks := s.blocks[uint(at)/mark.BlockBytes:]
	for i := range blocks {
		block := &blocks[i]
		lineEnds := block.LineEnds & inRow
		inRow &= (lineEnds - 1) &^ lineEnds
		delimiters, quotes := block.Delimiters&inRow, block.Quotes&inRow
		if quotes|inside|closed != 0 {
			// A doubled quote counts as one that closes and one that opens.
			quoted := oddUpTo(quotes) ^ inside
			delimiters &^= quoted
			opens, closes := quotes&quoted, quotes&^quoted
			if opens&^((delimiters|closes)<<1|mayOpen)|(closes<<1|closed)&^(delimiters|opens|lineEnds) != 0 {
				break
			}
			inside, closed = -(quoted >> 63), closes>>63
		}
		mayOpen = delimiters>>63 | closed

		if cap(s.ends)-filled < mark.BlockBytes {
			s.ends = slices.Grow(s.ends[:filled], mark.BlockBytes)
		}
		ends := s.ends[:cap(s.ends)]
		for delimiters |= lineEnds & -lineEnds; delimiters != 0; delimiters &= delimiters - 1 {
			ends[filled] = uint32(base + bits.TrailingZeros64(delimiters))
			filled++
		}
		if lineEnds == 0 {
			base, inRow = base+mark.BlockBytes, ^uint64(0)
			continue
		}

		size = base + bits.TrailingZeros64(lineEnds)
		after := s.Data[s.Pos+size:]
		if inside != 0 || size > s.limit || len(after) < len("\r\n") {
			break
		}
		if next = size + 1; after[0] == '\r' && after[1] == '\n' {
			next++
		}
		s.ends = s.ends[:filled]
		return size, next
	}
	return 0, 0
}

// oddUpTo sets each bit up to and including which mask has an odd number set.
func oddUpTo(mask uint64) uint64 {
	mask ^= mask << 1
	mask ^= mask << 2
	mask ^= mask << 4
	mask ^= mask << 8
	mask ^= mask << 16
	return mask ^ mask<<32
}
