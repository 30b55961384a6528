// Package input opens bytes and decodes them to text. It is shared by the line
// sources, the table reader and the mapped vector, so that they agree.
package input

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// A Spec says how to open an input. It is the inside of a source.Input.
type Spec struct {
	Name string
	// Stream opens the stored bytes, and gives their size or else -1.
	Stream func() (r io.ReadCloser, size int64, err error)
	// OpenAt opens the same bytes for reading at any offset, or fails with
	// ErrStream.
	OpenAt func() (f RandomFile, size int64, err error)
	// OnDisk is set for a path, which can be opened many times at once. What
	// OpenAt gives then has a Stat method.
	OnDisk bool

	Gzip     bool
	Encoding encoding.Encoding
	Progress func(read, total int64)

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

// ErrStream is the failure of OpenAt on bytes that can only be read in order.
var ErrStream = errors.New("the input is a stream, and cannot be read at an offset; copy it to a file, and use source.File")

// SpecOf returns the description of in, which was passed to fn. It panics if in
// is the zero value.
func SpecOf[I run.Boxed[Spec]](fn string, in I) Spec {
	spec := run.Unbox(in)
	arg.Check(spec.Stream != nil, fn, "zero-value Input; make one with source.File, FS, Reader, Text or Opener")
	return spec
}

// Open returns the input as text: decompressed, decoded, and without a byte
// order mark. Reads fail once ctx is done, so whatever passes over input sees a
// cancellation within one buffer.
func (s Spec) Open(ctx context.Context) (_ io.ReadCloser, err error) {
	stored, size, err := s.Stream()
	if err != nil {
		return nil, err
	}
	r := cancellable(ctx, stored)
	if s.Excerpt {
		return ReadCloser{r, stored}, nil
	}
	run.CloseOnPanic(func() { r, err = s.decode(r, size) }, stored.Close)
	if err != nil {
		return nil, run.WithClose(err, stored.Close())
	}
	return ReadCloser{cancellable(ctx, r), stored}, nil // since a little gzip can hold much text
}

func (s Spec) decode(r io.Reader, size int64) (io.Reader, error) {
	r = bufio.NewReaderSize(newMeter(s.Progress, size).watch(r), 64<<10)
	if s.Gzip {
		unzipped, err := gzip.NewReader(r)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF // even an empty text has a gzip header
		}
		if err != nil {
			return nil, fmt.Errorf("reading as gzip: %w", err)
		}
		r = unzipped
	}
	var unmarked transform.Transformer = transform.Nop
	if s.Encoding != nil {
		unmarked = s.Encoding.NewDecoder()
	}
	return transform.NewReader(r, unicode.BOMOverride(unmarked)), nil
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
