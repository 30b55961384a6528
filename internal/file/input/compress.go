package input

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// A Decompressor returns the bytes that r holds in compressed form.
type Decompressor func(r io.Reader) (io.ReadCloser, error)

// ByName returns the decompressor that the name of a file calls for, or nil.
func ByName(name string) Decompressor {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz":
		return Gunzip
	case ".bz2":
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	}
	return nil
}

// Gunzip reads every member of a gzip stream. Zeros after a member are padding, as
// a tape or a block device adds.
func Gunzip(r io.Reader) (io.ReadCloser, error) {
	stored := bufio.NewReader(r) // which gzip reads no further than the end of a member
	member, err := gzip.NewReader(stored)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF // even an empty text has a gzip header
	}
	if err != nil {
		return nil, fmt.Errorf("reading as gzip: %w", explainCut(err))
	}
	member.Multistream(false)
	return io.NopCloser(readFunc(func(p []byte) (int, error) {
		for {
			n, err := member.Read(p)
			if err != io.EOF {
				return n, err
			} else if n > 0 {
				return n, nil
			}
			if err := skipZeros(stored); err != nil {
				return 0, err
			}
			if err := member.Reset(stored); err != nil {
				return 0, err
			}
			member.Multistream(false)
		}
	})), nil
}

func skipZeros(r *bufio.Reader) error {
	for {
		if c, err := r.ReadByte(); err != nil {
			return err
		} else if c != 0 {
			return r.UnreadByte()
		}
	}
}

// decompressed keeps a decompressor from reporting a failed read again when it is closed,
// as those of the standard library do.
type decompressed struct {
	io.ReadCloser
	readErr error
}

func (d *decompressed) Read(p []byte) (n int, err error) {
	n, d.readErr = d.ReadCloser.Read(p)
	return n, explainCut(d.readErr)
}

// explainCut gives the cause of a decompressor's unexpected EOF, which could be taken for a fault in the text.
func explainCut(err error) error {
	if err != io.ErrUnexpectedEOF {
		return err
	}
	return fmt.Errorf("%w: the compressed data is cut short; copy it again, or wait until it has been written", err)
}

func (d *decompressed) Close() error {
	if err := d.ReadCloser.Close(); !errors.Is(err, d.readErr) {
		return err
	}
	return nil
}
