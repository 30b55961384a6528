package mem

import "unsafe"

// Holding returns an interface value like sample, with p in place of the pointer that it holds. I must be an
// interface type, and p must point to a value of the same type as that pointer does.
func Holding[I any](sample I, p Pointer) I {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&sample))[1] = p.p
	return sample
}

// IsZero reports whether the T at p is equal to the zero value.
func IsZero[T comparable](p Pointer) bool {
	var zero T
	return *As[T](p) == zero
}

// A Slice has the memory layout of a slice of any type.
type Slice struct {
	First    Pointer
	Len, Cap int
}
