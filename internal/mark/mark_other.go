//go:build !amd64 || purego

package mark

func findBlocks(masks []uint64, data []byte, a, b byte) { findByWords(masks, data, a, b) }
