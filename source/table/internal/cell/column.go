package cell

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Batch is consecutive rows of one width, with a struct for each. A field of a
// plain type is parsed for all of them in one loop, straight from their bytes.
// For numbers that covers only the usual spellings. It has no effects, so a row that it cannot
// parse is simply decoded again, by [Decoder.Set], when its turn comes.
type Batch struct {
	Data   []byte
	Starts []uint32 // of each row, in Data
	Ends   []uint32 // of each field of each row, in Data; a delimiter is one byte
	Width  int
	Quotes bool // a field may be in quotes

	Structs mem.Pointer // the first of them; all are zero
	Size    uintptr     // of each
	Again   []bool      // set for each row that must be decoded again

	Spelling *Spelling
	Strings  mem.Strings
}

// A columnFunc fills the field at an offset of each struct from a column.
type columnFunc func(b *Batch, column int, offset uintptr, omitEmpty bool)

var columnFuncs = map[reflect.Kind]columnFunc{
	reflect.String: stringColumn, reflect.Bool: boolColumn,
	reflect.Float64: floatColumn[float64], reflect.Float32: floatColumn[float32],
	reflect.Int: intColumn[int], reflect.Int8: intColumn[int8], reflect.Int16: intColumn[int16],
	reflect.Int32: intColumn[int32], reflect.Int64: intColumn[int64],
	reflect.Uint: intColumn[uint], reflect.Uint8: intColumn[uint8], reflect.Uint16: intColumn[uint16],
	reflect.Uint32: intColumn[uint32], reflect.Uint64: intColumn[uint64],
}

// columnFuncOf returns the columnFunc for t, or nil if it has none.
func columnFuncOf(t reflect.Type) columnFunc {
	if t == reflect.TypeFor[time.Time]() {
		return timeColumn
	} else if unmarshalerOf(t) != nil {
		return nil
	}
	return columnFuncs[t.Kind()]
}

// InPlace reports whether FillColumn can fill field i.
func (d *Decoder) InPlace(i int) bool { return d.plans[i].column != nil }

// FillColumn fills field i of every struct of b from a column.
func (d *Decoder) FillColumn(b *Batch, i, column int) {
	d.plans[i].column(b, column, d.Fields[i].offset, d.Fields[i].omitEmpty)
}

// cell returns where a field lies in Data, with any quotes around it.
func (b *Batch) cell(row, column int) (start, end int) {
	i := row*b.Width + column
	if column == 0 {
		return int(b.Starts[row]), int(b.Ends[i])
	}
	return int(b.Ends[i-1]) + 1, int(b.Ends[i])
}

func stringColumn(b *Batch, column int, offset uintptr, _ bool) {
	data, chunk := b.Data, b.Strings.Unused(32)
	for row := range b.Starts {
		start, end := b.cell(row, column)
		into := mem.As[string](b.Structs.Add(uintptr(row)*b.Size + offset))
		quoted := data[start] == '"' && b.Quotes
		if n := end - start; !quoted && n <= 32 && len(chunk) >= 32 && start+32 <= len(data) {
			// Copying a fixed size needs no call and no branch. Later strings overwrite the excess.
			to, from := (*[32]byte)(chunk), (*[32]byte)(data[start:])
			*(*[16]byte)(to[:]) = *(*[16]byte)(from[:])
			*(*[16]byte)(to[16:]) = *(*[16]byte)(from[16:])
			*into, chunk = mem.String(chunk[:n]), chunk[n:]
			continue
		}
		if b.Strings.SetUnused(chunk); quoted {
			*into = b.copyQuoted(data[start+1 : end-1])
		} else {
			*into = b.Strings.Copy(data[start:end])
		}
		chunk = b.Strings.Unused(32)
	}
	b.Strings.SetUnused(chunk)
}

// copyQuoted returns as a string the text between two quotes, in which a quote is doubled.
func (b *Batch) copyQuoted(text []byte) string {
	if bytes.IndexByte(text, '"') >= 0 {
		return strings.ReplaceAll(mem.String(text), `""`, `"`)
	}
	return b.Strings.Copy(text)
}

// unquoted returns where a field lies in Data without any quotes around it.
func (b *Batch) unquoted(start, end int) (from, to int) {
	if b.Data[start] == '"' && b.Quotes {
		return start + 1, end - 1
	}
	return start, end
}

// number returns where the digits of a field lie in Data, and 1 if a minus sign
// precedes them.
func (b *Batch) number(start, end int) (from, to, negative int) {
	start, end = b.unquoted(start, end)
	if b.Data[start] == '-' && start < end {
		negative = 1
	}
	return start + negative, end, negative
}

// boolEndings has the last four letters of true and of false, by the length of the word.
var boolEndings = [2]uint32{binary.LittleEndian.Uint32([]byte("true")), binary.LittleEndian.Uint32([]byte("alse"))}

