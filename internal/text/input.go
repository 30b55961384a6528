// Package text opens inputs and finds the lines in them. It is shared by the
// line sources, the table reader and the mapped vector, so that they agree.
package text

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/run"
)

// Input is the opaque type that source.Input is defined as.
type Input struct{ spec Spec }

// A Spec says how to open an input.
type Spec struct {
	Name string
	// Stream opens the stored bytes, and gives their size or else -1.
	Stream func() (r io.ReadCloser, size int64, err error)
	// Random, if set, opens the same bytes for reading at any offset. It
	// returns no File, and no error, if they turn out not to allow that.
	Random func() (File, error)

	Gzip     bool
	Encoding encoding.Encoding
	Progress func(read, total int64)

	// Excerpt marks whole lines from inside a UTF-8 file, of which LinesBefore
	// precede them. What looks like a byte order mark there is data.
	Excerpt     bool
	LinesBefore int
}

// NewInput returns the Input that spec describes.
func NewInput(spec Spec) Input { return Input{spec} }

// Name returns the name for errors.
func (in Input) Name() string { return in.spec.Name }

// Spec returns the description of in, which was passed to fn. It panics if in
// is the zero value.
func (in Input) Spec(fn string) Spec {
	arg.Check(in.spec.Stream != nil, fn, "zero-value Input; make one with source.File, FS, Reader, Text or Opener")
	return in.spec
}

// Open returns the input as text: decompressed, decoded, and without a byte
// order mark.
func (s Spec) Open() (_ io.ReadCloser, err error) {
	stored, size, err := s.Stream()
	if err != nil {
		return nil, err
	}
	if s.Excerpt {
		return stored, nil
	}
	var r io.Reader
	run.Guard(func() { r, err = s.decode(stored, size) }, stored.Close)
	if err != nil {
		return nil, run.WithClose(err, stored.Close())
	}
	return ReadCloser{r, stored}, nil
}

func (s Spec) decode(r io.Reader, size int64) (io.Reader, error) {
	r = bufio.NewReaderSize(newMeter(s.Progress, size).watch(r), readSize)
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

// ReadCloser reads from one thing and closes another.
type ReadCloser struct {
	io.Reader
	io.Closer
}
