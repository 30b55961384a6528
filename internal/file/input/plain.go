package input

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
)

var errReplaced = errors.New("the file was replaced while it was being read in parts")

// Plain is an uncompressed UTF-8 file as it was when it was split. It holds
// nothing open.
type Plain struct {
	// Start and Size are where the text begins, after any byte order mark, and
	// where it ends.
	Start, Size int64

	open     func() (RandomFile, int64, error)
	info     fs.FileInfo
	snapshot *Snapshot
	meter    *meter
}

// Plain returns the input as a file that can be read in parts, or nil if it is
// not one.
func (s Spec) Plain() (_ *Plain, err error) {
	if !s.OnDisk || s.Decompress != nil || s.Encoding != nil {
		return nil, nil
	}
	f, size, err := s.OpenAt()
	if err == ErrStream || err == ErrFolder {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer errs.CloseInto(&err, f.Close)
	info, err := stat(f)
	if err != nil {
		return nil, err
	}
	snapshot, err := NewSnapshot(f)
	if snapshot == nil || err != nil {
		return nil, err
	}
	var head [SignatureBytes]byte
	n, err := f.ReadAt(head[:], 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	mark, utf16 := ByteOrderMark(head[:n])
	if binary, _ := Recognise(head[:n]); utf16 || binary != nil {
		return nil, nil
	}
	return &Plain{Start: int64(mark), Size: size, open: s.OpenAt, info: info, snapshot: snapshot, meter: newMeter(s.Progress, size)}, nil
}

func stat(f RandomFile) (fs.FileInfo, error) {
	return f.(interface{ Stat() (fs.FileInfo, error) }).Stat()
}

// A File is a Plain, opened for one part.
type File struct {
	ctx      context.Context
	file     RandomFile
	snapshot *Snapshot
}

// Open opens the file again, for reads that fail once ctx is done. It fails if
// the file was replaced or has shrunk.
func (p *Plain) Open(ctx context.Context) (*File, error) {
	f, size, err := p.open()
	if err == ErrStream || err == ErrFolder {
		return nil, errReplaced
	} else if err != nil {
		return nil, err
	}
	info, err := stat(f)
	switch {
	case err != nil:
	case !os.SameFile(info, p.info):
		err = errReplaced
	case size < p.Size:
		err = ErrTruncated
	default:
		return &File{ctx, f, p.snapshot}, nil
	}
	return nil, errs.WithClose(err, f.Close())
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Section returns a reader of f between two offsets. It fails if the file has changed.
func (f *File) Section(from, to int64) io.Reader {
	return cancellable(f.ctx, readFunc(func(buf []byte) (int, error) {
		if from >= to {
			return 0, io.EOF
		}
		buf = buf[:min(int64(len(buf)), to-from)]
		n, err := f.file.ReadAt(buf, from)
		if changed := f.snapshot.Check(f.file); changed != nil {
			return 0, changed
		}
		from += int64(n)
		if err == io.EOF {
			if err = nil; n < len(buf) {
				err = ErrTruncated
			}
		}
		return n, err
	}))
}

// Advance reports n more bytes of progress.
func (p *Plain) Advance(n int64) { p.meter.add(n) }

// Metered returns r, with its reads reported as progress.
func (p *Plain) Metered(r io.Reader) io.Reader { return p.meter.watch(r) }

// smallPartBytes is so little that what a part gives can wait in memory for its turn.
const smallPartBytes = 512 << 10

// PartCount returns into how many parts to cut a text of the given size, when
// asked for at most n, or to choose if n <= 0.
func PartCount(size int64, req sources.Request) int {
	n := req.MaxParts
	if n == 0 {
		// Enough parts to keep many cores busy to the end, none so small that
		// opening it is felt, and none so large that it delays the others.
		each := min(max(size/64, 64<<10), 16<<20)
		switch req.Size {
		case sources.LargeParts:
			each = min(max(size/16, 64<<10), 64<<20)
		case sources.MediumParts:
			each = min(max(size/16, 64<<10), 4*smallPartBytes)
		case sources.SmallParts:
			each = min(each, smallPartBytes)
		}
		return int(max(min(size/each, sources.PartLimit), 1))
	}
	return int(max(min(int64(n), size, sources.PartLimit), 1))
}

// Cuts returns the offsets that cut the file from start into shares of the same
// size, with no regard to lines: one more offset than there are shares.
func (p *Plain) Cuts(start int64, req sources.Request) []int64 {
	count := PartCount(p.Size-start, req)
	cuts := make([]int64, count+1)
	for i := range cuts {
		cuts[i] = start + int64(sources.PartStart(uint64(p.Size-start), count, i))
	}
	return cuts
}
