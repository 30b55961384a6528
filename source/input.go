package source

import (
	"context"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/input"
)

// An Input is bytes that can be opened, for [Lines], table.Rows and the like to read. It is an immutable
// value, and holds nothing open. The zero value is not usable.
type Input struct{ box }

type box = stages.Box[input.Spec]

func newInput(spec input.Spec) Input       { return Input{stages.NewBox(spec)} }
func (in Input) spec(fn string) input.Spec { return input.SpecOf(fn, in) }

// A RandomFile is bytes that can be read at any offset, also concurrently.
type RandomFile interface {
	io.ReaderAt
	io.Closer
}

// File returns the file at path, decompressed if the name ends in .gz or .bz2.
// A regular file is the one kind of input that xf.Fold reads in parallel. If it is
// compressed or not UTF-8, one goroutine decodes it while the workers parse.
func File(path string) Input {
	spec := specOf(path, func() (io.ReadCloser, error) { return os.Open(path) })
	spec.Decompress, spec.OnDisk = input.ByName(path), true
	openAt := spec.OpenAt
	spec.OpenAt = func() (input.RandomFile, int64, error) {
		// Merely opening a named pipe would use up its writer.
		if info, err := os.Stat(path); err != nil {
			return nil, 0, err
		} else if info.IsDir() {
			return nil, 0, input.ErrFolder
		} else if !info.Mode().IsRegular() {
			return nil, 0, input.ErrStream
		}
		return openAt()
	}
	return newInput(spec)
}

// FS returns the named file of fsys, such as an embed.FS, a zip archive or a
// gocloud.dev bucket. It is decompressed if the name ends in .gz or .bz2.
func FS(fsys fs.FS, name string) Input {
	arg.Check(fsys != nil, "source.FS", "nil file system")
	spec := specOf(name, func() (io.ReadCloser, error) { return fsys.Open(name) })
	spec.Decompress = input.ByName(name)
	return newInput(spec)
}

// Reader returns what r has to give. It can be run once, after which it fails
// with [ErrConsumed], and it never closes r. It is named by r's Name method if
// there is one.
func Reader(r io.Reader) Input {
	arg.Check(r != nil, "source.Reader", "nil reader")
	name := "reader"
	if named, ok := r.(interface{ Name() string }); ok {
		name = named.Name()
	}
	claim := once()
	return newInput(input.Spec{
		Name: name, Once: true,
		Stream: func() (io.ReadCloser, int64, error) {
			if err := claim(); err != nil {
				return nil, 0, err
			} else if f, ok := r.(*os.File); ok {
				return borrowedFile{f}, sizeOf(f), nil
			}
			return io.NopCloser(r), sizeOf(r), nil
		},
		OpenAt: func() (input.RandomFile, int64, error) {
			rest := unread(r)
			if rest == nil {
				return nil, 0, whyNotRandom(r)
			}
			return section{rest, io.NopCloser(nil)}, rest.Size(), nil
		},
	})
}

// borrowedFile is a file that its owner closes.
type borrowedFile struct{ *os.File }

func (borrowedFile) Close() error { return nil }

// Text returns s, under the name "text".
func Text(s string) Input {
	return newInput(specOf("text", func() (io.ReadCloser, error) {
		return section{io.NewSectionReader(strings.NewReader(s), 0, int64(len(s))), io.NopCloser(nil)}, nil
	}))
}

// Opener returns what open gives. Each run calls open, and closes the result.
func Opener(name string, open func() (io.ReadCloser, error)) Input {
	arg.Func(open != nil, "source.Opener")
	return newInput(specOf(name, open))
}

//go:noinline
func specOf(name string, open func() (io.ReadCloser, error)) input.Spec {
	return input.Spec{
		Name: name,
		Stream: func() (io.ReadCloser, int64, error) {
			r, err := open()
			if err != nil {
				return nil, 0, err
			}
			return r, sizeOf(r), nil
		},
		OpenAt: func() (input.RandomFile, int64, error) {
			r, err := open()
			if err != nil {
				return nil, 0, err
			}
			rest := unread(r)
			if rest == nil {
				return nil, 0, errs.WithClose(whyNotRandom(r), r.Close())
			}
			if f, ok := r.(input.RandomFile); ok && rest.Size() == sizeOf(r) {
				return f, rest.Size(), nil // which keeps a file's Stat
			}
			return section{rest, r}, rest.Size(), nil
		},
	}
}

// section reads from one thing and closes another.
type section struct {
	*io.SectionReader
	io.Closer
}

// unread returns the bytes that r has yet to give, or nil if they cannot be read
// at an offset.
func unread(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if size := sizeOf(r); ok && size >= 0 {
		if at, err := file.Seek(0, io.SeekCurrent); err == nil {
			return io.NewSectionReader(file, at, max(size-at, 0))
		}
	}
	return nil
}

// whyNotRandom returns the reason why r cannot be read at an offset.
func whyNotRandom(r io.Reader) error {
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.IsDir() {
			return input.ErrFolder
		}
	}
	return input.ErrStream
}

func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Size() int64 }:
		return r.Size()
	case interface{ Stat() (fs.FileInfo, error) }:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return -1
}

// Name returns the name that errors give.
func (in Input) Name() string { return stages.Unbox(in).Name }

// Open returns the input as text: decompressed, decoded to UTF-8 if it has a
// byte order mark or an [Input.Encoding], and without the mark. Other bytes are
// passed on as they are.
func (in Input) Open() (io.ReadCloser, error) {
	return in.spec("source.Input.Open").Open(context.Background())
}

// OpenAt returns the stored bytes of in and their size, for a format that is not
// read from front to back. They are not decompressed, decoded or counted as
// progress. It fails for a stream: a pipe, or a reader that lacks ReadAt, Seek, or
// both Size and Stat. The caller must close f.
func (in Input) OpenAt() (f RandomFile, size int64, err error) {
	spec := in.spec("source.Input.OpenAt")
	f, size, err = spec.OpenAt()
	return f, size, inFile(spec.Name, err)
}

// Gzip returns in, decompressed whatever its name. Every member of the stream is
// read, and a cut stream is a failure.
func (in Input) Gzip() Input {
	spec := in.spec("source.Input.Gzip")
	spec.Decompress = input.Gunzip
	return newInput(spec)
}

// Decompress returns in, decompressed by what open returns, such as a zstd reader,
// whatever its name. Each run calls open with the stored bytes, and closes the result.
func (in Input) Decompress(open func(io.Reader) (io.ReadCloser, error)) Input {
	arg.Func(open != nil, "source.Input.Decompress")
	spec := in.spec("source.Input.Decompress")
	spec.Decompress = open
	return newInput(spec)
}

// Encoding returns in, decoded from enc, such as charmap.Windows1252. If the input has a byte order mark,
// that is used in place of enc. The decoders of x/text never fail: they put U+FFFD in place of bytes that
// are not valid in their encoding, or are cut short.
func (in Input) Encoding(enc encoding.Encoding) Input {
	arg.Check(enc != nil, "source.Input.Encoding", "nil encoding")
	spec := in.spec("source.Input.Encoding")
	spec.Encoding = enc
	return newInput(spec)
}

// Progress returns in, calling report as it is read. Both numbers count stored
// bytes, before any decompression. The total is -1 unless the open reader tells
// it by a Size or Stat method. Within one run, report is never called
// concurrently.
func (in Input) Progress(report func(read, total int64)) Input {
	arg.Func(report != nil, "source.Input.Progress")
	spec := in.spec("source.Input.Progress")
	spec.Progress = report
	return newInput(spec)
}
