//go:build !arm

package outfile

import (
	"os"
	"syscall"
)

// startWriteBack has the system begin to store some bytes of file, and does not wait for that. It is
// only a hint. Since it does not wait, a failure to store them is still reported by the next sync.
func startWriteBack(file *os.File, offset, n int64) {
	const beginWriting = 2 // SYNC_FILE_RANGE_WRITE
	_ = syscall.SyncFileRange(int(file.Fd()), offset, n, beginWriting)
}
