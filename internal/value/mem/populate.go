package mem

import "unsafe"

// leastPopulated is enough bytes to be worth a system call.
const leastPopulated = 64 << 10

// Populate asks Linux for all the pages of s, which is about to be filled, and returns s. That is only a hint, and changes no
// element. Otherwise a fresh page costs a fault, and two if it is read first, as a hash table or the garbage collector reads it.
func Populate[T any](s []T) []T {
	if size := uintptr(len(s)) * unsafe.Sizeof(s[0]); size >= leastPopulated {
		populate(unsafe.Pointer(&s[0]), size)
	}
	return s
}
