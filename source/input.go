package source

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/fetch"
	"github.com/transduce/transduce/internal/file/input"
)

// An Input is bytes that can be opened, for [Lines], table.Rows and the like to read. It is an immutable
// value, and holds nothing open. The zero value is not usable.
//
// xf.Fold reads an input on all cores, unless it is a [Reader] or its size is not known, as that of a pipe is not. If
// it is compressed or not UTF-8, one goroutine decodes it while the workers parse.
type Input struct{ box }

type box = stages.Box[input.Spec]

//go:noinline
func newInput(spec input.Spec) Input       { return Input{stages.NewBox(spec)} }
func (in Input) spec(fn string) input.Spec { return input.SpecOf(fn, in) }

// A RandomFile is bytes that can be read at any offset, also concurrently.
type RandomFile interface {
	io.ReaderAt
	io.Closer
}

// File returns the file at path, decompressed if the name ends in .gz or .bz2. The file may grow during a run, as
// a log does, but it is an error if it is cut short or overwritten.
func File(path string) Input {
	return newInput(input.Spec{Name: path, Path: path, Decompress: input.ByName(path), Open: local(func() (io.ReadCloser, error) { return os.Open(path) })})
}

// FS returns the named file of fsys, such as an embed.FS or a zip archive. It is decompressed if the name ends in .gz or .bz2.
func FS(fsys fs.FS, name string) Input {
	arg.Check(fsys != nil, "source.FS", "nil file system")
	return newInput(input.Spec{Name: name, Decompress: input.ByName(name), Open: local(func() (io.ReadCloser, error) { return fsys.Open(name) })})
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
	var mu sync.Mutex // since several runs may read r at offsets, and each first asks for its position
	return newInput(input.Spec{Name: name, Claim: once(), Open: func(context.Context) (*input.File, error) {
		mu.Lock()
		defer mu.Unlock()
		return input.Local(r, func() error { return nil })
	}})
}

// Text returns s, under the name "text".
func Text(s string) Input {
	return newInput(input.Spec{Name: "text", Open: func(context.Context) (*input.File, error) { return input.InMemory(s), nil }})
}

// Opener returns what open gives. Each run calls open, and closes the result. A run cannot interrupt open or
// a Read, so for a slow link use [Remote].
func Opener(name string, open func() (io.ReadCloser, error)) Input {
	arg.Func(open != nil, "source.Opener")
	return newInput(input.Spec{Name: name, Exclusive: true, Open: local(open)})
}

//go:noinline
func local(open func() (io.ReadCloser, error)) func(context.Context) (*input.File, error) {
	return func(context.Context) (*input.File, error) {
		r, err := open()
		if err != nil {
			return nil, err
		}
		return input.Local(r, r.Close)
	}
}

// Remote returns an input on a slow link, decompressed if the name ends in .gz or .bz2. Each run calls open once, with
// a context that ends when the run does or has closed the input. The module source/cloud has such inputs for buckets and URLs.
//
// The bytes are fetched ahead of need, in ranges of up to 3 MiB, several at once. A run begins with one of 256 KiB, and holds
// at most about 64 MiB for all its remote inputs together. Its end cancels every request. A Remote that is compressed is
// decompressed on a goroutine of its own.
func Remote(name string, open func(context.Context) (RemoteFile, error)) Input {
	arg.Func(open != nil, "source.Remote")
	return newInput(input.Spec{Name: name, Remote: true, Decompress: input.ByName(name), Open: func(ctx context.Context) (*input.File, error) {
		return input.Remote(ctx, func(ctx context.Context) (int64, fetch.ReadFunc, error) {
			f, err := open(ctx)
			arg.Check(err != nil || f.Read != nil, "source.Remote", "open returned a RemoteFile with no Read")
			return f.Size, f.Read, err
		})
	}})
}

// A RemoteFile is one version of a [Remote] input.
type RemoteFile struct {
	// Size is -1 for a stream, whose Read is called once, with 0 and -1.
	Size int64
	// Read returns length bytes from an offset. It is called concurrently, and should fail if the input is no longer that
	// version. A body that is shorter or longer than length fails the run. A body may be closed while it is being read,
	// once ctx is done.
	Read func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// Name returns the name that errors give.
func (in Input) Name() string { return stages.Unbox(in).Name }

// Open returns the input as text: decompressed, decoded to UTF-8 if it has a
// byte order mark or an [Input.Encoding], and without the mark. Other bytes are
// passed on as they are. For a format that is not text, use [Input.OpenBinary].
func (in Input) Open() (io.ReadCloser, error) {
	return in.open(context.Background(), "source.Input.Open", input.Decoded)
}

// OpenBinary returns the bytes of the input, decompressed and never decoded. Reads fail once ctx is done. Give it the
// context of [NewContext], so that it ends with the run.
func (in Input) OpenBinary(ctx context.Context) (io.ReadCloser, error) {
	arg.Check(ctx != nil, "source.Input.OpenBinary", "nil context")
	return in.open(ctx, "source.Input.OpenBinary", input.Binary)
}

func (in Input) open(ctx context.Context, fn string, form input.Form) (io.ReadCloser, error) {
	stream, err := new(in.spec(fn)).OpenStream(ctx, form)
	if err != nil {
		return nil, err
	}
	return stream, nil
}

// OpenAt returns the stored bytes of in and their size, for a library that needs an [io.ReaderAt], such as archive/zip.
// For a format of your own, [Sections] does more. The bytes are not counted as progress, and a read fails if a file has changed.
// OpenAt fails for input that is compressed, and for a stream: a pipe, or a reader that lacks ReadAt, Seek, or both Size and
// Stat. The caller must close f.
func (in Input) OpenAt() (f RandomFile, size int64, err error) {
	file, err := new(in.spec("source.Input.OpenAt")).OpenAt(context.Background())
	if err != nil {
		return nil, 0, inFile(in.Name(), err)
	}
	return file, file.Size, nil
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
