//go:build !amd64 || purego

package mark

func findWhole(blocks []Block, data []byte, delimiter, quote byte) {
	findByWords(blocks, data, delimiter, quote)
}

func positions(into []uint32, masks []uint64, base uint32) { positionsByWords(into, masks, base) }
