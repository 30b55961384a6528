package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// A file begins with magic. It ends with its footer, the length of that in 4 bytes, and magic again.
const magic, encryptedMagic = "PAR1", "PARE"

var (
	errDamaged   = errors.New("the file is damaged")
	errChanged   = errors.New("the file was replaced or changed while it was being read")
	errEncrypted = errors.New("it is encrypted, which is not supported; write a copy without encryption, with a program that has the key, such as pyarrow")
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

// A file is an open Parquet file.
type file struct {
	name   string
	stored source.RandomFile
	*footer
}

// A footer is what is known of a file before its pages are read. The parts of a fold share it, and do not change it.
type footer struct {
	info    fs.FileInfo // nil if the input has none
	start   int64
	encoded []byte
	meta    format.FileMetaData
	root    *element
	leaves  []*element
}

// open opens in. Unless known is nil, it must still be the file that had that footer.
func open(in source.Input, known *footer) (*file, error) {
	f := &file{name: in.Name(), footer: known}
	stored, size, err := in.OpenAt()
	if err != nil {
		if info, _ := os.Stat(f.name); info != nil && info.IsDir() {
			err = f.fail(fmt.Errorf("it is a folder; read the files in it with source.Files(%q, parquet.Structs[T])", filepath.Join(f.name, "**", "*.parquet")))
		}
		return nil, err
	}
	f.stored = stored
	if known == nil {
		f.footer, err = f.parseFooter(size)
	} else if err = f.checkUnchanged(); err == nil {
		var now *footer // which is all there is to compare, for an input that is no file
		if now, err = f.readFooter(size); err == nil && (now.start != known.start || !bytes.Equal(now.encoded, known.encoded)) {
			err = errChanged
		}
	}
	if err != nil {
		return nil, errors.Join(f.fail(err), f.Close())
	}
	return f, nil
}

func (f *file) Close() error { return f.stored.Close() }

// fail adds the name of the file to err, unless that is nil.
func (f *file) fail(err error) error {
	if err == nil {
		return nil
	}
	return &source.Error{Name: f.name, Err: err}
}

func (f *file) stat() (fs.FileInfo, error) {
	if stored, ok := f.stored.(interface{ Stat() (fs.FileInfo, error) }); ok {
		return stored.Stat()
	}
	return nil, nil
}

// checkUnchanged fails if the open file is not the one whose footer was read, or has been written since.
func (f *file) checkUnchanged() error {
	now, err := f.stat()
	if now == nil || f.info == nil {
		return err
	}
	onDisk := os.SameFile(f.info, f.info)
	if onDisk && !os.SameFile(f.info, now) || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
		return errChanged
	}
	return nil
}

func (f *file) readAt(into []byte, offset int64) error {
	if n, err := f.stored.ReadAt(into, offset); n == len(into) {
		return nil
	} else if err != nil && err != io.EOF {
		return err
	}
	return errChanged // since it had those bytes when it was opened
}

// readFooter returns the footer, not yet decoded.
func (f *file) readFooter(size int64) (*footer, error) {
	var head [4]byte
	var tail [8]byte
	if size == 0 {
		return nil, errors.New("it is empty, and so not a whole Parquet file; to leave out a marker such as _SUCCESS, give source.Files a pattern that ends in *.parquet")
	} else if size >= int64(len(head)+len(tail)) {
		if err := errors.Join(f.readAt(head[:], 0), f.readAt(tail[:], size-8)); err != nil {
			return nil, err
		}
	}
	length := int64(le.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == encryptedMagic:
		return nil, errEncrypted
	case string(head[:]) != magic:
		return nil, errors.New("it is not a whole Parquet file; one that is itself compressed, as by a name in .gz, must be unpacked first")
	case string(tail[4:]) != magic:
		return nil, errors.New("it is not a whole Parquet file, since it has no footer; it was cut short, or is still being written")
	case length > size-int64(len(head)+len(tail)):
		return nil, damaged("its footer is longer than the file")
	case length > maxPageBytes:
		return nil, errors.New("its footer is over the limit of 1 GiB; write the rows to several files")
	}
	found := &footer{start: size - 8 - length, encoded: make([]byte, length)}
	return found, f.readAt(found.encoded, found.start)
}

func (f *file) parseFooter(size int64) (*footer, error) {
	info, err := f.stat()
	if err != nil {
		return nil, err
	}
	found, err := f.readFooter(size)
	if err != nil {
		return nil, err
	}
	n, err := unmarshal("its footer", found.encoded, &found.meta)
	if err != nil {
		return nil, err
	} else if n < len(found.encoded) && found.meta.EncryptionAlgorithm.Value == nil { // or else a signature follows
		return nil, damaged("its footer ends early")
	}
	found.info = info
	return found, found.parseSchema()
}
