package mem_test

import (
	"bytes"
	"syscall"
	"testing"
	"unsafe"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/internal/value/mem"
)

func TestPopulateMapsPagesAndChangesNothing(t *testing.T) {
	const pages = 64
	size := syscall.Getpagesize()
	fresh := testkit.Must(syscall.Mmap(-1, 0, pages*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	defer func() { testkit.NoError(t, syscall.Munmap(fresh)) }()
	if err := syscall.Madvise(fresh[:size], 23); err != nil {
		t.Skip("the kernel has no MADV_POPULATE_WRITE:", err)
	}
	fresh[size] = 7
	mem.Populate(fresh[3:]) // which does not begin at a page

	resident := make([]byte, pages)
	if _, _, errno := syscall.Syscall(syscall.SYS_MINCORE, uintptr(unsafe.Pointer(&fresh[0])), uintptr(len(fresh)), uintptr(unsafe.Pointer(&resident[0]))); errno != 0 {
		t.Fatal(errno)
	}
	testkit.Equal(t, resident, bytes.Repeat([]byte{1}, pages))
	testkit.Equal(t, bytes.Trim(fresh, "\x00"), []byte{7})
}
