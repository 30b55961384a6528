// Package mark finds the bytes that matter in a delimited file, a block at a
// time, so that a scanner can step from one to the next and skip the rest.
package mark

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// BlockBytes is how many bytes one Block covers.
const BlockBytes = 64

// A Block has bit i of a mask set if its byte i is of that kind.
type Block struct {
	Delimiters, Quotes uint64
	LineEnds           uint64 // CR and LF
	Returns            uint64 // CR
}

// Find describes data in blocks, of which there must be enough to cover it all. It reports whether data is ASCII.
func Find(blocks []Block, data []byte, delimiter, quote byte) (isASCII bool) {
	whole := len(data) / BlockBytes
	isASCII = findWhole(blocks[:whole], data, delimiter, quote)
	if rest := data[whole*BlockBytes:]; len(rest) > 0 {
		var padded [BlockBytes]byte
		copy(padded[:], rest)
		isASCII = findWhole(blocks[whole:whole+1], padded[:], delimiter, quote) && isASCII
		last, within := &blocks[whole], uint64(1)<<len(rest)-1
		last.Delimiters, last.Quotes = last.Delimiters&within, last.Quotes&within
	}
	return isASCII
}

// findByWords fills blocks from as many whole ones, eight bytes at a time.
func findByWords(blocks []Block, data []byte, delimiter, quote byte) (isASCII bool) {
	const (
		each = 0x0101010101010101
		low  = 0x7f * each
	)
	// differs sets the top bit of each byte that is not zero. No carry leaves
	// a byte, so there are no false hits.
	differs := func(x uint64) uint64 { return (x&low + low) | x }
	// gather moves the inverse of those bits, in order, into the top byte.
	gather := func(x uint64) uint64 { return ^(x | low) * 0x0002040810204081 &^ (1<<56 - 1) }
	delimiters, quotes := uint64(delimiter)*each, uint64(quote)*each
	var all uint64
	for i := range blocks {
		var b Block
		block := (*[BlockBytes]byte)(data[i*BlockBytes:])
		for at := 0; at < BlockBytes; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			all |= word
			b.Delimiters = b.Delimiters>>8 | gather(differs(word^delimiters))
			b.Quotes = b.Quotes>>8 | gather(differs(word^quotes))
			b.LineEnds = b.LineEnds>>8 | gather(differs(word^'\r'*each)&differs(word^'\n'*each))
			b.Returns = b.Returns>>8 | gather(differs(word^'\r'*each))
		}
		blocks[i] = b
	}
	return all&^low == 0
}

// Positions returns the position of each bit that is set in masks, which describe
// consecutive blocks, counting from base. It reuses the array of into. Few is a hint that most masks have at most two bits.
func Positions(into []uint32, masks []uint64, base uint32, few bool) []uint32 {
	// Several are written at a time, wanted or not, to spare a branch for each.
	room := len(masks)*BlockBytes + 8
	into = slices.Grow(into[:0], room)[:room]
	return into[:positions(into, masks, base, few)]
}

func positionsByWords(into []uint32, masks []uint64, base uint32) (total int) {
	for _, mask := range masks {
		count := bits.OnesCount64(mask)
		for out := into[total:]; mask != 0; out = out[2:] {
			out[1] = base + uint32(bits.TrailingZeros64(mask&(mask-1)))
			out[0] = base + uint32(bits.TrailingZeros64(mask))
			mask &= mask - 1
			mask &= mask - 1
		}
		total, base = total+count, base+BlockBytes
	}
	return total
}
