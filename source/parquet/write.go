package parquet

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

const (
	// A row group is held in memory until it is written, and is what a reader gives each core.
	groupRows, groupBytes = 128 << 10, 32 << 20
	// maxRowBytes keeps the bytes of every page within the limit for reading.
	maxRowBytes = 512 << 20
	// chunkRows is how many rows are split into columns before they join the row group. They are few, since they may be large.
	chunkRows = 64
)

// Write writes structs to w as a Parquet file, and returns how many. It holds one row group, of at most 131,072 rows
// or about 32 MiB, and 64 more rows. It encodes the columns of that on all cores, with Snappy, and with a dictionary
// where that is smaller. A nil pointer, slice or map is NULL, and a map is written in the order of its keys.
//
// Under xf.Fold the rows are in source order, and the file is the same as from any other driver.
//
// Write does not close w. A failed run leaves no readable file, so write one through rf.ToFile.
//
// A time is written in UTC and in nanoseconds, which reach from 1678 to 2262. For any other, such as the zero
// time, and for Spark, which does not read nanoseconds, use the tag option timestamp(microsecond). That drops finer
// digits. A string must be UTF-8, and a row must not be over 512 MiB.
//
// Write panics if T is not a struct of the kind that the package describes.
func Write[T any](w io.Writer) rf.Reducer[T, int] {
	const fn = "parquet.Write"
	if w == nil {
		panic(fn + ": nil writer")
	}
	plan, err := planOf(fieldsOf[T](fn, marshalerType))
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	type chunk struct {
		rows
		value T // here, so that it has an address
	}
	// A fold counts the slices of what waits for its turn, but none behind a pointer.
	type filled struct {
		rows
		chunk *chunk
	}
	spares := sync.Pool{New: func() any { return &chunk{rows: plan.newRows()} }}
	split := rf.Try(func() *chunk { return spares.Get().(*chunk) }, func(c *chunk, v T) (*chunk, error) {
		c.value = v
		return c, c.add(plan, unsafe.Pointer(&c.value))
	})
	join := xf.New(func() xf.Machine[filled, int] {
		out := &fileWriter{plan: plan, w: w, group: plan.newRows()}
		return xf.Machine[filled, int]{
			Step: func(f filled) (int, bool, error) {
				c := f.chunk
				n, err := len(c.sizes), out.add(&c.rows)
				c.reset()
				spares.Put(c)
				return n, true, err
			},
			Flush: func() (int, bool, error) { return 0, false, out.finish() },
		}
	})
	each := rf.Finish(split, func(c *chunk) filled { return filled{c.rows, c} })
	return rf.ChunkedUpTo(chunkRows, each, xf.Before(join.Named(fn), rf.Sum[int]()))
}

// A fileWriter is one run of Write.
type fileWriter struct {
	*plan
	w       io.Writer
	written int64
	group   rows
	count   int // of the rows in group
	groups  []format.RowGroup
}

// add appends rows to the row group, and writes that whenever it is full. So the file does not depend on how the rows came.
func (f *fileWriter) add(from *rows) error {
	columns, first := from.columns, 0
	for i, size := range from.sizes {
		f.count++
		if f.group.size += size; f.count < groupRows && f.group.size < groupBytes {
			continue
		}
		columns = slices.Clone(columns)
		for j, leaf := range f.leaves {
			head, values := columns[j].cutLevels(leaf.element, i+1-first)
			head.values, columns[j].values = cutValues(columns[j].values, leaf.width, values)
			f.group.columns[j].append(&head)
		}
		if err := f.writeGroup(); err != nil {
			return err
		}
		first = i + 1
	}
	for j := range columns {
		f.group.columns[j].append(&columns[j])
	}
	return nil
}

func (f *fileWriter) write(data []byte) error {
	n, err := f.w.Write(data)
	if f.written += int64(n); err == nil && n < len(data) {
		return io.ErrShortWrite
	}
	return err
}

func (f *fileWriter) begin() error {
	if f.written > 0 {
		return nil
	}
	return f.write([]byte(magic))
}

func (f *fileWriter) writeGroup() error {
	if err := f.begin(); err != nil || f.count == 0 {
		return err
	}
	group := format.RowGroup{NumRows: int64(f.count), FileOffset: f.written, Ordinal: int16(min(len(f.groups), math.MaxInt16))}
	group.Columns = make([]format.ColumnChunk, len(f.leaves))
	chunks, err := f.encodeColumns(group.Columns)
	if err != nil {
		return fmt.Errorf("parquet.Write: %w", err)
	}
	for i, data := range chunks {
		meta := &group.Columns[i].MetaData
		if meta.DataPageOffset > 0 { // so a dictionary precedes that page
			meta.DictionaryPageOffset = f.written
		}
		meta.DataPageOffset += f.written
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		if err := f.write(data); err != nil {
			return err
		}
	}
	f.groups, f.count = append(f.groups, group), 0
	f.group.reset()
	return nil
}

// encodeColumns returns the pages of each column, and describes them in columns. It works on all cores, and calls none of the user's code.
func (f *fileWriter) encodeColumns(columns []format.ColumnChunk) ([][]byte, error) {
	encode := xf.New(func() xf.Machine[int, []byte] {
		var e encoder // one for each worker
		return xf.Machine[int, []byte]{Step: func(i int) ([]byte, bool, error) {
			chunk, err := e.encode(&columns[i].MetaData, f.leaves[i], f.group.columns[i], f.count)
			return chunk, true, err
		}}
	}).Stateless()
	return xf.Into(source.Range(0, len(columns)), xf.Parallel(runtime.GOMAXPROCS(0), encode))
}

// finish writes the last row group, and the footer.
func (f *fileWriter) finish() error {
	if err := f.writeGroup(); err != nil {
		return err
	}
	meta := format.FileMetaData{Version: 1, Schema: f.schema, RowGroups: f.groups, CreatedBy: "transduce version 1"}
	for _, group := range f.groups {
		meta.NumRows += group.NumRows
	}
	for range f.leaves { // without which the statistics do not count
		meta.ColumnOrders = append(meta.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	if err != nil {
		return fmt.Errorf("parquet.Write: %w", err)
	}
	return f.write(append(le.AppendUint32(footer, uint32(len(footer))), magic...))
}
