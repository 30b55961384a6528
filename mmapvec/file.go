package mmapvec

import (
	"runtime"

	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/source"
)

// file is what a Vec shares with its views and its sources. It is unmapped when
// the last of them has been collected.
type file struct {
	config
	path    string
	mapping *mapping
	index   *index
}

// buildIndex returns the number of lines.
func (f *file) buildIndex() (count int, err error) {
	if f.index, err = newIndex(f.mapping, f.format.Separator); err != nil {
		return 0, err
	}
	count = f.index.ends()
	lastStart, err := f.offset(count)
	if lastStart < len(f.index.text) {
		count++ // a final line needs no end
	}
	return count, err
}

// guarded is the mapping's, and keeps f from being collected meanwhile.
func (f *file) guarded(touch func() error) error {
	defer runtime.KeepAlive(f)
	return f.mapping.guarded(touch)
}

// check fails if the file has changed, which takes a system call. After a Close it has nothing to say.
func (f *file) check() error {
	if err := f.guarded(f.mapping.check); err != nil && err != ErrClosed {
		return &source.Error{Name: f.path, Err: err}
	}
	return nil
}

// offset returns where line i of the whole file begins in its text.
func (f *file) offset(i int) (start int, err error) {
	err = f.guarded(func() error {
		if start = f.index.start(i); start < 0 {
			return f.mapping.changed()
		}
		return f.mapping.verify(f.index.text[max(start-len(f.format.Bytes), 0):start])
	})
	return start, err
}

// ReadAt is the mapping's. Reading through f keeps that from being collected.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(f)
	return f.mapping.ReadAt(p, offset)
}

// span returns where the lines from from up to to are in the mapping.
func (f *file) span(from, to int) (start, size int64, err error) {
	begin, err := f.offset(from)
	if err != nil {
		return 0, 0, err
	}
	end, err := f.offset(to)
	return int64(f.mapping.start + begin), int64(end - begin), err
}

// copyLine hands line i to keep, which must copy it.
func (f *file) copyLine(i int, keep func(line []byte)) error {
	record := ""
	err := f.guarded(func() error {
		start := f.index.start(i)
		if start < 0 {
			return f.mapping.changed()
		}
		line, size := f.format.First(f.index.text[start:])
		if !f.index.mayEndAt(i, start+size) && len(line) <= f.format.Limit {
			return f.mapping.changed()
		}
		var tooLong error
		if len(line) > f.format.Limit {
			record, tooLong = string(lines.Head(line)), lines.TooLong(f.format.Limit)
		} else {
			keep(line)
		}
		if err := f.mapping.verify(f.index.text[max(start-len(f.format.Bytes), 0) : start+size]); err != nil {
			return err
		}
		return tooLong
	})
	if err != nil {
		return &source.Error{Name: f.path, Line: i + 1, Record: record, Err: err}
	}
	return nil
}
