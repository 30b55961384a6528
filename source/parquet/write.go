package parquet

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/xf"
)

// A row group is held in memory until it is written, and is what a reader gives each core.
const groupRows, groupBytes = 128 << 10, 32 << 20

// Write writes structs to w as a Parquet file, and returns how many. It compresses with Snappy, and holds one
// row group, of at most 131,072 rows or about 32 MiB. A nil pointer or slice is NULL. It does not close w, and
// cannot combine. A failed run leaves no readable file, so write one through rf.ToFile.
//
// A time is written in UTC and in nanoseconds, which reach from 1678 to 2262. For any other, such as the zero
// time, use the tag option timestamp(microsecond), which drops finer digits. A string must be UTF-8.
//
// Write panics if T is not a struct of the kind that the package describes.
func Write[T any](w io.Writer) rf.Reducer[T, int] {
	if w == nil {
		panic("parquet.Write: nil writer")
	}
	var columns []output
	schema := pq.NewSchema("row", groupOf(fieldsOf[T, encoding.TextMarshaler]("parquet.Write"), "", &columns))
	return xf.Before(xf.New(func() xf.Machine[T, struct{}] {
		out := &writer{file: pq.NewGenericWriter[any](w, schema, pq.Compression(&pq.Snappy)), columns: columns}
		var value T // here, so that it has an address
		return xf.Machine[T, struct{}]{
			Step: func(v T) (struct{}, bool, error) {
				value = v
				return struct{}{}, true, out.add(reflect.ValueOf(&value).Elem())
			},
			Flush: func() (_ struct{}, _ bool, err error) {
				if err = out.handOver(); err == nil {
					err = out.file.Close()
				}
				return struct{}{}, false, err
			},
		}
	}).Named("parquet.Write"), rf.Count[struct{}]())
}

// An output is a column that is being written.
type output struct {
	field
	get getter
}

// A getter returns a value that shares no memory with the one that it is made from.
type getter func(reflect.Value) (pq.Value, error)

// orderedGroup has its fields in the order of a struct's, where a pq.Group has them by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

// groupOf returns the schema of fields, and appends their columns.
func groupOf(fields []field, prefix string, columns *[]output) pq.Node {
	g := orderedGroup{Group: pq.Group{}}
	for _, f := range fields {
		var node pq.Node
		if f.group != nil {
			node = groupOf(f.group, prefix+f.name+".", columns)
		} else {
			c := output{field: f}
			c.name = prefix + f.name
			if node, c.get = leafOf(f); f.nullable() {
				node = pq.Optional(node)
			}
			if f.list {
				node = pq.Optional(pq.List(node))
			}
			*columns = append(*columns, c)
		}
		g.Group[f.name], g.fields = node, append(g.fields, pq.Group{f.name: node}.Fields()...)
	}
	return g
}

func leafOf(f field) (pq.Node, getter) {
	switch zero := reflect.Zero(f.value); {
	case f.value == timeType && f.unit == time.Microsecond:
		return pq.Timestamp(pq.Microsecond), timeGetter(f.unit, time.Time.UnixMicro, time.UnixMicro)
	case f.value == timeType:
		return pq.Timestamp(pq.Nanosecond), timeGetter(f.unit, time.Time.UnixNano, func(n int64) time.Time { return time.Unix(0, n) })
	case reflect.PointerTo(f.value).Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return pq.String(), func(v reflect.Value) (pq.Value, error) {
			text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
			if err != nil {
				return pq.Value{}, err
			}
			return textValue(bytes.Clone(text))
		}
	case zero.CanInt() && f.value.Bits() <= 32:
		return pq.Int(f.value.Bits()), func(v reflect.Value) (pq.Value, error) { return pq.Int32Value(int32(v.Int())), nil }
	case zero.CanInt():
		return pq.Int(64), func(v reflect.Value) (pq.Value, error) { return pq.Int64Value(v.Int()), nil }
	case zero.CanUint() && f.value.Bits() <= 32:
		return pq.Uint(f.value.Bits()), func(v reflect.Value) (pq.Value, error) { return pq.Int32Value(int32(v.Uint())), nil }
	case zero.CanUint():
		return pq.Uint(64), func(v reflect.Value) (pq.Value, error) { return pq.Int64Value(int64(v.Uint())), nil }
	case zero.Kind() == reflect.Float32:
		return pq.Leaf(pq.FloatType), func(v reflect.Value) (pq.Value, error) { return pq.FloatValue(float32(v.Float())), nil }
	case zero.Kind() == reflect.Float64:
		return pq.Leaf(pq.DoubleType), func(v reflect.Value) (pq.Value, error) { return pq.DoubleValue(v.Float()), nil }
	case zero.Kind() == reflect.Bool:
		return pq.Leaf(pq.BooleanType), func(v reflect.Value) (pq.Value, error) { return pq.BooleanValue(v.Bool()), nil }
	case zero.Kind() == reflect.String:
		return pq.String(), func(v reflect.Value) (pq.Value, error) { return textValue([]byte(v.String())) }
	}
	return pq.Leaf(pq.ByteArrayType), func(v reflect.Value) (pq.Value, error) { return pq.ByteArrayValue(bytes.Clone(v.Bytes())), nil }
}

