package mem

import (
	"syscall"
	"unsafe"
)

func populate(p unsafe.Pointer, size uintptr) {
	const populateWrite = 23 // MADV_POPULATE_WRITE, which a kernel before 5.14 refuses
	toPage := -uintptr(p) % uintptr(syscall.Getpagesize())
	_ = syscall.Madvise(unsafe.Slice((*byte)(p), size)[min(toPage, size):], populateWrite)
}