// boolColumn reads true and false, in any case, with no branch on which it is.
func boolColumn(b *Batch, column int, offset uintptr, omitEmpty bool) {
	const lower = 0x20202020
	data := b.Data
	for row := range b.Starts {
		start, end := b.unquoted(b.cell(row, column))
		into := mem.As[bool](b.Structs.Add(uintptr(row)*b.Size + offset))
		if n := end - start; n|1 == 5 && binary.LittleEndian.Uint32(data[end-4:])|lower == boolEndings[n&1] && data[start]|0x20 == "tf"[n&1] {
			*into = n == len("true")
		} else if n == 1 && data[start]|1 == '1' {
			*into = data[start] == '1'
		} else if !omitEmpty || n > 0 {
			v, err := b.Spelling.Bool(mem.String(data[start:end]))
			*into, b.Again[row] = v, b.Again[row] || err != nil
		}
	}
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func intColumn[N integer](b *Batch, column int, offset uintptr, omitEmpty bool) {
	data := b.Data
	for row := range b.Starts {
		start, end, negative := b.number(b.cell(row, column))
		var digits uint64
		var ok bool
		if n := end - start; uint(n-1) < 8 && end >= 8 {
			digits, ok = eightDigits(lastBytes(data[end-8:], n))
		} else {
			digits, ok = manyDigits(data[start:end])
		}
		v := (int64(digits) ^ -int64(negative)) + int64(negative)
		if ok && int64(N(v)) == v && (N(0)-1 < 0 || negative == 0) {
			*mem.As[N](b.Structs.Add(uintptr(row)*b.Size + offset)) = N(v)
		} else if !omitEmpty || start < end+negative {
			b.Again[row] = true
		}
	}
}

const eachByte = 0x0101010101010101

// lastBytes returns the last n of the 8 bytes that begin data, as the values of
// digits, with zeros before them.
func lastBytes(data []byte, n int) uint64 {
	return (binary.LittleEndian.Uint64(data) ^ '0'*eachByte) & (^uint64(0) << ((64 - 8*uint(n)) & 63))
}

// eightDigits returns the number that has the bytes of w for digits, the lowest
// first, if all are digits.
func eightDigits(w uint64) (n uint64, ok bool) {
	ok = (w|(w+(0x80-10)*eachByte))&(0x80*eachByte) == 0
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return (w*10000 + w>>32) & 0xffffffff, ok
}

// manyDigits returns the value of 1 to 18 digits.
func manyDigits(text []byte) (n uint64, ok bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + uint64(c-'0')
	}
	return n, 0 < len(text) && len(text) <= 18
}

var (
	powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}
	signs       = [2]float64{1, -1}
)

// floatColumn gives the very bits that strconv does. If the digits, as a whole
// number, and the power of ten are both exact in F, their quotient is rounded once
// and correctly (Clinger's fast path). Longer numbers go to strconv.
func floatColumn[F float32 | float64](b *Batch, column int, offset uintptr, omitEmpty bool) {
	data, point := b.Data, byte('.')
	if b.Spelling.DecimalComma {
		point = ','
	}
	size, exact, maxDecimals := 64, uint64(1<<53), len(powersOfTen)-1
	if reflect.TypeFor[F]().Kind() == reflect.Float32 {
		size, exact, maxDecimals = 32, 1<<24, 10
	}
	points := uint64(point^'0') * eachByte
	for row := range b.Starts {
		start, end, negative := b.number(b.cell(row, column))
		var digits uint64
		var decimals int
		var ok bool
		if n := end - start; uint(n-1) < 16 && end >= 16 {
			past := max(n-8, 0) // how many bytes precede the last 8
			w, scale := lastBytes(data[end-8:], n-past), uint64(1e8)
			if found := ((w ^ points) - eachByte) &^ (w ^ points) & (0x80 * eachByte); found != 0 && n > 1 {
				// The digits before the point move up one byte, over it.
				at := uint(bits.TrailingZeros64(found)) &^ 7 & 63
				w, decimals, scale = w&(1<<at-1)<<8|w&^(1<<at<<8-1), 7-int(at/8), 1e7
			}
			if digits, ok = eightDigits(w); past > 0 {
				high, highOK := eightDigits(lastBytes(data[end-16:], past))
				digits, ok = high*scale+digits, ok && highOK
			}
		}
		if !ok {
			digits, decimals, ok = manyDecimals(data[start:end], point)
		}
		into := mem.As[F](b.Structs.Add(uintptr(row)*b.Size + offset))
		if ok && digits <= exact && decimals <= maxDecimals {
			*into = F(int64(digits)) / F(powersOfTen[decimals]) * F(signs[negative&1])
		} else if text := mem.String(data[start-negative : end]); point == '.' && isPlainNumber(text) {
			f, err := strconv.ParseFloat(text, size)
			*into, b.Again[row] = F(f), b.Again[row] || err != nil
		} else if !omitEmpty || text != "" {
			b.Again[row] = true
		}
	}
}

// manyDecimals returns 1 to 18 digits as a whole number, and how many of them come
// after a point.
func manyDecimals(text []byte, point byte) (n uint64, decimals int, ok bool) {
	count, before := 0, -1
	for _, c := range text {
		if c-'0' <= 9 {
			n, count = 10*n+uint64(c-'0'), count+1
		} else if c == point && before < 0 {
			before = count
		} else {
			return 0, 0, false
		}
	}
	if before >= 0 {
		decimals = count - before
	}
	return n, decimals, 0 < count && count <= 18
}
