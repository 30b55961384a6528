package input

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// ErrTruncated is exported by mmapvec.
	ErrTruncated = errors.New("the file was cut short while it was being read")
	// ErrOverwritten is the failure of a file that was written to, other than at its end.
	ErrOverwritten = errors.New("the file was changed while it was being read; run again once it has been written")
)

// A diskFile is an open file of the operating system.
type diskFile interface {
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// A Snapshot tells whether a file still has the bytes that it had. The file may grow, as a log does. It is safe for
// concurrent use, and the nil Snapshot accepts any change.
//
// The size and the time of modification show that a file was written to. They do not show whether a longer file was
// appended to or overwritten, so a checksum of samples decides that.
type Snapshot struct {
	failure atomic.Pointer[error]

	mu      sync.Mutex
	info    fs.FileInfo
	samples uint32
	grown   bool
	// settled is set if the samples were read so long after the last write that another would change the time.
	settled bool
}

// NewSnapshot returns the snapshot of r, which has that info, or nil if r is not a regular file with content.
func NewSnapshot(r io.Reader, info fs.FileInfo) (_ *Snapshot, err error) {
	f, ok := r.(diskFile)
	if !ok || info == nil || !info.Mode().IsRegular() || info.Size() == 0 || !os.SameFile(info, info) { // which is false for an fs.FS in memory
		return nil, nil
	}
	s := &Snapshot{info: info, settled: isSettled(info)}
	if s.samples, err = sample(f, info.Size()); err == ErrTruncated {
		if again, statErr := f.Stat(); statErr == nil && again.Size() == info.Size() {
			return nil, nil // a file under /sys, whose size is not that of its content
		}
	}
	return s, err
}

// isSettled reports whether the clock of a file's system has ticked since the file was written.
func isSettled(info fs.FileInfo) bool {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second // as on FAT
	}
	return time.Since(info.ModTime()).Abs() > tick
}

const sampleCount, sampleBytes = 16, 2 << 10

// sample returns the checksum of the start and the end of the first size bytes of f, and of places spread between them.
func sample(f io.ReaderAt, size int64) (sum uint32, _ error) {
	buf := make([]byte, min(size, sampleBytes))
	for at, last := int64(0), size-int64(len(buf)); ; at += max(size/sampleCount, sampleBytes) {
		if n, err := f.ReadAt(buf, min(at, last)); n < len(buf) {
			if err == io.EOF {
				err = ErrTruncated
			}
			return 0, err
		}
		if sum = crc32.Update(sum, crc32.IEEETable, buf); at >= last {
			return sum, nil
		}
	}
}

// Failure returns the change that Check has found, if there is one. It makes no system call.
func (s *Snapshot) Failure() error {
	if s != nil {
		if err := s.failure.Load(); err != nil {
			return *err
		}
	}
	return nil
}

// Check fails if f, which is the file of the snapshot, has changed. If it does not, all that was read from f before the call is good.
func (s *Snapshot) Check(f io.Reader) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.Failure()
	if err == nil {
		if err = s.compare(f.(diskFile)); err == ErrTruncated || err == ErrOverwritten {
			s.failure.Store(new(err))
		}
	}
	return err
}

// appendWait is how long an append may take between setting the time of a file and setting its size.
const appendWait = 250 * time.Millisecond

func (s *Snapshot) compare(f diskFile) error {
	for waited := time.Duration(0); ; waited += time.Millisecond {
		now, err := f.Stat()
		if err != nil {
			return err
		}
		sameSize, sameTime := now.Size() == s.info.Size(), now.ModTime().Equal(s.info.ModTime())
		if sameSize && sameTime && s.settled {
			return nil
		} else if now.Size() < s.info.Size() {
			return ErrTruncated
		}
		settled, samples := isSettled(now), s.samples
		if !sameSize {
			if samples, err = sample(f, now.Size()); err != nil { // first, so that no change falls between the two
				return err
			}
		}
		if old, err := sample(f, s.info.Size()); err != nil {
			return err
		} else if old != s.samples || waited > appendWait {
			return ErrOverwritten
		}
		// Some systems set the time of an append late, so it says nothing once a file has grown.
		if s.grown = s.grown || !sameSize; s.grown || sameTime {
			s.info, s.samples, s.settled = now, samples, settled
			return nil
		}
		time.Sleep(time.Millisecond)
	}
}
