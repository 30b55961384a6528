//go:build !purego

package mark

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

func findWhole(blocks []Block, data []byte, delimiter, quote byte) bool {
	if cpu.X86.HasAVX2 {
		return findByAVX2(blocks, data[:len(blocks)*BlockBytes], delimiter, quote)
	}
	return findByWords(blocks, data, delimiter, quote)
}

//go:noescape
func findByAVX2(blocks []Block, data []byte, delimiter, quote byte) (isASCII bool)

func positions(into []uint32, masks []uint64, base uint32, few bool) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		return positionsByAVX2(into, masks, base, &bitPositions, few)
	}
	return positionsByWords(into, masks, base)
}

// bitPositions lists the bits that are set in each byte.
var bitPositions = func() (all [256][8]uint8) {
	for b := range all {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			all[b][i] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return all
}()

// positionsByAVX2 has a short cut for a mask with at most two bits. It looks for those only if few is set, since the branch may be hard to predict.
//
//go:noescape
func positionsByAVX2(into []uint32, masks []uint64, base uint32, bitPositions *[256][8]uint8, few bool) int
