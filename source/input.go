package source

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/text"
)

// An Input is bytes that can be opened, for [Lines], table.Rows and the like to
// read. It is an immutable recipe, and holds nothing open. The zero value is not
// usable.
type Input text.Input

func newInput(spec text.Spec) Input       { return Input(text.NewInput(spec)) }
func (in Input) spec(fn string) text.Spec { return text.Input(in).Spec(fn) }

// File returns the file at path, decompressed if the name ends in .gz. A
// regular, uncompressed UTF-8 file is the one kind of input that splits.
func File(path string) Input {
	spec := opened(path, func() (io.ReadCloser, error) { return os.Open(path) })
	spec.Gzip = namesGzip(path)
	spec.Random = func() (text.File, error) {
		// Merely opening a named pipe would use up its writer.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil, err
		}
		return os.Open(path)
	}
	return newInput(spec)
}

// FS returns the named file of fsys, such as an embed.FS, a zip archive or a
// gocloud.dev bucket. It is decompressed if the name ends in .gz.
func FS(fsys fs.FS, name string) Input {
	arg.Check(fsys != nil, "source.FS", "nil file system")
	spec := opened(name, func() (io.ReadCloser, error) { return fsys.Open(name) })
	spec.Gzip = namesGzip(name)
	return newInput(spec)
}

func namesGzip(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gz") }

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
	return newInput(text.Spec{Name: name, Stream: func() (io.ReadCloser, int64, error) {
		if err := claim(); err != nil {
			return nil, 0, err
		}
		return io.NopCloser(r), sizeOf(r), nil
	}})
}

// Text returns s, under the name "text".
func Text(s string) Input {
	return newInput(text.Spec{Name: "text", Stream: func() (io.ReadCloser, int64, error) {
		return io.NopCloser(strings.NewReader(s)), int64(len(s)), nil
	}})
}

// Opener returns what open gives. Each run calls open, and closes the result.
func Opener(name string, open func() (io.ReadCloser, error)) Input {
	arg.Func(open != nil, "source.Opener")
	return newInput(opened(name, open))
}

func opened(name string, open func() (io.ReadCloser, error)) text.Spec {
	return text.Spec{Name: name, Stream: func() (io.ReadCloser, int64, error) {
		r, err := open()
		if err != nil {
			return nil, 0, err
		}
		return r, sizeOf(r), nil
	}}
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
func (in Input) Name() string { return text.Input(in).Name() }

// Open returns the input as text: decompressed, decoded to UTF-8 if it has a
// byte order mark or an [Input.Encoding], and without the mark. Other bytes are
// passed on as they are.
func (in Input) Open() (io.ReadCloser, error) { return in.spec("source.Input.Open").Open() }

// Gzip returns in, decompressed whatever its name. Every member of the stream is
// read, and a cut stream is a failure.
func (in Input) Gzip() Input {
	spec := in.spec("source.Input.Gzip")
	spec.Gzip = true
	return newInput(spec)
}

// Encoding returns in, decoded from enc, such as charmap.Windows1252. A byte
// order mark outranks enc.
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
