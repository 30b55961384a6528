package text

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/transduce/transduce/internal/run"
)

// A File can be read at any offset.
type File interface {
	io.ReaderAt
	io.Closer
	Stat() (fs.FileInfo, error)
}

var (
	errReplaced = errors.New("the file was replaced while it was being read in parts")
	// ErrTruncated is exported by mmapvec.
	ErrTruncated = errors.New("the file was cut short while it was being read")
)

// Plain is an uncompressed UTF-8 file as it was when it was split. It holds
// nothing open.
type Plain struct {
	// Start and Size are where the text begins, after any byte order mark, and
	// where it ends.
	Start, Size int64

	open  func() (File, error)
	info  fs.FileInfo
	meter *meter
}

// Plain returns the input as a file that can be read in parts, or nil if it is
// not one.
func (s Spec) Plain() (_ *Plain, err error) {
	if s.Random == nil || s.Gzip || s.Encoding != nil {
		return nil, nil
	}
	f, err := s.Random()
	if f == nil || err != nil {
		return nil, err
	}
	defer run.CloseInto(&err, f.Close)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	// Files under /proc and /sys report a size that is not that of their
	// content, so the last byte must be where the size says.
	var head [3]byte
	if n, _ := f.ReadAt(head[:1], info.Size()-1); n == 0 {
		return nil, nil
	}
	n, err := f.ReadAt(head[:], 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	mark, utf16 := Mark(head[:n])
	if utf16 || IsGzip(head[:n]) {
		return nil, nil
	}
	return &Plain{Start: int64(mark), Size: info.Size(), open: s.Random, info: info, meter: newMeter(s.Progress, info.Size())}, nil
}

// Open opens the file again. It fails if that was replaced or has shrunk.
func (p *Plain) Open() (File, error) {
	f, err := p.open()
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, errReplaced
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case !os.SameFile(info, p.info):
		err = errReplaced
	case info.Size() < p.Size:
		err = ErrTruncated
	default:
		return f, nil
	}
	return nil, run.WithClose(err, f.Close())
}

// Section returns a reader of f, which is from Open, between two offsets. It
// fails if the file ends before the second.
func (p *Plain) Section(f File, from, to int64) io.Reader {
	return readFunc(func(buf []byte) (int, error) {
		if from >= to {
			return 0, io.EOF
		}
		buf = buf[:min(int64(len(buf)), to-from)]
		n, err := f.ReadAt(buf, from)
		from += int64(n)
		if err == io.EOF {
			if err = nil; n < len(buf) {
				err = ErrTruncated
			}
		}
		return n, err
	})
}

// Advance reports n more bytes of progress.
func (p *Plain) Advance(n int64) { p.meter.add(n) }

// PartCount returns into how many parts to cut a text of the given size, when
// asked for at most n, or to choose if n <= 0.
func PartCount(size int64, n int) int {
	if n <= 0 {
		// Enough parts to keep many cores busy to the end, none so small that
		// opening it is felt, and none so large that it delays the others.
		each := min(max(size/64, 64<<10), 16<<20)
		return int(max(min(size/each, run.MaxParts), 1))
	}
	return int(max(min(int64(n), size, run.MaxParts), 1))
}

// Cuts returns the count+1 offsets that cut the file from start into count
// stretches of the same size, with no regard to lines.
func (p *Plain) Cuts(start int64, n int) []int64 {
	count := PartCount(p.Size-start, n)
	cuts := make([]int64, count+1)
	for i := range cuts {
		cuts[i] = start + int64(run.Cut(uint64(p.Size-start), count, i))
	}
	return cuts
}
