package parquet

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// signed, unsigned and float read a value of 4 or 8 bytes.

func signed(v []byte) int64 {
	if len(v) == 4 {
		return int64(int32(le.Uint32(v)))
	}
	return int64(le.Uint64(v))
}

func unsigned(v []byte) uint64 {
	if len(v) == 4 {
		return uint64(le.Uint32(v))
	}
	return le.Uint64(v)
}

func float(v []byte) float64 {
	if len(v) == 4 {
		return float64(math.Float32frombits(le.Uint32(v)))
	}
	return math.Float64frombits(le.Uint64(v))
}

// float16 returns the IEEE 754 number that has a sign, 5 bits of exponent and 10 of fraction.
func float16(bits uint16) (f float64) {
	switch exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff); {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		f = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		f = math.Inf(1)
	default:
		f = math.NaN()
	}
	if bits>>15 == 1 {
		return -f
	}
	return f
}

// A number is a Go type of number. Its methods set one, or fail if the type does not have the value.
type number struct {
	typ     reflect.Type
	size    uintptr
	isFloat bool
	least   int64 // of an integer type
	most    uint64
}

// fromNumber returns the converter that calls set, or nil if to is not a type of number.
func fromNumber(to reflect.Type, set func(n *number, into unsafe.Pointer, value []byte) error) converter {
	if !isNumber(to) {
		return nil
	}
	n := numberOf(to)
	return func(into unsafe.Pointer, value []byte) error { return set(n, into, value) }
}

func numberOf(to reflect.Type) *number {
	zero := reflect.Zero(to)
	n := &number{typ: to, size: to.Size(), isFloat: zero.CanFloat(), most: math.MaxUint64 >> (64 - to.Bits())}
	if zero.CanInt() {
		n.most >>= 1
		n.least = -int64(n.most) - 1
	}
	return n
}

func (n *number) setInt(into unsafe.Pointer, i int64) error {
	switch {
	case i >= 0:
		return n.setUint(into, uint64(i))
	case n.isFloat && int64(float64(i)) == i:
		return n.setFloat(into, float64(i))
	case n.isFloat || i < n.least:
		return doesNotFit(i, n.typ)
	}
	n.store(into, uint64(i))
	return nil
}

func (n *number) setUint(into unsafe.Pointer, u uint64) error {
	switch {
	case n.isFloat && float64(u) < 1<<64 && uint64(float64(u)) == u:
		return n.setFloat(into, float64(u))
	case n.isFloat || u > n.most:
		return doesNotFit(u, n.typ)
	}
	n.store(into, u)
	return nil
}

func (n *number) setFloat(into unsafe.Pointer, f float64) error {
	switch {
	case n.isFloat && n.size == 8:
		*(*float64)(into) = f
	case n.isFloat && (float64(float32(f)) == f || math.IsNaN(f)):
		*(*float32)(into) = float32(f)
	case n.isFloat || f != math.Trunc(f) || f < -1<<63 || f >= 1<<64:
		return doesNotFit(f, n.typ)
	case f < 0:
		return n.setInt(into, int64(f))
	default:
		return n.setUint(into, uint64(f))
	}
	return nil
}

// store sets an integer to the lowest of bits.
func (n *number) store(into unsafe.Pointer, bits uint64) {
	switch n.size {
	case 1:
		*(*uint8)(into) = uint8(bits)
	case 2:
		*(*uint16)(into) = uint16(bits)
	case 4:
		*(*uint32)(into) = uint32(bits)
	default:
		*(*uint64)(into) = bits
	}
}

func doesNotFit[N int64 | uint64 | float64 | string](n N, t reflect.Type) error {
	return fmt.Errorf("%v is not a value of type %v; give the field a type that holds it", n, t)
}
