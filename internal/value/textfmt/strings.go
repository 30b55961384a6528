package textfmt

import (
	"encoding/binary"
	"slices"
)

// AppendPlain appends s, and reports whether it is plain: ASCII, with no byte below a space, no
// quotation mark, and none equal to special, which is ASCII too. It copies and checks eight bytes at a time.
func AppendPlain(buf []byte, s string, special byte) (_ []byte, plain bool) {
	start, n := len(buf), len(s)
	if cap(buf)-start < n {
		buf = slices.Grow(buf, n)
	}
	to, specials := buf[start:start+n], uint64(special)*eachByte
	var last, found uint64
	switch {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			word := load64(s[i:])
			binary.LittleEndian.PutUint64(to[i:], word)
			found |= marks(word, specials)
		}
		last = load64(s[n-8:])
		binary.LittleEndian.PutUint64(to[n-8:], last)
	case n >= 4:
		head, tail := load32(s), load32(s[n-4:])
		binary.LittleEndian.PutUint32(to, head)
		binary.LittleEndian.PutUint32(to[n-4:], tail)
		last = uint64(head) | uint64(tail)<<32
	case n > 0:
		to[0], to[n/2], to[n-1] = s[0], s[n/2], s[n-1]
		last = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])*(eachByte&^0xffff)
	default:
		return buf, true
	}
	return buf[:start+n], (found|marks(last, specials))&(0x80*eachByte) == 0
}

// marks returns a word in which some byte has its top bit set, if and only if some byte of word is not plain.
func marks(word, specials uint64) uint64 {
	return word | (word - ' '*eachByte) | (word ^ '"'*eachByte - eachByte) | (word ^ specials - eachByte)
}

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
