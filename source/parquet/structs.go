package parquet

import (
	"io"
	"sync"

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
		c.before, c.left, c.finished = rowsBefore, group.NumRows, false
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
