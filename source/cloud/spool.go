package cloud

import (
	"io"
	"os"
	"sync"
)

const blockBytes = 64 << 10

// spoolFile is the one temporary file that all spools share, so that there may be more of those than the process has
// descriptors. It is open while there is any.
var spoolFile struct {
	sync.Mutex
	file   *os.File
	spools int
	size   int64
	free   []int64 // the offsets of blocks that no spool has
}

// A spool is content that waits to be uploaded, in blocks of spoolFile. It must be closed.
type spool struct {
	file   *os.File
	blocks []int64 // their offsets
	size   int64
}

func newSpool() (*spool, error) {
	spoolFile.Lock()
	defer spoolFile.Unlock()
	if spoolFile.spools == 0 {
		file, err := os.CreateTemp("", "transduce-upload-*")
		if err != nil {
			return nil, err
		}
		_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses, and close removes it there
		spoolFile.file = file
	}
	spoolFile.spools++
	return &spool{file: spoolFile.file}, nil
}

func takeBlock() (offset int64) {
	spoolFile.Lock()
	defer spoolFile.Unlock()
	if last := len(spoolFile.free) - 1; last >= 0 {
		offset, spoolFile.free = spoolFile.free[last], spoolFile.free[:last]
		return offset
	}
	spoolFile.size += blockBytes
	return spoolFile.size - blockBytes
}

func (s *spool) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		block, used := int(s.size/blockBytes), int(s.size%blockBytes)
		if block == len(s.blocks) {
			s.blocks = append(s.blocks, takeBlock())
		}
		var n int
		n, err = s.file.WriteAt(p[written:min(len(p), written+blockBytes-used)], s.blocks[block]+int64(used))
		written, s.size = written+n, s.size+int64(n)
	}
	return written, err
}

// copyTo writes all the content to w.
func (s *spool) copyTo(w io.Writer) error {
	buf := make([]byte, blockBytes)
	for i, offset := range s.blocks {
		block := buf[:min(blockBytes, s.size-int64(i)*blockBytes)]
		if _, err := s.file.ReadAt(block, offset); err != nil {
			return err
		} else if _, err := w.Write(block); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() {
	spoolFile.Lock()
	defer spoolFile.Unlock()
	spoolFile.free = append(spoolFile.free, s.blocks...)
	if spoolFile.spools--; spoolFile.spools == 0 {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // whose content is no longer needed
		spoolFile.file, spoolFile.size, spoolFile.free = nil, 0, nil
	}
}
