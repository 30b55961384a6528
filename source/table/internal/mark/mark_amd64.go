//go:build !purego

package mark

import "golang.org/x/sys/cpu"

func findWhole(blocks []Block, data []byte, delimiter, quote byte) {
	if cpu.X86.HasAVX2 {
		findByAVX2(blocks, data[:len(blocks)*BlockBytes], delimiter, quote)
	} else {
		findByWords(blocks, data, delimiter, quote)
	}
}

//go:noescape
func findByAVX2(blocks []Block, data []byte, delimiter, quote byte)

func positions(into []uint32, masks []uint64, base uint32) {
	if cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		positionsByBMI(into, masks, base)
	} else {
		positionsByWords(into, masks, base)
	}
}

//go:noescape
func positionsByBMI(into []uint32, masks []uint64, base uint32)
