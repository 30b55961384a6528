package parquet

import (
	"context"
	"errors"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// Structs returns the rows of a Parquet file as the struct type T. It reads only T's columns, and holds a
// page and the dictionary of each. A page of more than 1 GiB is an error. xf.Fold reads its row groups in
// parallel. The input must not be a stream. For a folder of files, pass Structs[T] to source.Files.
//
// Every field must have a column, which may differ in case, of a type that suits it. NULL is an error,
// unless the field is a pointer, a sql.Null type, a slice or a map, or has the tag option optional. Dates and timestamps
// are in UTC. The Line of a *source.Error is the number of the row, counted from 1.
//
// Structs panics if T is not a struct of the kind that the package describes.
func Structs[T any](in source.Input) source.Source[T] {
	fields := fieldsOf[T]("parquet.Structs", unmarshalerType)
	// share returns the ith of n shares of the row groups. Unless known is nil, the file must still have that footer.
	share := func(i, n int, known *footer) source.Source[T] {
		return source.NewContext(func(ctx context.Context) (source.Cursor[T], error) {
			f, err := open(in, known)
			if err != nil {
				return nil, err
			}
			all := f.meta.RowGroups
			c := &cursor[T]{file: f, ctx: ctx, groups: all[len(all)*i/n : len(all)*(i+1)/n]}
			for _, group := range all[:len(all)*i/n] {
				c.row += int(group.NumRows)
			}
			if c.reader, err = bind(fields, f); err != nil {
				return nil, errors.Join(f.fail(err), f.Close())
			}
			return c, nil
		})
	}
	return source.WithSplit(share(0, 1, nil), func(n int) ([]source.Source[T], error) {
		f, err := open(in, nil)
		if err != nil {
			return nil, err
		}
		if n <= 0 {
			n = 64 // and no more, since each part reads the footer, which describes every row group
		}
		parts := make([]source.Source[T], min(n, len(f.meta.RowGroups)))
		for i := range parts {
			parts[i] = share(i, len(parts), f.footer)
		}
		return parts, f.Close()
	})
}

// A batch of rows has at most so many rows and bytes, which keeps it in the processor's cache.
const batchRows, batchBytes = 256, 16 << 10

// A cursor reads some row groups of a file, a batch of rows at a time.
type cursor[T any] struct {
	*file
	ctx    context.Context
	reader *rowReader
	groups []format.RowGroup // that are still to be begun
	left   int64             // rows of the current one that are after the batch
	row    int               // the number of the last that was read

	batch   []T
	next    int   // in batch
	failure error // of the row after the batch
}

func (c *cursor[T]) Next() (zero T, ok bool, err error) {
	if c.next == len(c.batch) {
		if ok, err := c.readBatch(); !ok {
			return zero, false, err
		}
	}
	v := &c.batch[c.next]
	c.next++
	c.row++
	if len(c.reader.byRow) > 0 {
		if err := c.reader.byRow.read(unsafe.Pointer(v), 0); err != nil {
			return zero, false, c.blameRead(err)
		}
	}
	return *v, true, nil
}

// readBatch makes a new batch, or reports that there is none.
func (c *cursor[T]) readBatch() (ok bool, err error) {
	for c.left == 0 {
		if err := c.reader.endGroup(); err != nil {
			return false, c.blameRead(err)
		} else if len(c.groups) == 0 {
			return false, c.fail(c.checkUnchanged())
		} else if err := c.ctx.Err(); err != nil {
			return false, err
		} else if err := c.reader.beginGroup(&c.groups[0]); err != nil {
			return false, c.blameRead(err)
		}
		c.left, c.groups = c.groups[0].NumRows, c.groups[1:]
	}
	size := unsafe.Sizeof(c.batch[0])
	if c.batch == nil {
		c.batch = make([]T, min(batchRows, 1+batchBytes/max(size, 1)))
	}
	n := 0
	if c.failure == nil {
		c.batch = c.batch[:min(c.left, int64(cap(c.batch)))]
		clear(c.batch)
		n, c.failure = c.reader.readBatch(unsafe.Pointer(&c.batch[0]), size, len(c.batch))
	}
	if c.batch, c.next, c.left = c.batch[:n], 0, c.left-int64(n); n == 0 {
		c.row++
		return false, c.blameRead(c.failure)
	}
	return true, nil
}

// blameRead is Blame for a failure to read. A file that is being overwritten looks damaged, and then the change is the cause.
func (c *cursor[T]) blameRead(err error) error {
	if c.checkUnchanged() == errChanged {
		err = errChanged
	}
	return c.Blame(err)
}

// Blame makes a source.Blamer of a cursor.
func (c *cursor[T]) Blame(err error) error { return &source.Error{Name: c.name, Line: c.row, Err: err} }
