package spill

import (
	"cmp"
	"io"
	"math"
	"os"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/remedy"
)

// A tempFile is a file with no name, which is appended to through a buffer and read in segments. Every
// read and write looks for a cancellation.
type tempFile struct {
	config  config
	scope   *cancel.Scope
	file    *os.File
	written int64
	buf     []byte // that is yet to be written
	err     error  // of the first write that failed
}

const writeBuffer = 128 << 10

func newTempFile(c config, scope *cancel.Scope) (*tempFile, error) {
	c.dir = cmp.Or(c.dir, os.TempDir())
	f := &tempFile{config: c, scope: scope}
	var err error
	if f.file, err = createUnnamed(c.dir); err != nil {
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *tempFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return remedy.Errorf("%va temporary file in %s: %w; %v", remedy.Clause("%v: ", remedy.Function.Worded(f.config.fn)), f.config.dir, err,
		remedy.ChooseTempDir.Worded("choose a folder that exists and has room with the option spill.Dir"))
}

func (f *tempFile) size() int64 { return f.written + int64(len(f.buf)) }

func (f *tempFile) write(data []byte) error {
	if len(f.buf)+len(data) > writeBuffer {
		if f.flush() == nil && len(data) > writeBuffer {
			f.writeThrough(data)
			return f.err
		}
	}
	f.buf = append(f.buf, data...)
	return f.err
}

func (f *tempFile) flush() error {
	f.writeThrough(f.buf)
	f.buf = f.buf[:0]
	return f.err
}

func (f *tempFile) writeThrough(data []byte) {
	if f.err = cmp.Or(f.err, f.scope.Check()); f.err == nil {
		_, err := f.file.Write(data)
		f.written, f.err = f.written+int64(len(data)), f.explain(err)
	}
}

// Close frees the file, if there is one.
func (f *tempFile) Close() error {
	if f == nil {
		return nil
	}
	return f.explain(f.file.Close())
}

// A segmentReader reads the records in a segment of a file.
type segmentReader struct {
	word   uint64 // the first 8 bytes of the key of head; the greatest once it has ended
	ended  bool
	head   record // valid until the next
	stored []byte // head, as it lies in the file

	file   *tempFile
	left   segment // that is not yet in buf
	buf    []byte  // nil until the first read
	unread []byte  // in buf
	size   int     // for buf, unless a record needs more
}

// reader returns a reader of a segment that has been flushed, with a buffer of about the given size.
func (f *tempFile) reader(s segment, buffer int) segmentReader {
	return segmentReader{file: f, left: s, size: int(min(int64(max(buffer, 4096)), s.to-s.from))}
}

// next brings the next record into view, or sets ended.
func (r *segmentReader) next() error {
	for {
		head, size := parseRecord(r.unread)
		if size <= len(r.unread) {
			r.head, r.stored, r.unread, r.word = head, r.unread[:size], r.unread[size:], word(head.key, 0)
			return nil
		}
		if r.left.from == r.left.to {
			if r.ended, r.word = true, math.MaxUint64; len(r.unread) > 0 {
				return r.file.explain(io.ErrUnexpectedEOF)
			}
			return nil
		}
		if err := r.fill(size); err != nil {
			return err
		}
	}
}

// fill reads more, into a buffer with room for a record of the given size.
func (r *segmentReader) fill(need int) error {
	if err := r.file.scope.Check(); err != nil {
		return err
	}
	if need > len(r.buf) {
		r.buf = make([]byte, max(need, r.size))
	}
	held := copy(r.buf, r.unread)
	count := int(min(int64(len(r.buf)-held), r.left.to-r.left.from))
	_, err := r.file.file.ReadAt(r.buf[held:held+count], r.left.from)
	r.unread, r.left.from = r.buf[:held+count], r.left.from+int64(count)
	return r.file.explain(err)
}
