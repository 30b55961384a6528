// Package mark finds the bytes that matter in a delimited file, a block at a
// time, so that a scanner can step from one to the next and skip the rest.
package mark

import "encoding/binary"

// Block is how many bytes one mask covers.
const Block = 64

// Find sets bit i%Block of masks[i/Block] if data[i] is CR, LF, a or b, and
// clears it otherwise. There must be a mask for every block, even a partial one.
func Find(masks []uint64, data []byte, a, b byte) {
	whole := len(data) / Block
	findBlocks(masks[:whole], data, a, b)
	if rest := data[whole*Block:]; len(rest) > 0 {
		var padded [Block]byte
		copy(padded[:], rest)
		findBlocks(masks[whole:whole+1], padded[:], a, b)
		masks[whole] &= 1<<len(rest) - 1
	}
}

// findByWords fills masks from as many whole blocks, eight bytes at a time.
func findByWords(masks []uint64, data []byte, a, b byte) {
	const (
		each = 0x0101010101010101
		low  = 0x7f * each
		// gather moves the top bit of each byte, in order, into the top byte.
		gather = 0x0002040810204081
	)
	// differs sets the top bit of each byte that is not zero. No carry leaves
	// a byte, so there are no false hits.
	differs := func(x uint64) uint64 { return (x&low + low) | x }
	as, bs := uint64(a)*each, uint64(b)*each
	for i := range masks {
		block, mask := (*[Block]byte)(data[i*Block:]), uint64(0)
		for at := 0; at < Block; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			hits := ^(differs(word^as)&differs(word^bs)&differs(word^'\r'*each)&differs(word^'\n'*each) | low)
			mask |= hits * gather >> 56 << at
		}
		masks[i] = mask
	}
}