func textValue(text []byte) (pq.Value, error) {
	if !utf8.Valid(text) {
		return pq.Value{}, errors.New("the text is not UTF-8, so other programs would refuse the file; make the field a []byte")
	}
	return pq.ByteArrayValue(text), nil
}

func timeGetter(unit time.Duration, count func(time.Time) int64, back func(int64) time.Time) getter {
	return func(v reflect.Value) (pq.Value, error) {
		t := *v.Addr().Interface().(*time.Time)
		if !back(count(t)).Equal(t.Truncate(unit)) {
			return pq.Value{}, fmt.Errorf("%v is beyond the range of the column; for the years before 1678 and after 2262 use the tag option "+
				"timestamp(microsecond), and for no time a nil pointer", t)
		}
		return pq.Int64Value(count(t)), nil
	}
}

// A writer is one run of Write.
type writer struct {
	file    *pq.GenericWriter[any] // given a schema and rows, never a Go value
	columns []output
	rows    []pq.Row // that are not yet handed over, and spare ones beyond
	total   int      // rows of the row group that have been handed over
	held    int      // about how many bytes the row group has, with those
}

func (w *writer) add(v reflect.Value) error {
	w.rows = slices.Grow(w.rows, 1)[:len(w.rows)+1]
	row := &w.rows[len(w.rows)-1]
	*row = (*row)[:0]
	for i := range w.columns {
		if err := w.columns[i].append(row, v.FieldByIndex(w.columns[i].index), i); err != nil {
			return fmt.Errorf("parquet.Write: column %q: %w", w.columns[i].name, err)
		}
	}
	for _, value := range *row {
		if w.held += 8; value.Kind() == pq.ByteArray {
			w.held += len(value.ByteArray())
		}
	}
	if len(w.rows) < 256 && w.held < groupBytes {
		return nil
	}
	return w.handOver()
}

func (w *writer) handOver() error {
	_, err := w.file.WriteRows(w.rows)
	w.total, w.rows = w.total+len(w.rows), w.rows[:0]
	if err == nil && (w.held >= groupBytes || w.total >= groupRows) {
		w.held, w.total = 0, 0
		return w.file.Flush()
	}
	return err
}

// append adds the values of a field to row. A definition level counts the parts of its type that could
// have been nil or empty, and are not.
func (c *output) append(row *pq.Row, v reflect.Value, column int) error {
	if !c.list {
		return c.appendOne(row, v, 0, 0, column)
	}
	if v.IsNil() {
		*row = append(*row, pq.NullValue().Level(0, 0, column))
	} else if v.Len() == 0 {
		*row = append(*row, pq.NullValue().Level(0, 1, column))
	}
	for i := range v.Len() {
		if err := c.appendOne(row, v.Index(i), min(i, 1), 2, column); err != nil {
			return err
		}
	}
	return nil
}

func (c *output) appendOne(row *pq.Row, v reflect.Value, repetition, definition, column int) error {
	if c.nullable() {
		if c.sqlNull && !v.Field(1).Bool() || !c.sqlNull && v.IsNil() {
			*row = append(*row, pq.NullValue().Level(repetition, definition, column))
			return nil
		}
		if v, definition = reflect.Indirect(v), definition+1; c.sqlNull {
			v = v.Field(0)
		}
	}
	value, err := c.get(v)
	*row = append(*row, value.Level(repetition, definition, column))
	return err
}
