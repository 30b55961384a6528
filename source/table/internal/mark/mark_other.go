//go:build !amd64 || purego

package mark

func findWhole(blocks []Block, data []byte, delimiter, quote byte) bool {
	return findByWords(blocks, data, delimiter, quote)
}

func positions(into []uint32, masks []uint64, base uint32, _ bool) int {
	return positionsByWords(into, masks, base)
}
