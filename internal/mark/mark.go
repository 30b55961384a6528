// Package mark finds the bytes that matter in a delimited file, a block at a
// time, so that a scanner can step from one to the next and skip the rest.
package mark

import "encoding/binary"

// BlockBytes is how many bytes one Block covers.
const BlockBytes = 64

// A Block has bit i of a mask set if its byte i is of that kind.
type Block struct {
	Delimiters, Quotes uint64
	LineEnds           uint64 // CR and LF
}

// Find describes data in blocks, of which there must be enough to cover it all.
func Find(blocks []Block, data []byte, delimiter, quote byte) {
	whole := len(data) / BlockBytes
	findWhole(blocks[:whole], data, delimiter, quote)
	if rest := data[whole*BlockBytes:]; len(rest) > 0 {
		var padded [BlockBytes]byte
		copy(padded[:], rest)
		findWhole(blocks[whole:whole+1], padded[:], delimiter, quote)
		last, within := &blocks[whole], uint64(1)<<len(rest)-1
		last.Delimiters, last.Quotes = last.Delimiters&within, last.Quotes&within
	}
}

// findByWords fills blocks from as many whole ones, eight bytes at a time.
func findByWords(blocks []Block, data []byte, delimiter, quote byte) {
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
	for i := range blocks {
		var b Block
		block := (*[BlockBytes]byte)(data[i*BlockBytes:])
		for at := 0; at < BlockBytes; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			b.Delimiters = b.Delimiters>>8 | gather(differs(word^delimiters))
			b.Quotes = b.Quotes>>8 | gather(differs(word^quotes))
			b.LineEnds = b.LineEnds>>8 | gather(differs(word^'\r'*each)&differs(word^'\n'*each))
		}
		blocks[i] = b
	}
}
