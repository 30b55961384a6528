package input

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/fetch"
)

// A File is the stored bytes of an input, open for one run.
type File struct {
	Size int64 // -1 if it is not known

	at     io.ReaderAt // nil for a stream
	local  io.Reader   // is nil if remote is set
	remote *fetch.File
	close  func() error

	info     fs.FileInfo // may be nil
	snapshot *Snapshot
	// cheap is set if to read a byte twice costs little, as on a disk or in memory.
	cheap bool
}

// Local returns the File of the bytes that r has yet to give. Its Close is release, which is called at once after a failure.
func Local(r io.Reader, release func() error) (_ *File, err error) {
	f := &File{Size: -1, local: r, close: release}
	if stat, ok := r.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if f.info, err = stat.Stat(); err != nil {
			f.info = nil
		}
	}
	if sized, ok := r.(interface{ Size() int64 }); ok {
		f.Size = sized.Size()
	} else if f.info != nil && f.info.Mode().IsRegular() {
		f.Size = f.info.Size()
	}
	random, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok || f.Size < 0 {
		return f, nil
	} else if start, err := random.Seek(0, io.SeekCurrent); err == nil {
		f.Size = max(f.Size-start, 0)
		f.at = io.NewSectionReader(random, start, f.Size)
	}
	if f.snapshot, err = NewSnapshot(r, f.info); err != nil {
		return nil, errs.WithClose(err, release())
	}
	f.cheap = f.snapshot != nil
	return f, nil
}

// InMemory returns the File of s.
func InMemory(s string) *File {
	r := strings.NewReader(s)
	return &File{Size: r.Size(), at: r, local: r, close: func() error { return nil }, cheap: true}
}

// Remote returns the File that open describes, as for source.Remote. It shares the budget of the run from which ctx comes.
func Remote(ctx context.Context, open func(context.Context) (size int64, read fetch.ReadFunc, err error)) (f *File, _ error) {
	ctx, end := context.WithCancel(ctx)
	defer func() {
		if f == nil {
			end()
		}
	}()
	size, read, err := open(ctx)
	if err != nil {
		return nil, err
	}
	remote := fetch.New(ctx, end, cancel.PerRun[fetch.Scheduler](cancel.Of(ctx)), size, read)
	if f = (&File{Size: max(size, -1), remote: remote, close: remote.Close}); size >= 0 {
		f.at = remote
	}
	return f, nil
}

// Close closes f. Call it once.
func (f *File) Close() error { return f.close() }

// ReadAt fails if f has changed.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.at.ReadAt(p, offset)
	if changed := f.snapshot.Check(f.local); changed != nil {
		return 0, changed
	} else if err == io.EOF && n < len(p) && offset+int64(n) < f.Size {
		err = ErrTruncated
	}
	return n, err
}

// stream returns f from front to back, with all that has been appended since it was opened.
func (f *File) stream(ctx context.Context) (io.ReadCloser, error) {
	if f.remote != nil {
		return f.remote.Stream(ctx)
	}
	return io.NopCloser(readFunc(func(p []byte) (int, error) {
		n, err := f.local.Read(p)
		if changed := f.snapshot.Check(f.local); changed != nil {
			return 0, changed
		}
		return n, err
	})), nil
}

// A View reads a File at offsets, and fails once its context is done.
type View struct {
	ctx  context.Context
	file *File
}

// ReadAt is that of the File.
func (v View) ReadAt(p []byte, offset int64) (int, error) {
	if err := v.ctx.Err(); err != nil {
		return 0, err
	}
	return v.file.ReadAt(p, offset)
}

// Section returns a reader of the bytes between two offsets.
func (v View) Section(from, to int64) io.Reader {
	r := io.NewSectionReader(v, from, max(to-from, 0))
	if v.file.remote != nil {
		return bufio.NewReaderSize(r, int(min(r.Size(), 1<<20))) // since each read is a request
	}
	return r
}

var errReplaced = errors.New("the file was replaced while it was being read in parts")

// ForPart returns f, which s has opened for a request, as one part reads it. Under a fold that is f itself. A part that
// stands alone opens the input again.
func (s *Spec) ForPart(ctx context.Context, f *File, req sources.Request) (_ *File, release func() error, err error) {
	if s.Path != "" {
		if now, err := os.Stat(s.Path); err != nil {
			return nil, nil, err
		} else if !os.SameFile(now, f.info) {
			return nil, nil, errReplaced
		}
	}
	if !req.Standalone {
		return f, func() error { return nil }, nil
	}
	again, err := s.OpenAt(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case again.Size < f.Size:
		err = ErrTruncated
	case f.snapshot != nil && !os.SameFile(again.info, f.info),
		f.snapshot == nil && (again.Size > f.Size || f.info != nil && again.info != nil && !again.info.ModTime().Equal(f.info.ModTime())):
		err = errReplaced
	default:
		again.snapshot = f.snapshot
		return again, again.Close, nil
	}
	return nil, nil, errs.WithClose(err, again.Close())
}
