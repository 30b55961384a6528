package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// DuckDB works out the deltas of an INT32 column in 64 bits, so they can be 33 bits wide. parquet-go
// makes wrong values of those, with no error. The encoding is the same for both widths, so such a
// column is read as INT64 and then cut to 32 bits, which is right for any writer.

// isDelta32 reports whether a column chunk is of INT32, with deltas in all of its pages.
func isDelta32(chunk *format.ColumnMetaData) bool {
	isOther := func(e format.Encoding) bool {
		return e != format.DeltaBinaryPacked && e != format.RLE && e != format.BitPacked // the last two are for levels
	}
	return chunk.Type == format.Int32 && slices.Contains(chunk.Encoding, format.DeltaBinaryPacked) && !slices.ContainsFunc(chunk.Encoding, isOther)
}

// widen returns a view of f in which every INT32 column is INT64. parquet-go takes types only from
// the footer, so the view has a second footer after the end of the file.
func widen(f *pq.File) (*pq.File, error) {
	meta := *f.Metadata()
	meta.Schema = slices.Clone(meta.Schema)
	for i, e := range meta.Schema {
		if e.Type == thrift.New(format.Int32) {
			meta.Schema[i] = format.SchemaElement{Type: thrift.New(format.Int64), RepetitionType: e.RepetitionType, Name: e.Name}
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	if err != nil {
		return nil, err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), "PAR1"...)
	return parse(extended{f, bytes.NewReader(footer)}, f.Size()+int64(len(footer)))
}

// extended is a file with more bytes after its end.
type extended struct {
	file *pq.File
	more io.ReaderAt
}

func (e extended) ReadAt(p []byte, offset int64) (n int, err error) {
	if left := e.file.Size() - offset; left > 0 {
		if n, err = e.file.ReadAt(p[:min(int64(len(p)), left)], offset); n == len(p) || int64(n) < left {
			return n, err
		}
	}
	rest, err := e.more.ReadAt(p[n:], offset+int64(n)-e.file.Size())
	return n + rest, err
}

// narrow makes INT32 values of those that were read from a widened file.
func narrow(values []pq.Value) {
	for i, v := range values {
		if !v.IsNull() {
			values[i] = pq.Int32Value(int32(v.Int64())).Level(v.RepetitionLevel(), v.DefinitionLevel(), v.Column())
		}
	}
}
