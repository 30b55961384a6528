// Package parquet reads and writes Parquet files as structs, on github.com/parquet-go/parquet-go. It is a
// module of its own, so that programs without it need not build that.
//
// A field takes the column in its `parquet:"name"` tag, or else the one with its own name, and
// `parquet:"-"` takes none. It may be a string, a number, a bool, a time.Time, a []byte or a type that
// marshals itself as text, a pointer to one of those or a type such as sql.NullInt64, or a slice of any
// of these. A type that marshals itself, such as a decimal, is written as text. A struct is a group of columns,
// unless it is embedded. Maps, and lists of lists or of groups, are not supported.
//
// A value is read or written exactly, or it is an error that names its column. The exception is a decimal
// that is read as a float, which gets the nearest one.
package parquet

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"

	pq "github.com/parquet-go/parquet-go"

	"github.com/transduce/transduce/source"
)

// Structs returns the rows of a Parquet file as the struct type T. It reads only T's columns, and holds a
// page and the dictionary of each. It splits by row group. The input must not be a stream.
//
// Every field must have a column, which may differ in case, of a type that suits it. NULL is an error,
// unless the field is a pointer, a sql.Null type or a slice, or has the tag option optional. Dates and timestamps are in UTC. The Line of a
// *source.Error is the number of the row, counted from 1.
//
// Structs panics if T is not a struct of the kind that the package describes.
func Structs[T any](in source.Input) source.Source[T] {
	fields := fieldsOf[T, encoding.TextUnmarshaler]("parquet.Structs")
	// share returns the ith of n shares of the row groups, of a file that must have the given size unless
	// that is negative.
	share := func(i, n int, size int64) source.Source[T] {
		return source.NewContext(func(ctx context.Context) (source.Cursor[T], error) {
			f, err := open(in, fields, size)
			if err != nil {
				return nil, err
			}
			f.next, f.end = f.end*i/n, f.end*(i+1)/n
			for _, group := range f.parsed.RowGroups()[:f.next] {
				f.row += int(group.NumRows())
			}
			return &cursor[T]{file: f, ctx: ctx}, nil
		})
	}
	return source.WithSplit(share(0, 1, -1), func(n int) ([]source.Source[T], error) {
		f, err := open(in, fields, -1)
		if err != nil {
			return nil, err
		}
		if n <= 0 {
			n = 64 // and no more, since each part reads the footer, which describes every row group
		}
		parts := make([]source.Source[T], min(n, f.end))
		for i := range parts {
			parts[i] = share(i, len(parts), f.size)
		}
		return parts, f.Close()
	})
}

// A file is an open Parquet file, with the columns of a struct type.
type file struct {
	name      string
	stored    source.RandomFile
	size      int64
	columns   []*column
	parsed    *pq.File
	wide      *pq.File // see widen; nil until it is needed
	next, end int      // the row groups that are still to be begun
	left      int64    // rows in the current one
	row       int      // the number of the last that was read
}

func open(in source.Input, fields []field, wantSize int64) (*file, error) {
	f := &file{name: in.Name()}
	var err error
	if f.stored, f.size, err = in.OpenAt(); err != nil {
		return nil, err
	}
	err = recovering(func() error {
		if wantSize >= 0 && f.size != wantSize {
			return errors.New("the file was changed while it was being read in parts")
		}
		if f.parsed, err = parse(f.stored, f.size); err != nil {
			return fmt.Errorf("it is not a whole Parquet file; one that is itself compressed, as by a name in .gz, must be unpacked first: %w", err)
		}
		f.end = len(f.parsed.RowGroups())
		f.columns, err = bind(fields, f.parsed.Root())
		return err
	})
	if err != nil {
		return nil, errors.Join(&source.Error{Name: f.name, Err: err}, f.Close())
	}
	return f, nil
}

func parse(stored io.ReaderAt, size int64) (*pq.File, error) {
	return pq.OpenFile(stored, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true), pq.ReadBufferSize(64<<10))
}

// recovering makes an error of a panic in parquet-go, which a damaged file can cause.
func recovering(read func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w: %v", errDamaged, p)
		}
	}()
	return read()
}

// nextGroup ends the current row group and begins the next, or reports that there is none.
func (f *file) nextGroup() (ok bool, err error) {
	for _, c := range f.columns {
		if c.pages == nil {
			continue
		}
		if v, err := c.peek(); v != nil || err != nil { // it has more rows than its group says
			return false, c.fail(errors.Join(errDamaged, err))
		}
		if err := c.closePages(); err != nil {
			return false, c.fail(err)
		}
	}
	if f.next == f.end {
		return false, nil
	}
	err = recovering(f.openPages)
	f.left, f.next = f.parsed.RowGroups()[f.next].NumRows(), f.next+1
	return err == nil, err
}

// openPages starts each column on the next row group.
func (f *file) openPages() (err error) {
	for _, c := range f.columns {
		from := f.parsed
		if c.widened = isDelta32(&from.Metadata().RowGroups[f.next].Columns[c.leaf.Index()].MetaData); c.widened {
			if f.wide == nil {
				if f.wide, err = widen(f.parsed); err != nil {
					return err
				}
			}
			from = f.wide
		}
		c.pages = from.RowGroups()[f.next].ColumnChunks()[c.leaf.Index()].Pages()
	}
	return nil
}

// Blame makes a source.Blamer of a cursor.
func (f *file) Blame(err error) error { return &source.Error{Name: f.name, Line: f.row, Err: err} }

func (f *file) Close() (err error) {
	for _, c := range f.columns {
		err = errors.Join(err, c.closePages())
	}
	return errors.Join(err, f.stored.Close())
}

type cursor[T any] struct {
	*file
	ctx   context.Context
	value T // here, so that reading into it does not allocate
}

func (c *cursor[T]) Next() (zero T, ok bool, err error) {
	for c.left <= 0 {
		if ok, err = c.nextGroup(); err != nil {
			return zero, false, c.Blame(err)
		} else if !ok || c.ctx.Err() != nil {
			return zero, false, c.ctx.Err()
		}
	}
	c.value, c.left, c.row = zero, c.left-1, c.row+1
	row := reflect.ValueOf(&c.value).Elem()
	for _, column := range c.columns {
		if err := column.read(row); err != nil {
			return zero, false, c.Blame(column.fail(err))
		}
	}
	return c.value, true, nil
}
