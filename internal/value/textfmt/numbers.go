// Package textfmt appends numbers, times and strings to a buffer, for the CSV and JSON writers. It gives the
// bytes that the standard library gives, and is faster for the usual values. Its functions may overwrite
// the spare capacity of the buffer.
package textfmt

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// digits returns the eight digits of n, which is less than 1e8, as the bytes of a word. The first is the lowest.
func digits(n uint32) uint64 {
	fours := uint64(n/1e4) | uint64(n%1e4)<<32
	hundreds := fours * 5243 >> 19 & 0x7f_0000_007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 205 >> 11 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}

// appendFirst appends the n lowest bytes of word.
func appendFirst(buf []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(buf, word)[:len(buf)+n]
}

// AppendUint appends n in decimal.
func AppendUint(buf []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendFirst(AppendUint(buf, n/1e8), digits(uint32(n%1e8))|zeros, 8)
	}
	word := digits(uint32(n))
	leading := bits.TrailingZeros64(word|1<<56) / 8
	return appendFirst(buf, (word|zeros)>>(8*leading&63), 8-leading)
}

// AppendInt appends n in decimal.
func AppendInt(buf []byte, n int64) []byte {
	if n < 0 {
		buf, n = append(buf, '-'), -n
	}
	return AppendUint(buf, uint64(n))
}

// AppendFloat appends the shortest decimal that reads back as f, with no exponent. The size is 32 or 64.
func AppendFloat(buf []byte, f float64, size int) []byte {
	// No two decimals of up to 15 digits are the same float64. So if one is f, no other is shorter.
	abs := math.Abs(f)
	millionths := int64(abs*1e6 + 0.5)
	if size != 64 || !(abs < 1e9) || float64(millionths)/1e6 != abs {
		return strconv.AppendFloat(buf, f, 'f', -1, size)
	}
	if math.Signbit(f) {
		buf = append(buf, '-')
	}
	buf = AppendUint(buf, uint64(millionths)/1e6)
	fraction := digits(uint32(uint64(millionths)%1e6)) >> 8 // which leaves one zero, where the point goes
	return appendFirst(buf, fraction|(zeros&^0xff|'.'), (bits.Len64(fraction)+7)/8)
}

// boolWords has the letters of false and true.
var boolWords = [2]uint64{load64("false   "), load64("true    ")}

// AppendBool appends true or false, with no branch for the processor to guess wrong.
func AppendBool(buf []byte, b bool) []byte {
	i := 0
	if b {
		i = 1
	}
	return appendFirst(buf, boolWords[i], len("false")-i)
}
