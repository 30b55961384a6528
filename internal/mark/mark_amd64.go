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
