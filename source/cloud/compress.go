package cloud

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A codec is a compressed format. Either func may be nil.
type codec struct {
	signature  string // how it begins
	decompress func(io.Reader) (io.ReadCloser, error)
	compress   func(io.Writer) (io.WriteCloser, error)
}

const gzipSignature = "\x1f\x8b\x08"

// codecs are by the ending of a name.
var codecs = map[string]codec{
	".gz": {gzipSignature, gunzipUnlessPlain, func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }},
	".zst": {"\x28\xb5\x2f\xfd", unzstd, func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	}},
	".bz2": {signature: "BZh"},
	".lz4": {signature: "\x04\x22\x4d\x18"},
	".xz":  {signature: "\xfd7zXZ\x00"},
	".zip": {signature: "PK"},
}

func ending(name string) string { return strings.ToLower(path.Ext(name)) }

func unzstd(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

// gunzipUnlessPlain is for a name that ends in .gz, whose content a server may have decompressed without saying so.
func gunzipUnlessPlain(r io.Reader) (io.ReadCloser, error) {
	stored := bufio.NewReaderSize(r, 64<<10)
	head, err := stored.Peek(2)
	if err != nil && err != io.EOF {
		return nil, err
	} else if !strings.HasPrefix(gzipSignature, string(head)) {
		return io.NopCloser(stored), nil
	}
	return gunzip(stored)
}

// decodeContent returns b without its Content-Encoding, which is gzip or has been undone already.
func decodeContent(b *body, gzipped bool, name string) (_ io.ReadCloser, err error) {
	content := bufio.NewReaderSize(b, 64<<10)
	if gzipped {
		var plain io.Reader
		if plain, err = gunzip(content); err == nil {
			content = bufio.NewReader(plain)
		}
	}
	if err == nil {
		_, err = content.Peek(1)
	}
	if err == io.EOF && ending(name) == ".gz" { // which would be taken for a file that was cut short
		var empty bytes.Buffer
		err = gzip.NewWriter(&empty).Close()
		content.Reset(&empty)
	}
	if err != nil && err != io.EOF {
		_ = b.Close() // which never fails
		return nil, err
	}
	return readCloser{content, b}, nil
}

func gunzip(stored *bufio.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(stored)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF // even an empty text has a header
	}
	if err != nil {
		return nil, fmt.Errorf("reading as gzip: %w", err)
	}
	member.Multistream(false)
	return io.NopCloser(&members{stored, member}), nil
}

// members reads every member of a gzip stream. As in source.File, zeros after one are padding.
type members struct {
	stored *bufio.Reader
	member *gzip.Reader
}

func (m *members) Read(p []byte) (int, error) {
	for {
		n, err := m.member.Read(p)
		if err != io.EOF {
			return n, err
		} else if n > 0 {
			return n, nil
		}
		for c := byte(0); c == 0; {
			if c, err = m.stored.ReadByte(); err != nil {
				return 0, err
			}
		}
		_ = m.stored.UnreadByte() // which cannot fail after ReadByte
		if err := m.member.Reset(m.stored); err == io.EOF {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
		m.member.Multistream(false)
	}
}
