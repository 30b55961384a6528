package parquet

import (
	"reflect"
	"unsafe"
)

// blockBytes is the size of the blocks that small values share, and so what one that is kept holds on to.
const blockBytes = 256

// A sliceHeader is any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// nth returns the address of element i of an array, which must have one.
func nth(first unsafe.Pointer, stride uintptr, i int) unsafe.Pointer {
	return unsafe.Add(first, stride*uintptr(i))
}

// A slab gives out zero values of one type, several from each allocation. It gives out no memory twice.
type slab struct {
	elem         reflect.Type
	block        reflect.Value // a slice
	first        unsafe.Pointer
	size         uintptr // of an element
	used, length int
}

// take returns n consecutive values. It never returns nil.
func (s *slab) take(n int) unsafe.Pointer {
	if n == 0 {
		return unsafe.Pointer(&struct{}{})
	} else if s.used+n > s.length {
		s.renew(n)
	}
	s.used += n
	return nth(s.first, s.size, s.used-n)
}

// extend returns the value after the n that the caller has filled but not yet taken. It may move those.
func (s *slab) extend(n int) unsafe.Pointer {
	if s.used+n == s.length {
		old, from := s.block, s.used
		if s.renew(2*n + 1); n > 0 {
			reflect.Copy(s.block, old.Slice(from, from+n))
		}
	}
	return nth(s.first, s.size, s.used+n)
}

func (s *slab) renew(least int) {
	s.size = s.elem.Size()
	s.used, s.length = 0, max(least, 4*blockBytes/int(max(s.size, 1)))
	s.block = reflect.MakeSlice(reflect.SliceOf(s.elem), s.length, s.length)
	s.first = s.block.UnsafePointer()
}

// An arena makes copies of bytes, several short ones from each allocation.
type arena struct{ free []byte }

// clone returns a copy of b with no spare capacity. It never returns nil.
func (a *arena) clone(b []byte) []byte {
	if len(b) == 0 || len(b) > blockBytes/4 {
		return append(make([]byte, 0, len(b)), b...)
	} else if len(b) > len(a.free) {
		a.free = make([]byte, blockBytes)
	}
	n := copy(a.free, b)
	b, a.free = a.free[:n:n], a.free[n:]
	return b
}

// resize returns a slice of length n, which is s if that has the room. Its contents are undefined.
func resize[E any](s []E, n int) []E {
	if n > cap(s) {
		return make([]E, n, n+n/8)
	}
	return s[:n]
}
