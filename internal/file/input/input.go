// Package input opens bytes and decodes them to text. It is shared by the line
// sources, the table reader and the mapped vector, so that they agree.
package input

import (
	"bufio"
	"context"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Spec says how to open an input. It is the inside of a source.Input.
type Spec struct {
	Name string
	// Stream opens the stored bytes, and gives their size or else -1.
	Stream func() (r io.ReadCloser, size int64, err error)
	// OpenAt opens the same bytes for reading at any offset, or fails with
	// ErrStream or ErrFolder.
	OpenAt func() (f RandomFile, size int64, err error)
	// OnDisk is set for a path, which can be opened many times at once. What
	// OpenAt gives then has a Stat method.
	OnDisk bool
	// Once is set if no other run can read the bytes again.
	Once bool

	Decompress Decompressor // may be nil
	Encoding   encoding.Encoding
	Progress   func(read, total int64)

	// Excerpt marks whole lines from inside a UTF-8 file, of which LinesBefore
	// precede them. What looks like a byte order mark there is data.
	Excerpt     bool
	LinesBefore int
}

// RandomFile is source.RandomFile, which this package cannot import.
type RandomFile interface {
	io.ReaderAt
	io.Closer
}

// The failures of OpenAt on bytes that can only be read in order, and on a folder.
var (
	ErrStream = errors.New("the input is a stream, and cannot be read at an offset; copy it to a file, and use source.File")
	ErrFolder = errors.New("it is a folder; read each file in it, with source.Files, or with fs.Glob and source.Concat")
)

// SpecOf returns the description of in, which was passed to fn. It panics if in
// is the zero value.
func SpecOf[I stages.Boxed[Spec]](fn string, in I) Spec {
	spec := stages.Unbox(in)
	arg.Check(spec.Stream != nil, fn, "zero-value Input; make one with source.File, FS, Reader, Text or Opener")
	return spec
}

// Open returns the input as text: decompressed, decoded, and without a byte
// order mark. Reads fail once ctx is done, so whatever passes over input sees a
// cancellation within one buffer.
func (s Spec) Open(ctx context.Context) (io.ReadCloser, error) { return s.open(ctx, false) }

// OpenText is Open that refuses a [Binary].
func (s Spec) OpenText(ctx context.Context) (io.ReadCloser, error) { return s.open(ctx, true) }

func (s Spec) open(ctx context.Context, onlyText bool) (_ io.ReadCloser, err error) {
	stored, size, err := s.Stream()
	if err != nil {
		return nil, err
	}
	text := &stream{Reader: cancellable(ctx, stored), closers: []io.Closer{stored}, sized: size >= 0}
	if s.Excerpt {
		return text, nil
	}
	if f, ok := stored.(io.ReaderAt); ok {
		snapshot, err := NewSnapshot(f)
		if err != nil {
			return nil, errs.WithClose(err, text.Close())
		}
		text.Reader = snapshot.Checked(f, text.Reader)
	}
	if s.Once || !text.sized {
		cancel.DeliverBuffered(ctx)
	}
	errs.CloseOnPanic(func() { err = s.decode(text, size, onlyText) }, text.Close)
	if err != nil {
		return nil, errs.WithClose(err, text.Close())
	}
	decoded := text.Reader
	text.Reader = readFunc(func(p []byte) (int, error) {
		if err := cancel.Err(ctx); err != nil { // since a little gzip can hold much text
			return 0, err
		}
		return decoded.Read(p)
	})
	return text, nil
}

// decode adds to text the layers that turn stored bytes into UTF-8.
func (s Spec) decode(text *stream, size int64, onlyText bool) (err error) {
	var r io.Reader = bufio.NewReaderSize(newMeter(s.Progress, size).watch(text.Reader), 64<<10)
	if s.Decompress != nil {
		expanded, err := s.Decompress(r)
		if err != nil {
			return err
		}
		layer := &decompressed{ReadCloser: expanded}
		r, text.closers = layer, append([]io.Closer{layer}, text.closers...)
	}
	if onlyText {
		if r, err = refuseBinary(r); err != nil {
			return err
		}
	}
	var unmarked transform.Transformer = transform.Nop
	if s.Encoding != nil {
		unmarked = s.Encoding.NewDecoder()
	}
	text.Reader = transform.NewReader(r, &bomOverride{unicode.BOMOverride(unmarked), unmarked})
	return nil
}

// bomOverride wraps [unicode.BOMOverride], which waits for three bytes even if the first
// rules out a byte order mark. That would hold back a short first line of a live stream.
type bomOverride struct {
	transform.Transformer
	unmarked transform.Transformer // nil once the choice is made
}

func (b *bomOverride) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	if b.unmarked != nil {
		switch string(src) {
		case "", "\xef", "\xef\xbb", "\xfe", "\xff": // which a mark may begin with
		default:
			if length, utf16 := ByteOrderMark(src); length == 0 && !utf16 {
				b.Transformer = b.unmarked
			}
			b.unmarked = nil
		}
	}
	return b.Transformer.Transform(dst, src, atEOF)
}

// A stream reads from the outermost of its layers, and closes them all.
type stream struct {
	io.Reader
	closers []io.Closer
	sized   bool
}

// MayBeLive reports whether text, which a Spec has opened, is of unknown size, so that
// to read ahead in it could mean to wait for its writer.
func MayBeLive(text io.Reader) bool { return !text.(*stream).sized }

func (s *stream) Close() error {
	return errs.CloseAll(len(s.closers), func(i int) error { return s.closers[i].Close() })
}

// cancellable returns r, failing with ctx's error once ctx is done.
func cancellable(ctx context.Context, r io.Reader) io.Reader {
	return readFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return r.Read(p)
	})
}

// ReadCloser reads from one thing and closes another.
type ReadCloser struct {
	io.Reader
	io.Closer
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }
