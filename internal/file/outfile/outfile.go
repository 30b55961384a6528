// Package outfile replaces a file with all of its new content, or not at all.
package outfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/transduce/transduce/internal/engine/errs"
)

// A File is output on its way to a path. Its errors name that path.
type File struct {
	path    string // as the user gave it
	dest    *destination
	written *Written
	format  formatCheck
	// Writes go through buf, then through any compressor, and then through stored. A
	// bufio.Writer keeps its first error, so a caller that ignores one cannot hide it.
	buf        *bufio.Writer
	compressor io.WriteCloser // nil if there is none, or it is closed
	finished   bool

	mu     sync.Mutex // guards the rest, since a compressor may write at any time
	stored *bufio.Writer
	size   int64 // bytes that dest has got
}

// Create begins the output for path, which the caller must End, and makes its missing folders. If compress is nil, the
// name decides: a .gz file is compressed, and one named for another compressed format
// takes only bytes in that format. The file will not replace one that is among written.
func Create(path string, compress Compressor, written *Written) (*File, error) {
	f := &File{path: path, written: written}
	compress, f.format = byName(path, compress)
	var err error
	if f.dest, err = open(path); err != nil {
		return nil, f.named(err)
	}
	f.buf, f.stored = bufio.NewWriter(f.checked(writerFunc(f.store))), bufio.NewWriter(writerFunc(f.write))
	if compress == nil {
		return f, nil
	}
	errs.CloseOnPanic(func() { f.compressor, err = compress(writerFunc(f.store)) }, f.discard)
	if err != nil {
		f.compressor = nil
		return nil, f.named(errors.Join(err, f.discard()))
	}
	f.buf.Reset(f.checked(f.compressor))
	return f, nil
}

// checked returns w, which takes the content, behind the check of its format.
//
//go:noinline
func (f *File) checked(w io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		if err := f.format.add(p); err != nil {
			return 0, f.named(err)
		}
		return w.Write(p)
	})
}

// Writer returns where the content goes. Once f has finished or ended, every write fails.
func (f *File) Writer() io.Writer { return f.buf }

// A writeError is a failure with the path that the user gave.
type writeError struct{ error }

func (e *writeError) Unwrap() error { return e.error }

func (f *File) named(err error) error {
	if _, has := errors.AsType[*writeError](err); has || err == nil {
		return err
	}
	return &writeError{fmt.Errorf("writing %s: %w", f.path, err)}
}

// Flush writes out the buffers. A compressor may still hold some output.
func (f *File) Flush() error {
	err := f.buf.Flush()
	if err == nil {
		err = f.flushStored()
	}
	return f.named(err)
}

// Sync waits until what has been flushed is on the disk.
func (f *File) Sync() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dest.hidden == nil {
		return nil
	}
	return f.named(f.dest.hidden.sync())
}

// Finish ends the content, and does all that can fail for want of space. After it has
// failed, f can only be ended with ok false. After it has succeeded, it does nothing more.
func (f *File) Finish() error {
	if f.finished {
		return nil
	}
	err := f.buf.Flush()
	if err == nil {
		err = f.format.end()
	}
	if err == nil && f.compressor != nil {
		err = f.closeCompressor()
	}
	if err == nil {
		err = f.flushStored()
	}
	if err == nil {
		err = f.dest.finish()
	}
	f.finished = err == nil
	f.refuseWrites(f.buf)
	return f.named(err)
}

// End puts the file in place if ok, and otherwise leaves the path as it was. Call it once.
func (f *File) End(ok bool) (err error) {
	committed := false
	defer func() {
		if !committed {
			err = errs.WithClose(err, f.named(f.discard()))
		}
	}()
	if !ok {
		return nil
	}
	if err = f.Finish(); err != nil || f.dest.target == "" {
		return err
	}
	if err = f.written.rename(f); err != nil {
		return err
	}
	committed = true
	folder, _ := filepath.Split(f.dest.target)
	syncFolder(folder + ".")
	f.dest.folders.keep()
	return nil
}

// discard releases all that f holds, and removes its hidden file and its new folders.
func (f *File) discard() (err error) {
	defer func() { err = f.dest.discard() }()
	f.refuseWrites(f.buf)
	if f.compressor != nil {
		f.mu.Lock()
		f.refuseWrites(f.stored) // so that a pipe gets no trailer, which would make cut output look whole
		f.mu.Unlock()
		_ = f.closeCompressor()
	}
	return nil
}

func (f *File) closeCompressor() error {
	compressor := f.compressor
	f.compressor = nil
	return compressor.Close()
}

// refuseWrites drops what buf holds, and gives it an error to keep.
func (f *File) refuseWrites(buf *bufio.Writer) {
	buf.Reset(writerFunc(func([]byte) (int, error) { return 0, f.named(fs.ErrClosed) }))
	_, _ = buf.WriteByte(0), buf.Flush()
}
