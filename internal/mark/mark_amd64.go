//go:build !purego

package mark

import "golang.org/x/sys/cpu"

func findBlocks(masks []uint64, data []byte, a, b byte) {
	if cpu.X86.HasAVX2 {
		findByAVX2(masks, data[:len(masks)*Block], a, b)
	} else {
		findByWords(masks, data, a, b)
	}
}

//go:noescape
func findByAVX2(masks []uint64, data []byte, a, b byte)
