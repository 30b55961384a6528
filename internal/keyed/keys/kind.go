// Package keys decides which keys are equal, and numbers the distinct ones, for grouping and joining.
//
// Keys are equal as by ==, except that times are compared as instants, NaN equals NaN, a pointer to a scalar
// stands for its value, and a registered type for its strings. rule.go has that rule. A key is packed into
// bytes that are the same for equal keys, and which the collector need not look into.
package keys

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Kind is what is worked out once about a type of key.
type Kind struct {
	form      form
	kept      bool // its bytes do not give it back, so a Table keeps the key too
	loose     bool // keys that are not == may be equal
	beyondNaN bool // and not only those that hold a NaN
	fields    []field
	nulls     []field   // the fields that can say NULL
	strings   []uintptr // the offsets of the strings in a key
}

type form uint8

const (
	byFields form = iota // its bytes are the length and the bytes of each field, with no leading zeros in a number
	oneWord              // its bytes are its 8 bytes in memory
	oneText              // its bytes are those of its one string
)

type field struct {
	offset uintptr
	size   uintptr // 0 for a string, or byRule
	rule   *rule
}

// byRule is the size of no integer.
const byRule = 3

// KindOf returns the Kind of K. If that is not comparable, only Nullable and IsNull are of use.
func KindOf[K any]() *Kind { return KindFor(reflect.TypeFor[K]()) }

// KindFor is KindOf for the type t.
func KindFor(t reflect.Type) *Kind {
	k := new(Kind)
	if k.add(t, 0); len(k.fields) == 1 && k.fields[0].offset == 0 {
		if size := k.fields[0].size; size == 0 {
			k.form = oneText
		} else if size == 8 {
			k.form = oneWord
		}
	}
	return k
}

// IsLoose reports whether keys that are not == may be equal.
func (k *Kind) IsLoose() bool { return k.loose }

// cloneStrings copies the strings of the key at p, so that it keeps alive no row or block that it was cut from.
func (k *Kind) cloneStrings(p mem.Pointer) {
	for _, offset := range k.strings {
		s := mem.As[string](p.Add(offset))
		*s = strings.Clone(*s)
	}
}

// A probe is a key in the form in which it is looked up. A short one has its bytes in a and b, and one more than
// their number in the top byte of b. For a long one, that byte is 0 and a is its hash.
type probe struct{ a, b uint64 }

// wordTag is the b of a probe of 8 bytes.
const wordTag = 9 << 56

const shortBytes = 15

// The hashes are random for each process, so that nobody can choose keys that collide.
var (
	seedA, seedB = rand.Uint64(), rand.Uint64()
	longSeed     = maphash.MakeSeed()
)

func (p probe) isLong() bool { return p.b>>56 == 0 }

// isSmall reports whether p is a word that fits in 32 bits, as most ids do.
func (p probe) isSmall() bool { return p.b == wordTag && p.a>>32 == 0 }

func (p probe) hash() uint32 {
	high, low := bits.Mul64(p.a^seedA, p.b^seedB)
	high, low = bits.Mul64(high^seedB, low^seedA)
	return uint32(high ^ low)
}

// probe returns the probe of the key at p, and the bytes of a long one. It may use and grow *scratch.
func (k *Kind) probe(p mem.Pointer, scratch *[]byte) (probe, string) {
	var text string
	switch k.form {
	case oneWord:
		return probe{*mem.As[uint64](p), wordTag}, ""
	case oneText:
		text = *mem.As[string](p)
	default:
		*scratch = k.pack((*scratch)[:0], p)
		text = mem.String(*scratch)
	}
	return probeOf(text)
}

// probeOf returns the probe of some bytes, and those if they are long.
func probeOf(text string) (probe, string) {
	switch n := len(text); {
	case n > shortBytes:
		return probe{a: maphash.String(longSeed, text)}, text
	case n >= 4:
		return probe{firstWord(text), secondWord(text)}, ""
	case n > 0:
		return probe{uint64(text[0]) | uint64(text[n>>1])<<(8*(n>>1)) | uint64(text[n-1])<<(8*(n-1)), uint64(n+1) << 56}, ""
	}
	return probe{0, 1 << 56}, ""
}

// firstWord and secondWord make the probe of 4 to 15 bytes, from loads that overlap. So they need no branch on
// the length, which would often be mispredicted.
func firstWord(text string) uint64 {
	return mem.Load32(text, 0) | mem.Load32(text, inward(len(text)))<<32
}

func secondWord(text string) uint64 {
	n := len(text)
	return mem.Load32(text, n-4-inward(n))>>8 | mem.Load32(text, n-4)<<24 | uint64(n+1)<<56
}

// inward returns how far the two inner loads are from the outer ones.
func inward(length int) int { return length & 8 >> 1 }

// bytes returns those of a short probe, in buf.
func (p probe) bytes(buf *[16]byte) string {
	n := int(p.b>>56 - 1)
	if n >= 8 {
		binary.LittleEndian.PutUint64(buf[n-8:], p.b<<8)
		binary.LittleEndian.PutUint64(buf[:], p.a)
	} else if binary.LittleEndian.PutUint32(buf[:], uint32(p.a)); n > 4 {
		binary.LittleEndian.PutUint32(buf[n-4:], uint32(p.b>>24))
	}
	return mem.String(buf[:n])
}

func (k *Kind) pack(buf []byte, p mem.Pointer) []byte {
	for _, f := range k.fields {
		var n uint64
		switch at := p.Add(f.offset); f.size {
		case 0:
			buf = packString(buf, *mem.As[string](at))
			continue
		case 8:
			n = *mem.As[uint64](at)
		case 1:
			n = uint64(*mem.As[uint8](at))
		case 2:
			n = uint64(*mem.As[uint16](at))
		case 4:
			n = uint64(*mem.As[uint32](at))
		default:
			buf = f.rule.pack(buf, at)
			continue
		}
		buf = packNumber(buf, n)
	}
	return buf
}

func packString(buf []byte, s string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(s))), s...)
}

func packNumber(buf []byte, n uint64) []byte {
	size := (bits.Len64(n) + 7) / 8
	return binary.LittleEndian.AppendUint64(append(buf, byte(size)), n)[:len(buf)+1+size]
}

// unpack sets the zero key at p from its bytes, which its strings then share. It is not for a Kind that is kept.
func (k *Kind) unpack(p mem.Pointer, packed []byte) {
	switch k.form {
	case oneWord:
		*mem.As[uint64](p) = binary.LittleEndian.Uint64(packed)
		return
	case oneText:
		*mem.As[string](p) = mem.String(packed)
		return
	}
	for _, f := range k.fields {
		size, head := uint64(packed[0]), 1
		if size >= 0x80 {
			size, head = binary.Uvarint(packed)
		}
		value, at := packed[head:][:size], p.Add(f.offset)
		if packed = packed[head+int(size):]; f.size == 0 {
			if size > 0 {
				*mem.As[string](at) = mem.String(value)
			}
			continue
		}
		var n uint64
		for i, c := range value {
			n |= uint64(c) << (8 * i & 63)
		}
		switch f.size {
		case 1:
			*mem.As[uint8](at) = uint8(n)
		case 2:
			*mem.As[uint16](at) = uint16(n)
		case 4:
			*mem.As[uint32](at) = uint32(n)
		default:
			*mem.As[uint64](at) = n
		}
	}
}
