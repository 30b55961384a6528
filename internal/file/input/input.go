// Package input opens bytes, decodes them to text, and splits them into parts. Every format reads through
// it, so that all agree.
package input

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
)

// A Spec says how to open an input. It is the inside of a source.Input.
type Spec struct {
	Name string
	// Open opens the stored bytes for one run, which ends when ctx does.
	Open func(ctx context.Context) (*File, error)
	// Path is set if Open opens that.
	Path string
	// Claim is set if the bytes can be streamed only once. It fails after the first call.
	Claim func() error
	// Exclusive is set if the input may share a connection with another, so that the two must not be open at once.
	Exclusive bool
	// Remote is set for an input on a slow link. Early is set too if that may be opened before its turn.
	Remote bool
	Early  *Early

	Decompress Decompressor // may be nil
	Encoding   encoding.Encoding
	Progress   func(read, total int64)

	// Excerpt marks whole lines from inside a UTF-8 file, of which LinesBefore
	// precede them. What looks like a byte order mark there is data.
	Excerpt     bool
	LinesBefore int
}

// SpecOf returns the description of in, which was passed to fn. It panics if in
// is the zero value.
//
//go:noinline
func SpecOf(fn string, in stages.Boxed[Spec]) Spec {
	spec := *stages.Unbox(in)
	arg.Check(spec.Open != nil, fn, "zero-value Input; make one with source.File, FS, Reader, Text, Opener or Remote")
	return spec
}

// The reasons why an input cannot be read at an offset.
var (
	errStream     = errors.New("the input is a stream, and cannot be read at an offset; copy it to a file, and use source.File")
	errFolder     = errors.New("it is a folder; read each file in it, with source.Files, or with fs.Glob and source.Concat")
	errCompressed = errors.New("the input is compressed, and cannot be read at an offset; decompress it to a file first")
)

// checkPath fails if s is the path of a pipe, a device or a folder. Merely to open a named pipe would use up its writer.
func (s *Spec) checkPath() error {
	if s.Path == "" {
		return nil
	} else if info, err := os.Stat(s.Path); err == nil && !info.Mode().IsRegular() {
		return notRandom(info)
	}
	return nil
}

func notRandom(info fs.FileInfo) error {
	if info != nil && info.IsDir() {
		return errFolder
	}
	return errStream
}

// OpenAt is Open for a format that is read at offsets.
func (s *Spec) OpenAt(ctx context.Context) (f *File, err error) {
	if err := s.checkPath(); err != nil {
		return nil, err
	} else if s.Decompress != nil {
		return nil, errCompressed
	} else if f, err = s.Open(ctx); err != nil {
		return nil, err
	}
	if f.at == nil {
		err = notRandom(f.info)
	} else if f.remote != nil {
		errs.CloseOnPanic(func() { err = f.remote.CacheEarly() }, f.Close)
	}
	if err != nil {
		return nil, errs.WithClose(err, f.Close())
	}
	return f, nil
}
