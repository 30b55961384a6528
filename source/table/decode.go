package table

import (
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
	"github.com/transduce/transduce/internal/value/memo"
	"github.com/transduce/transduce/source/table/internal/cell"
)

// Decode returns r as the struct type T, as [Structs] would have read it. It is for rows
// that have been merged or changed: each field is read with the options of its own
// file, and a failure has that file's position. It panics as Structs does.
func Decode[T any](r Row) (v T, err error) {
	var zero T
	decoder := decoderOf[T]("table.Decode")
	for i := range decoder.Fields {
		f := &decoder.Fields[i]
		switch column, err := r.cols().columnOf(f); {
		case err != nil:
			return zero, r.failAt(r, err)
		case f.IsPlace:
			decoder.SetPlace(mem.To(&v), i, r.File(), r.line)
		case column >= 0:
			if r.shape.conflicts != nil {
				if err := r.checkColumn(column); err != nil {
					return zero, err
				}
			}
			read, at := r.origin(column)
			cols := read.shape.cols
			if err := cols.set(decoder, mem.To(&v), i, at, cols.field(read.data, at)); err != nil {
				return zero, r.failAt(read, err)
			}
		default:
			if read, folder := r.partition(f.Column); folder != nil {
				if err := folder.set(decoder, mem.To(&v), i); err != nil {
					return zero, r.failAt(read, err)
				}
			} else if !f.Optional {
				return zero, r.noColumn(f.Column)
			}
		}
	}
	return v, nil
}

var decoders memo.Map[reflect.Type, *cell.Decoder]

// decoderOf returns the decoder of T, which was passed to fn.
func decoderOf[T any](fn string) *cell.Decoder {
	t := reflect.TypeFor[T]()
	decoder, err := decoders.Get(t, func() (*cell.Decoder, error) { return cell.NewDecoder(t) })
	if err != nil {
		panic(fn + ": " + err.Error())
	}
	return decoder
}

// columnOf returns the position of the column that a field of a struct takes, or -1. It fails
// if that could be more than one.
func (c *columns) columnOf(f *cell.Field) (int, error) {
	name := f.Column
	if f.WholeTag != "" && c.index(f.WholeTag) >= 0 {
		name = f.WholeTag
	}
	column := c.index(name)
	if f.IsPlace || column < 0 {
		return -1, nil
	}
	return column, c.names.Unambiguous(name)
}

// set fills a field of the struct at p from text, which is in the given column.
func (c *columns) set(decoder *cell.Decoder, p mem.Pointer, field, column int, text string) error {
	if !decoder.IsText(field) {
		text = c.respelled(column, text)
	}
	if err := decoder.Set(p, field, text, &c.config.spelling); err != nil {
		return cell.InColumn(decoder.Fields[field].Column, c.isRespelled(column), err)
	}
	return nil
}
