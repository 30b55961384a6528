package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// Each of decompressors fills into, and fails unless data has just so many bytes. The codecs of parquet-go
// allocate as much as data asks for, so these call the libraries under them.
var decompressors = map[format.CompressionCodec]func(into, data []byte) error{
	format.Snappy: unsnappy,
	format.Gzip:   gunzip,
	format.Brotli: func(into, data []byte) error { return readExactly(into, brotli.NewReader(bytes.NewReader(data))) },
	format.Zstd:   unzstd,
	format.Lz4Raw: unlz4,
	format.Lz4:    unlz4Legacy,
}

// decompress returns the size bytes that data stands for, in the buffer unless data is not compressed.
func decompress(codec format.CompressionCodec, buffer *[]byte, data []byte, size int) ([]byte, error) {
	decode := decompressors[codec]
	switch {
	case codec == format.Uncompressed:
		return data, nil
	case decode == nil:
		return nil, fmt.Errorf("it is compressed with %v (number %d), which is not supported; write the file again with Snappy or zstd", codec, int(codec))
	case size < 0:
		return nil, errShortPage
	case size == 0:
		return nil, nil
	}
	*buffer = resize(*buffer, size+bitpack.PaddingInt32)[:size]
	return *buffer, decoding("decompressing a page", func() error { return decode((*buffer)[:size:size], data) })
}

var errSize = errors.New("it does not have the size that its header declares")

func checkSize(into []byte, n int, err error) error {
	if err == nil && n != len(into) {
		return errSize
	}
	return err
}

func unsnappy(into, data []byte) error {
	n, err := s2.DecodedLen(data)
	if err = checkSize(into, n, err); err == nil {
		_, err = s2.Decode(into, data)
	}
	return err
}

func readExactly(into []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, into); err != nil {
		return err
	}
	more, err := io.ReadFull(r, make([]byte, 1)) // which also has r check its checksum
	if more > 0 {
		return errSize
	} else if err != io.EOF {
		return err
	}
	return nil
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func gunzip(into, data []byte) error {
	r := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return err
	}
	return readExactly(into, r)
}

// zstdDecoder serves all cores. It starts no goroutine, since it is given no stream.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unzstd(into, data []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(data, into[:0])
	copy(into, out) // in case it has moved
	return checkSize(into, len(out), err)
}

func unlz4(into, data []byte) error {
	n, err := lz4.UncompressBlock(data, into)
	return checkSize(into, n, err)
}

// unlz4Legacy reads Hadoop's blocks, each of which follows its two sizes, or else the one bare block that early
// versions of Arrow wrote under the same name.
func unlz4Legacy(into, data []byte) error {
	out, rest := into, data
	for len(rest) >= 8 {
		size, stored := int64(binary.BigEndian.Uint32(rest)), int64(binary.BigEndian.Uint32(rest[4:]))
		if size > int64(len(out)) || stored > int64(len(rest)-8) || unlz4(out[:size], rest[8:8+stored]) != nil {
			break
		}
		out, rest = out[size:], rest[8+stored:]
	}
	if len(out) == 0 && len(rest) == 0 {
		return nil
	}
	return unlz4(into, data)
}
