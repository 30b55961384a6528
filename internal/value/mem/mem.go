// Package mem is all of the module's use of package unsafe. It serves the plans
// that are made once for a type, by reflection, and then reach into its values
// by offset. It also asks the system for the pages of a slice.
package mem

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A Pointer is the address of a value whose type a plan knows.
type Pointer struct{ p unsafe.Pointer }

// To returns the address of *v.
func To[T any](v *T) Pointer { return Pointer{unsafe.Pointer(v)} }

// Of returns the address that v holds: that of a pointer's target, or of a
// slice's first element.
func Of(v reflect.Value) Pointer { return Pointer{v.UnsafePointer()} }

// New returns the address of a new zero value of type t.
func New(t reflect.Type) Pointer { return Of(reflect.New(t)) }

// IsNil reports whether p is nil.
func (p Pointer) IsNil() bool { return p.p == nil }

// Add returns the address that is offset bytes further into the same value.
func (p Pointer) Add(offset uintptr) Pointer { return Pointer{unsafe.Add(p.p, offset)} }

// NoEscape returns p in a way that the compiler cannot follow, so that what it points to may stay on the stack
// though p is passed to an unknown func. That func must not keep it.
func (p Pointer) NoEscape() Pointer {
	address := uintptr(p.p)
	return *(*Pointer)(unsafe.Pointer(&address))
}

// Value returns the value of type t at p. It can be set, even if it is an
// unexported field.
func (p Pointer) Value(t reflect.Type) reflect.Value { return reflect.NewAt(t, p.p).Elem() }

// As returns p as a *T. The value there must have the memory layout of a T, as a
// Go pointer has that of a Pointer.
func As[T any](p Pointer) *T { return (*T)(p.p) }

// String returns b as a string, with no copy. The bytes must not change while
// the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Load32 returns 4 bytes of s from an offset, the lowest first. It does not check that s has them.
func Load32(s string, offset int) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), offset))[:]))
}

// IndexTrue is slices.Index(s, true), many at a time.
func IndexTrue(s []bool) int {
	return bytes.IndexByte(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)), 1)
}

// Touch reads a byte of the elements of s that have the given indexes, which brings them into the cache. It returns the sum of those.
func Touch[T any](s []T, indexes []int32) (sum byte) {
	if unsafe.Sizeof(s[0]) > 0 {
		for _, i := range indexes {
			sum += *(*byte)(unsafe.Pointer(&s[i]))
		}
	}
	return sum
}
