//go:build !amd64 || purego

package mark

func findWhole(blocks []Block, data []byte, delimiter, quote byte) {
	findByWords(blocks, data, delimiter, quote)
}
