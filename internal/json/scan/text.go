package scan

import (
	"encoding/binary"
	"math/bits"
)

// A Text is JSON followed by NUL bytes. No token has a NUL, so its methods need not look out for the
// end, and can read eight bytes at once. Each takes the position where something begins, checks its syntax,
// and returns the position after it, or [Text.Fault].
type Text []byte

const padding = 32

// maxDepth is how many arrays and objects encoding/json lets a value lie in.
const maxDepth = 10000

// Load returns a copy of json, in the memory of t if that is large enough.
func (t Text) Load(json []byte) Text {
	if cap(t) < len(json)+padding {
		t = make(Text, len(json)+padding+min(len(json), 1<<16))
	}
	t = t[:len(json)+padding]
	copy(t, json)
	*(*[padding]byte)(t[len(json):]) = [padding]byte{}
	return t
}

// JSON returns t without its padding.
func (t Text) JSON() []byte { return t[:len(t)-padding] }

// EndsAt reports whether only space is left at i.
func (t Text) EndsAt(i int) bool { return t.Space(i) == len(t)-padding }

// Fault returns the position that stands for a fault. It is past the end and holds a NUL,
// so whatever is read there is a fault too, and one check after many steps is enough.
func (t Text) Fault() int { return len(t) - padding + 1 }

// Word returns the eight bytes at i, with the first as the lowest.
func (t Text) Word(i int) uint64 { return binary.LittleEndian.Uint64(t[i : i+8]) }

// Space passes any white space.
func (t Text) Space(i int) int {
	for t[i] <= ' ' && (t[i] == ' ' || t[i] == '\t' || t[i] == '\n' || t[i] == '\r') {
		i++
	}
	return i
}

// Literal passes word, which is true, false or null.
func (t Text) Literal(i int, word string) int {
	if string(t[i:i+len(word)]) != word {
		return t.Fault()
	}
	return i + len(word)
}

// Open passes the bracket at i and any space. Depth is the number of brackets that are open already.
func (t Text) Open(i, depth int) int {
	if depth >= maxDepth {
		return t.Fault()
	}
	return t.Space(i + 1)
}

// Expect passes c, which is a colon or a closing bracket.
func (t Text) Expect(i int, c byte) int {
	if t[i] != c {
		return t.Fault()
	}
	return i + 1
}

// Value passes a value of any kind, which lies in depth arrays and objects.
func (t Text) Value(i, depth int) int {
	switch t[i] {
	case '"':
		if i = t.Plain(i + 1); t[i] == '"' {
			return i + 1
		}
		i, _ = t.StringRest(i)
		return i
	case '{':
		return t.object(i, depth)
	case '[':
		return t.array(i, depth)
	case 't':
		return t.Literal(i, "true")
	case 'f':
		return t.Literal(i, "false")
	case 'n':
		return t.Literal(i, "null")
	case '-':
		i++
	}
	end := t.digits(i)
	if end == i || t[i] == '0' && end > i+1 {
		return t.Fault()
	}
	if t[end] == '.' {
		end = t.someDigits(end + 1)
	}
	if t[end]|0x20 == 'e' {
		if end++; t[end] == '+' || t[end] == '-' {
			end++
		}
		end = t.someDigits(end)
	}
	return end
}

func (t Text) object(i, depth int) int {
	if i = t.Open(i, depth); t[i] == '}' {
		return i + 1
	}
	for t[i] == '"' {
		if i = t.Plain(i + 1); t[i] == '"' && t[i+1] == ':' {
			i += 2
		} else {
			i, _ = t.StringRest(i)
			i = t.Expect(t.Space(i), ':')
		}
		if i = t.Space(t.Value(t.Space(i), depth+1)); t[i] != ',' {
			return t.Expect(i, '}')
		}
		i = t.Space(i + 1)
	}
	return t.Fault()
}

func (t Text) array(i, depth int) int {
	if i = t.Open(i, depth); t[i] == ']' {
		return i + 1
	}
	for {
		if i = t.Space(t.Value(i, depth+1)); t[i] != ',' {
			return t.Expect(i, ']')
		}
		i = t.Space(i + 1)
	}
}

// A byte times ones is that byte eight times over.
const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// leadingDigits counts the digits with which a word begins.
func leadingDigits(word uint64) int {
	word ^= '0' * ones
	return bits.TrailingZeros64((word|(word+(0x80-10)*ones))&highBits) >> 3
}

func (t Text) digits(i int) int {
	for {
		n := leadingDigits(t.Word(i))
		if i += n; n < 8 {
			return i
		}
	}
}

func (t Text) someDigits(i int) int {
	if end := t.digits(i); end > i {
		return end
	}
	return t.Fault()
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// AppendDigits passes any digits, and returns the number whose digits are those of n followed by them.
// That may overflow if there are more than 19 in all.
func (t Text) AppendDigits(n uint64, i int) (_ uint64, end int) {
	for {
		word := t.Word(i)
		count := leadingDigits(word)
		// The digits move to the top, and neighbours join into numbers of 2, 4 and 8 digits.
		word = word & (0x0f * ones) << uint(64-8*count)
		word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		n = n*powersOfTen[count] + word*(10000<<32+1)>>32
		if i += count; count < 8 {
			return n, i
		}
	}
}
