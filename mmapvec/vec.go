// Package mmapvec gives a text file of any size as a vector of lines: [Open]
// maps and indexes it, [Vec.At] finds any line in constant time, and xf.Fold
// reads it on all cores. The lines are those that source.Lines gives.
//
// Lines are always copied out, so mapped memory never reaches your code. Bytes appended after Open
// are not seen. A file that is cut short gives [ErrTruncated], and never a crash, and one that is
// overwritten in place is an error too. Replace a file by renaming another onto it, which leaves a
// Vec on the old one. Windows refuses that rename while the file is mapped, so close the Vec first.
package mmapvec

import (
	"errors"
	"fmt"
	"runtime"
	"sort"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/source"
)

var (
	// ErrClosed is the failure of a read after [Vec.Close].
	ErrClosed = errors.New("the mmapvec.Vec is closed")
	// ErrRange is the failure of an index that is outside a [Vec].
	ErrRange = errors.New("index out of range")
	// ErrTruncated is the failure of a read from a file that was cut short.
	ErrTruncated = input.ErrTruncated
)

// A Vec is the lines of a mapped file, or a view of some of them. It is safe for
// concurrent use.
//
// A *Vec is itself a source of its lines: pass it to xf.Transduce, to xf.Fold or to anything else that
// takes a source.Source[string]. It has the methods of that interface, though they are not listed below:
// Reduce, Pull, All, Seq and MustSeq.
type Vec struct {
	stream
	file     *file
	from, to int // among the lines of the whole file
	view     bool
}

type stream = source.Source[string]

// Open maps the file at path and indexes its lines, which reads it once, on all
// cores. The index takes about 1% of the size of the file.
//
// The file must be a regular one, uncompressed and not in UTF-16; source.Lines reads the others. Close the
// Vec when done, although the garbage collector also unmaps one that is no longer used.
func Open(path string, opts ...Option) (*Vec, error) {
	f := &file{config: newConfig("mmapvec.Open", opts), path: path}
	var err error
	if f.mapping, err = openMapping(path); err != nil {
		return nil, &source.Error{Name: path, Err: err}
	}
	count, err := f.buildIndex()
	if err != nil {
		return nil, &source.Error{Name: path, Err: errs.WithClose(err, f.mapping.Close())}
	}
	runtime.AddCleanup(f, func(m *mapping) { _ = m.Close() }, f.mapping)
	return f.vec(min(f.skip, count), count, false), nil
}

func (f *file) vec(from, to int, view bool) *Vec {
	v := &Vec{file: f, from: from, to: to, view: view}
	v.stream = splitting(v, func(v *Vec) source.Source[string] { return excerpt(v, source.Lines) })
	return v
}

// copyLine hands line i of v to keep, which must copy it.
func (v *Vec) copyLine(i int, keep func(line []byte)) error {
	if uint(i) >= uint(v.Len()) {
		return fmt.Errorf("mmapvec: %w: line %d of %d, counting from 0", ErrRange, i, v.Len())
	}
	return v.file.copyLine(v.from+i, keep)
}

// String returns the name of the file, as in "mmapvec.Vec(app.log)". That of a view
// ends with its lines in the whole file, as in "[10:20]".
func (v *Vec) String() string {
	if v.view {
		return fmt.Sprintf("mmapvec.Vec(%s)[%d:%d]", v.file.path, v.from, v.to)
	}
	return "mmapvec.Vec(" + v.file.path + ")"
}

// Len returns the number of lines.
func (v *Vec) Len() int { return v.to - v.from }

// At returns line i, counted from 0, in a time that does not grow with the
// size of the file. It makes no system call, so it finds a change to the file only by what it can
// see: the first bytes, and the line ends near line i. A loop, a fold and [Vec.Search] ask the system too.
func (v *Vec) At(i int) (string, error) {
	var s string
	if err := v.copyLine(i, func(line []byte) { s = string(line) }); err != nil {
		return "", err
	}
	return s, nil
}

// AppendAt appends line i to dst, which avoids the allocation of [Vec.At]. After a
// failure it returns dst as it was.
func (v *Vec) AppendAt(dst []byte, i int) ([]byte, error) {
	var longer []byte
	if err := v.copyLine(i, func(line []byte) { longer = append(dst, line...) }); err != nil {
		return dst, err
	}
	return longer, nil
}

// Sub returns a view of the lines i with from <= i < to, in constant time. The view ends when v's file is
// closed; its own Close does nothing.
func (v *Vec) Sub(from, to int) (*Vec, error) {
	if from < 0 || from > to || to > v.Len() {
		return nil, fmt.Errorf("mmapvec: %w: lines [%d:%d] of %d", ErrRange, from, to, v.Len())
	}
	if err := v.file.mapping.checkOpen(); err != nil {
		return nil, err
	}
	return v.file.vec(v.from+from, v.from+to, true), nil
}

// Search returns the first index whose line satisfies atOrAfter, or Len if none
// does, by binary search. As with [sort.Search], atOrAfter must be false up to
// some line and true from there on, so every line must hold the key.
func (v *Vec) Search(atOrAfter func(line string) bool) (int, error) {
	arg.Func(atOrAfter != nil, "mmapvec.Vec.Search")
	err := v.file.mapping.checkOpen()
	found := sort.Search(v.Len(), func(i int) bool {
		var line string
		if err == nil {
			line, err = v.At(i)
		}
		return err != nil || atOrAfter(line)
	})
	if err == nil {
		err = v.file.check()
	}
	if err != nil {
		return 0, err
	}
	return found, nil
}

// IndexBytes returns the memory taken by the index, which views share.
func (v *Vec) IndexBytes() int { return v.file.index.bytes() }

// Close unmaps the file, once the reads in progress have ended. Views and running reads then get
// [ErrClosed]. It is idempotent, and safe at any time, even from inside a step. On a view it does nothing.
func (v *Vec) Close() error {
	if v.view {
		return nil
	}
	return v.file.mapping.Close()
}
