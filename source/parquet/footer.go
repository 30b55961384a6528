package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// A file begins with magic. It ends with its footer, the length of that in 4 bytes, and magic again.
const magic, encryptedMagic = "PAR1", "PARE"

var (
	errDamaged    = errors.New("the file is damaged")
	errNotParquet = errors.New("it is not a whole Parquet file; one that is itself compressed, as by a name in .gz, must be unpacked first")
	errEncrypted  = errors.New("it is encrypted, which is not supported; write a copy without encryption, with a program that has the key, such as pyarrow")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errDamaged, fmt.Sprintf(format, args...))
}

// decoding calls a decoder of parquet-go. Whether that fails or panics, the cause is the bytes that it was given.
func decoding(what string, decode func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = damaged("%s: %v", what, p)
		}
	}()
	if err := decode(); err != nil {
		return damaged("%s: %v", what, err)
	}
	return nil
}

// unmarshal decodes the Thrift struct at the start of data, and returns its length. The struct may point into data.
func unmarshal[S any](what string, data []byte, into *S) (n int, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = decoding(what, func() error { return thrift.NewDecoder(r).Decode(into) })
	return r.BytesRead(), err
}

// A footer is what is known of a file before its pages are read. The parts of a fold share it, and do not change it.
type footer struct {
	start       int64
	meta        format.FileMetaData
	root        *element
	leaves      []*element
	chunkStarts []int64 // of every column chunk, sorted
}

// readFooter reads only the end of a whole file, since each read of a remote one is a wait.
func readFooter(file io.ReaderAt, size int64) (*footer, error) {
	var tail [8]byte
	room := size - int64(len(magic)+len(tail)) // for the pages and the footer
	if size == 0 {
		return nil, errors.New("it is empty, and so not a whole Parquet file; to leave out a marker such as _SUCCESS, give source.Files a pattern that ends in *.parquet")
	} else if room < 0 {
		return nil, errNotParquet
	} else if err := readAt(file, tail[:], size-8); err != nil {
		return nil, err
	}
	length := int64(le.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == encryptedMagic:
		return nil, errEncrypted
	case string(tail[4:]) != magic:
		return nil, whyNoFooter(file)
	case length > room:
		return nil, damaged("its footer is longer than the file")
	case length > maxPageBytes:
		return nil, errors.New("its footer is over the limit of 1 GiB; write the rows to several files")
	}
	f, encoded := &footer{start: size - 8 - length}, make([]byte, length)
	if err := readAt(file, encoded, f.start); err != nil {
		return nil, err
	} else if n, err := unmarshal("its footer", encoded, &f.meta); err != nil {
		return nil, err
	} else if n < len(encoded) && f.meta.EncryptionAlgorithm.Value == nil { // or else a signature follows
		return nil, damaged("its footer ends early")
	}
	for _, group := range f.meta.RowGroups {
		for i := range group.Columns {
			f.chunkStarts = append(f.chunkStarts, startOf(&group.Columns[i].MetaData))
		}
	}
	slices.Sort(f.chunkStarts)
	return f, f.parseSchema()
}

// whyNoFooter returns the error for a file that does not end with magic.
func whyNoFooter(file io.ReaderAt) error {
	var head [len(magic)]byte
	if err := readAt(file, head[:], 0); err != nil {
		return err
	} else if string(head[:]) != magic {
		return errNotParquet
	}
	return errors.New("it is not a whole Parquet file, since it has no footer; it was cut short, or is still being written")
}

func readAt(file io.ReaderAt, into []byte, offset int64) error {
	_, err := io.ReadFull(io.NewSectionReader(file, offset, int64(len(into))), into)
	return err
}

// startOf returns the offset of the first page of a column chunk.
func startOf(chunk *format.ColumnMetaData) int64 {
	if at := chunk.DictionaryPageOffset; at > 0 && (at < chunk.DataPageOffset || chunk.DataPageOffset == 0) {
		return at
	}
	return chunk.DataPageOffset
}

// rangeOf returns the bytes that may hold the pages of a column chunk, or none if its place is not among the file's pages.
// Old writers left the header of the dictionary page out of the chunk's size, so the range has room for that, unless another chunk is there.
func (f *footer) rangeOf(chunk *format.ColumnMetaData) source.ByteRange {
	const headerBytes = 256
	start := startOf(chunk)
	if start < int64(len(magic)) || start >= f.start || chunk.TotalCompressedSize <= 0 {
		return source.ByteRange{}
	}
	declaredEnd := start + min(chunk.TotalCompressedSize, f.start-start)
	end := min(declaredEnd+headerBytes, f.start)
	if next, _ := slices.BinarySearch(f.chunkStarts, declaredEnd); next < len(f.chunkStarts) {
		end = min(end, f.chunkStarts[next])
	}
	return source.ByteRange{Offset: start, Length: end - start}
}
