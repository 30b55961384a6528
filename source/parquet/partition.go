package parquet

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

// A partition is a folder key=value in the name of an input, which stands for a column that the file lacks.
type partition struct {
	key, value string
	isNull     bool
	path       string // of the input
}

// partitionOf returns the folder that has the name of a column, or nil.
func partitionOf(in source.Input, column string) *partition {
	if value, ok := in.Partition(column); ok {
		return &partition{key: column, value: value, path: in.Name()}
	}
	// Partition does not tell NULL from no folder, but it finds the first once the word for NULL is gone.
	_, null, _ := strings.Cut(source.PartitionFolder("key", ""), "=")
	if _, ok := source.File(strings.ReplaceAll(in.Name(), null, "")).Partition(column); ok {
		return &partition{key: column, isNull: true, path: in.Name()}
	}
	return nil
}

func (p *partition) fail(err error) error {
	name := p.key + "=" + p.value
	for folder := range strings.SplitSeq(path.Dir(filepath.ToSlash(p.path)), "/") {
		if partitionOf(source.File(folder+"/file"), p.key) != nil {
			name = folder // as it is spelt there
		}
	}
	return fmt.Errorf("the folder %s: %w", name, err)
}

// parse returns the value of p as a t, or no value if it is NULL. As in a table, so is an empty
// value or a word such as NA, if it cannot be a t.
func (p *partition) parse(t reflect.Type) (v reflect.Value, err error) {
	if p.isNull {
		return v, nil
	}
	into := reflect.New(t)
	if err = cellConverter(t)(into.UnsafePointer(), []byte(p.value)); err == nil {
		return into.Elem(), nil
	} else if number, notNull := parseCell[*int](p.value); notNull == nil && number == nil {
		return v, nil
	}
	return v, p.fail(fmt.Errorf("%q is not a value of type %v (%w); use a type that holds it, such as a string", p.value, t, err))
}

var errCell = errors.New("it is read as a table's cell would be")

// parseCell reads text as table.Structs would.
func parseCell[V any](text string) (V, error) {
	row, err := table.Decode[struct{ Cell V }](table.NewRow([]string{"Cell"}, []string{text}))
	if err != nil {
		return row.Cell, errCell // since the table's own message names options that Parquet lacks
	}
	return row.Cell, nil
}

// cellConverter returns the converter from the text of a folder to any type of value.
func cellConverter(to reflect.Type) converter {
	switch zero := reflect.Zero(to); {
	case to == timeType:
		return viaCell(func(into unsafe.Pointer, t time.Time) error { *(*time.Time)(into) = t; return nil })
	case to.Kind() == reflect.String || hasMethods(to, unmarshalerType):
		return fromText(to, func(v []byte) []byte { return v })
	case to.Kind() == reflect.Bool:
		return viaCell(func(into unsafe.Pointer, b bool) error { *(*bool)(into) = b; return nil })
	case to.Kind() == reflect.Float32:
		return viaCell(func(into unsafe.Pointer, f float32) error { *(*float32)(into) = f; return nil })
	case zero.CanFloat():
		return viaCell(numberOf(to).setFloat)
	case zero.CanInt():
		return viaCell(numberOf(to).setInt)
	case zero.CanUint():
		return viaCell(numberOf(to).setUint)
	}
	return func(into unsafe.Pointer, v []byte) (err error) {
		*(*[]byte)(into), err = base64.StdEncoding.AppendDecode([]byte{}, v)
		return err
	}
}

func viaCell[V any](set func(into unsafe.Pointer, v V) error) converter {
	return func(into unsafe.Pointer, text []byte) error {
		v, err := parseCell[V](string(text))
		if err != nil {
			return err
		}
		return set(into, v)
	}
}

// A folderReader gives every row the value of a partition. It is a column whose dictionary has just that.
type folderReader struct{ column }

var firstEntry [batchRows]int32

// reader returns the reader of p for a field, or nil if that stays zero.
func (p *partition) reader(s *shape) (*folderReader, error) {
	if s.kind != valueShape {
		return nil, p.fail(errors.New("it is one value, so its field must not be a struct, a slice or a map"))
	}
	v, err := p.parse(s.typ)
	switch {
	case err != nil:
		return nil, err
	case (s.nullable() || s.optional) && (!v.IsValid() || p.value == "" && s.typ.Kind() != reflect.String):
		return nil, nil
	case !v.IsValid():
		return nil, p.fail(errNull(s))
	}
	r := &folderReader{column{shape: s, convert: cellConverter(s.typ), copy: copierOf(s.typ), pointees: slab{elem: s.typ}}}
	if r.pages.dictionary = [][]byte{[]byte(p.value)}; r.copy != nil {
		r.dictionary = v.Addr().UnsafePointer()
	}
	return r, nil
}

func (r *folderReader) read(into unsafe.Pointer, _ int32) error { return r.fillAll(into, 0, 1) }

// fillAll sets n zero values that are stride bytes apart.
func (r *folderReader) fillAll(into unsafe.Pointer, stride uintptr, n int) error {
	r.page.indices = firstEntry[:n]
	_, err := r.fillValues(into, stride, n)
	return err
}
