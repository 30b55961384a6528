package decode

import (
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/json/scan"
	"github.com/transduce/transduce/internal/value/mem"
)

// integer decodes an integer of any size.
func integer(t scan.Text, i int, p *plan, at mem.Pointer) int {
	first := i
	if t[i] == '-' {
		first++
	}
	n, end := t.AppendDigits(0, first)
	if end == first || t[first] == '0' && end > first+1 {
		return t.Fault()
	} else if t[end] == '.' || t[end]|0x20 == 'e' || end-first > 19 {
		var ok bool
		if n, end, ok = wholeNumber(t, first); !ok {
			return t.Fault()
		}
	}
	if n > p.limits[(first-i)&1] {
		return t.Fault()
	} else if first > i {
		n = -n
	}
	switch p.size {
	case 8:
		*mem.As[uint64](at) = n
	case 4:
		*mem.As[uint32](at) = uint32(n)
	case 2:
		*mem.As[uint16](at) = uint16(n)
	default:
		*mem.As[uint8](at) = uint8(n)
	}
	return end
}

// limitsOf returns the greatest magnitudes of a positive and of a negative integer of type t.
func limitsOf(t reflect.Type) [2]uint64 {
	all := uint64(math.MaxUint64) >> (64 - t.Bits())
	if t.Kind() >= reflect.Uint {
		return [2]uint64{all, 0}
	}
	return [2]uint64{all / 2, all/2 + 1}
}

// wholeNumber passes a number from its first digit, and reports whether it is whole and fits in 64 bits.
// It works on the digits, since a float64 would round them.
func wholeNumber(t scan.Text, i int) (n uint64, end int, ok bool) {
	if end = t.Value(i, 0); end == t.Fault() {
		return 0, end, false
	}
	// The value is n times 10 to the power of zeros plus scale. Zeros join n only when another digit follows.
	var zeros, scale int64
	for inFraction := false; i < end && t[i]|0x20 != 'e'; i++ {
		if t[i] == '.' {
			inFraction = true
			continue
		} else if inFraction {
			scale--
		}
		if zeros++; t[i] != '0' {
			digit := uint64(t[i] - '0')
			if n, ok = timesPowerOfTen(n, zeros); !ok || n > math.MaxUint64-digit {
				return 0, end, false
			}
			n, zeros = n+digit, 0
		}
	}
	if i < end {
		exponent, _ := strconv.ParseInt(mem.String(t[i+1:end]), 10, 40) // whose limits are beyond the length of any text
		scale += exponent
	}
	n, ok = timesPowerOfTen(n, zeros+scale)
	return n, end, ok
}

// timesPowerOfTen reports false if the product is too large, or n is not 0 and the power is negative.
func timesPowerOfTen(n uint64, power int64) (_ uint64, ok bool) {
	for ; power > 0 && n != 0 && n <= math.MaxUint64/10; power-- {
		n *= 10
	}
	return n, n == 0 || power == 0
}

// A float64 holds these exactly, as it does any 15 digits, so that their quotient is correctly rounded.
var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

func float(t scan.Text, i int, p *plan, at mem.Pointer) int {
	var minus int
	if t[i] == '-' {
		minus = 1
	}
	first := i + minus
	n, end := t.AppendDigits(0, first)
	whole, places := end-first, 0
	if whole == 0 || t[first] == '0' && whole > 1 {
		return t.Fault()
	}
	if point := end; t[point] == '.' {
		n, end = t.AppendDigits(n, point+1)
		if places = end - point - 1; places == 0 {
			return t.Fault()
		}
	}
	if t[end]|0x20 == 'e' {
		if end = t.Value(i, 0); end == t.Fault() {
			return end
		}
	} else if whole+places <= 15 && p.size == 8 {
		*mem.As[uint64](at) = math.Float64bits(float64(int64(n))/powersOfTen[places]) | uint64(minus)<<63
		return end
	}
	f, err := strconv.ParseFloat(mem.String(t[i:end]), 8*int(p.size))
	if err != nil {
		return t.Fault()
	} else if p.size == 8 {
		*mem.As[float64](at) = f
	} else {
		*mem.As[float32](at) = float32(f)
	}
	return end
}

var anyType = reflect.TypeFor[any]()

// setScalar reports whether it could set an any to a valid value, with no call of encoding/json.
func (d *decoder) setScalar(into *any, text []byte) bool {
	switch text[0] {
	case '{', '[':
		return false
	case '"':
		*into = d.strings.Copy(d.unquote(text, true))
	case 't', 'f':
		*into = text[0] == 't'
	case 'n':
		*into = nil
	default:
		if mayLoseDigits(text) {
			return false
		}
		*into, _ = strconv.ParseFloat(mem.String(text), 64) // which is too short to be out of range
	}
	return true
}

func (d *decoder) time(t scan.Text, i int, p *plan, at mem.Pointer) int {
	if end := t.Plain(i + 1); t[end] == '"' && d.parseTime(mem.As[time.Time](at), t[i+1:end]) {
		return end + 1
	}
	return d.delegate(t, i, p, at, 0)
}
