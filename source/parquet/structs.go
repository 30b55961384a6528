package parquet

import (
	"io"
	"math"
	"sync"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// Structs returns the rows of a Parquet file as the struct type T. It reads only T's columns, and holds a
// page and the dictionary of each. A page of more than 1 GiB is an error. xf.Fold reads its row groups in
// parallel. The input must not be a stream. For a folder of files, pass Structs[T] to source.Files.
//
// A field takes its column, which may differ in case, and must be of a type that suits it or be all NULL. If the file has
// none, the field takes the value of a folder key=value, as source.Input.Partition finds it, parsed as a table's cell would
// be. If there is neither, it needs the tag option optional. NULL is an error,
// unless the field is a pointer, a sql.Null type, a slice or a map, or has that option. Dates and timestamps
// are in UTC. The Line of a *source.Error is the number of the row, counted from 1.
//
// Structs panics if T is not a struct of the kind that the package describes.
func Structs[T any](in source.Input) source.Source[T] {
	return structs[T](in, fieldsOf[T]("parquet.Structs", unmarshalerType), nil)
}

func structs[T any](in source.Input, fields []field, conditions []Condition) source.Source[T] {
	return source.Sections(in, func(stored io.ReaderAt, size, _ int64) ([]source.Section[T], error) {
		f, err := readFooter(stored, size)
		if err != nil {
			return nil, err
		}
		return (&scan[T]{input: in, fields: fields, conditions: conditions, footer: f}).sections()
	})
}

// A scan is one run's reading of a file.
type scan[T any] struct {
	input      source.Input
	fields     []field
	conditions []Condition
	footer     *footer

	mu   sync.Mutex
	idle []*cursor[T] // that have finished a row group, and whose buffers can serve another
}

// sections returns a section for each row group that may have wanted rows, with a range for each column that is needed.
func (s *scan[T]) sections() ([]source.Section[T], error) {
	c, err := s.takeCursor() // which finds the columns, even in a file with no rows
	if err != nil {
		return nil, err
	}
	defer s.putCursor(c)
	var sections []source.Section[T]
	rowsBefore := 0
	for i := range s.footer.meta.RowGroups {
		group := &s.footer.meta.RowGroups[i]
		if c.mayHaveRows && s.footer.mayHoldRows(group, c.filters) {
			sections = append(sections, s.section(group, c.reader.columns, rowsBefore))
		}
		rowsBefore += int(group.NumRows)
	}
	return sections, nil
}

func (s *scan[T]) section(group *format.RowGroup, columns []*column, rowsBefore int) source.Section[T] {
	ranges := make([]source.ByteRange, len(columns))
	for i, c := range columns {
		ranges[i] = s.footer.rangeOf(&group.Columns[c.pages.leaf.index].MetaData)
	}
	return source.Section[T]{Ranges: ranges, Open: func(chunks []io.Reader) (source.Cursor[T], error) {
		c, err := s.takeCursor()
		if err != nil {
			return nil, err
		}
		c.row, c.left, c.finished = rowsBefore, group.NumRows, false
		for i, column := range c.reader.columns {
			if err := column.pages.begin(&group.Columns[column.pages.leaf.index], chunks[i], ranges[i].Length); err != nil {
				return nil, c.Blame(column.fail(err))
			}
		}
		return c, nil
	}}
}

// takeCursor returns a cursor that nothing else is using.
func (s *scan[T]) takeCursor() (*cursor[T], error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		return c, nil
	}
	c := &cursor[T]{scan: s}
	var err error
	if c.filters, c.mayHaveRows, err = filtersOf(s.conditions, s.input, s.footer); err == nil {
		c.reader, err = bind(s.fields, c.filters, s.input, s.footer)
	}
	return c, err
}

func (s *scan[T]) putCursor(c *cursor[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, c)
}

// A batch of rows has at most so many rows and bytes, which keeps it in the processor's cache.
const batchRows, batchBytes = 256, 16 << 10

// A cursor reads a row group, a batch of rows at a time.
type cursor[T any] struct {
	scan        *scan[T]
	reader      *rowReader
	filters     []filter
	mayHaveRows bool // the conditions on what is not a column are met

	left     int64 // rows that are after the batch
	row      int   // the number in the file of the last that was read
	finished bool  // it has read the whole row group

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
			return zero, false, c.Blame(err)
		}
	}
	return *v, true, nil
}

// Buffered and Discard make a source.BufferedCursor of a cursor.
func (c *cursor[T]) Buffered() []T {
	if len(c.reader.byRow) > 0 {
		return nil
	}
	return c.batch[c.next:]
}

func (c *cursor[T]) Discard(n int) { c.next, c.row = c.next+n, c.row+n }

// readBatch makes a new batch, or reports that there is none.
func (c *cursor[T]) readBatch() (ok bool, err error) {
	wanted := 0
	if c.failure == nil {
		var skipped int
		skipped, wanted, c.failure = c.reader.skipUnwanted(int(min(c.left, math.MaxInt)))
		c.row, c.left = c.row+skipped, c.left-int64(skipped)
	}
	if c.left == 0 {
		if err := c.reader.endGroup(); err != nil {
			return false, c.Blame(err)
		}
		c.finished = true
		return false, nil
	}
	size := unsafe.Sizeof(c.batch[0])
	if c.batch == nil {
		c.batch = make([]T, min(batchRows, 1+batchBytes/max(size, 1)))
	}
	n := 0
	if c.failure == nil {
		c.batch = c.batch[:min(wanted, cap(c.batch))]
		clear(c.batch)
		n, c.failure = c.reader.readBatch(unsafe.Pointer(&c.batch[0]), size, len(c.batch))
	}
	if c.batch, c.next, c.left = c.batch[:n], 0, c.left-int64(n); n == 0 {
		c.row++
		return false, c.Blame(c.failure)
	}
	return true, nil
}

// Blame makes a source.Blamer of a cursor.
func (c *cursor[T]) Blame(err error) error {
	return &source.Error{Name: c.scan.input.Name(), Line: c.row, Err: err}
}

// Close passes c on to another row group, unless it still holds some of this one.
func (c *cursor[T]) Close() error {
	if c.finished {
		c.scan.putCursor(c)
	}
	return nil
}
