package jsondec

import (
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/jsonscan"
	"github.com/transduce/transduce/internal/mem"
)

// integer decodes an integer of any size. It stops before a fraction or an exponent, which its caller then finds out of place.
func integer(t jsonscan.Text, i int, p *plan, at mem.Pointer) int {
	limit, negative := uint64(math.MaxUint64)>>((64-8*p.size)&63), false
	if p.kind == intKind {
		limit /= 2
		if negative = t[i] == '-'; negative {
			i, limit = i+1, limit+1
		}
	}
	n, end := t.AppendDigits(0, i)
	if end == i || t[i] == '0' && end > i+1 || n > limit {
		return t.Fault()
	} else if end-i > 19 {
		if _, err := strconv.ParseUint(mem.String(t[i:end]), 10, 64); err != nil {
			return t.Fault()
		}
	}
	if negative {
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

// A float64 holds these exactly, as it does any 15 digits, so that their quotient is correctly rounded.
var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

func float(t jsonscan.Text, i int, p *plan, at mem.Pointer) int {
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

func (d *decoder) time(t jsonscan.Text, i int, p *plan, at mem.Pointer) int {
	if end := t.Plain(i + 1); t[end] == '"' && d.times.ParseRFC3339(mem.As[time.Time](at), t[i+1:end]) {
		return end + 1
	}
	return d.delegate(t, i, p, at, 0)
}
