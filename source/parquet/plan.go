package parquet

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A plan is how the structs of one type are written: their schema, and how to split one into columns.
type plan struct {
	schema []format.SchemaElement
	leaves []*output
	split  splitter
}

// A splitter appends the entries of a Go value to its columns. The first in each has the repetition level rep.
type splitter func(to *rows, value unsafe.Pointer, rep uint8) error

func planOf(fields []field) (p *plan, err error) {
	p = &plan{schema: []format.SchemaElement{{Name: "row", NumChildren: thrift.New(int32(len(fields)))}}}
	p.split, err = p.fields(fields, new(element))
	return p, err
}

func (p *plan) newRows() rows { return rows{columns: make([]entries, len(p.leaves))} }

// declare adds e to the schema, with the older name of its logical type too, for the programs that know only that.
func (p *plan) declare(e *element, repetition format.FieldRepetitionType, children int) {
	s := format.SchemaElement{Name: e.name, RepetitionType: thrift.New(repetition), LogicalType: format.LogicalType{Value: e.logical}}
	if !e.leaf {
		s.NumChildren = thrift.New(int32(children))
	} else if s.Type = thrift.New(e.physical); e.physical == format.FixedLenByteArray {
		s.TypeLength = thrift.New(int32(e.width))
	}
	if decimal, ok := e.logical.(*format.DecimalType); ok {
		s.ConvertedType, s.Scale, s.Precision = thrift.New(deprecated.Decimal), thrift.New(decimal.Scale), thrift.New(decimal.Precision)
	}
	for converted, logical := range convertedTypes {
		if reflect.DeepEqual(logical, e.logical) {
			s.ConvertedType = thrift.New(converted)
		}
	}
	p.schema = append(p.schema, s)
}

func (p *plan) fields(fields []field, group *element) (_ splitter, err error) {
	splitters := make([]splitter, len(fields))
	for i, f := range fields {
		if splitters[i], err = p.add(f.name, f.shape, group); err != nil {
			return nil, err
		}
	}
	return func(to *rows, value unsafe.Pointer, rep uint8) error {
		for i, split := range splitters {
			if err := split(to, unsafe.Add(value, fields[i].offset), rep); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// add puts a shape in the schema, and returns its splitter.
func (p *plan) add(name string, s *shape, parent *element) (_ splitter, err error) {
	var split splitter
	e, repetition := &element{name: name, parent: parent, def: parent.def, rep: parent.rep}, format.Required
	if s.nullable() {
		e.def, repetition = e.def+1, format.Optional
	}
	first := len(p.leaves)
	switch {
	case e.def >= math.MaxUint8:
		err = inColumn(e.path(), errors.New("it is nested too deeply"))
	case s.kind == valueShape:
		split = p.value(s, e, repetition)
	case s.kind == listShape:
		split, err = p.list(s, e)
	case s.kind == mapShape:
		split, err = p.mapOf(s, e)
	default:
		p.declare(e, repetition, len(s.fields))
		split, err = p.fields(s.fields, e)
	}
	if err != nil || !s.nullable() {
		return split, err
	}
	null := p.absent(first, parent.def)
	return func(to *rows, value unsafe.Pointer, rep uint8) error {
		// A map is a pointer, and a slice begins with one.
		if s.sqlNull && !*(*bool)(unsafe.Add(value, s.validOffset)) || !s.sqlNull && *(*unsafe.Pointer)(value) == nil {
			return null(to, nil, rep)
		} else if s.pointer {
			value = *(*unsafe.Pointer)(value)
		}
		return split(to, value, rep)
	}, nil
}

// absent returns the splitter for a NULL or an empty list, which is one entry in each column from first to the latest.
func (p *plan) absent(first int, def int32) splitter {
	leaves := p.leaves[first:]
	return func(to *rows, _ unsafe.Pointer, rep uint8) error {
		for _, leaf := range leaves {
			to.columns[leaf.index].appendLevels(leaf.element, rep, uint8(def))
		}
		to.size += len(leaves)
		return nil
	}
}

func (p *plan) value(s *shape, e *element, repetition format.FieldRepetitionType) splitter {
	e.leaf, e.index = true, len(p.leaves)
	out := outputOf(s, e)
	p.leaves = append(p.leaves, out)
	p.declare(e, repetition, 0)
	return func(to *rows, value unsafe.Pointer, rep uint8) error {
		c := &to.columns[e.index]
		values, err := out.get(c.values, value)
		if err != nil {
			return inColumn(e.path(), err)
		}
		to.size += len(values) - len(c.values)
		c.values = values
		c.appendLevels(e, rep, uint8(e.def))
		return nil
	}
}

// repeated declares e as a list or a map, and returns the repeated group inside it.
func (p *plan) repeated(e *element, logical format.LogicalTypeValue, name string, children int) *element {
	e.logical = logical
	p.declare(e, format.Optional, 1)
	inner := &element{name: name, parent: e, def: e.def + 1, rep: e.rep + 1}
	p.declare(inner, format.Repeated, children)
	return inner
}

func (p *plan) list(s *shape, e *element) (splitter, error) {
	first, inner := len(p.leaves), p.repeated(e, new(format.ListType), "list", 1)
	splitElem, err := p.add("element", s.elem, inner)
	empty, size := p.absent(first, e.def), s.elem.declared.Size()
	return func(to *rows, value unsafe.Pointer, rep uint8) error {
		list := (*sliceHeader)(value)
		if list.len == 0 {
			return empty(to, nil, rep)
		}
		for i := range list.len {
			if err := splitElem(to, nth(list.data, size, i), rep); err != nil {
				return err
			}
			rep = uint8(inner.rep)
		}
		return nil
	}, err
}

func (p *plan) mapOf(s *shape, e *element) (splitter, error) {
	first, inner := len(p.leaves), p.repeated(e, new(format.MapType), "key_value", 2)
	if _, err := p.add("key", s.key, inner); err != nil {
		return nil, err
	}
	splitValue, err := p.add("value", s.elem, inner)
	key, empty := p.leaves[first], p.absent(first, e.def)
	return func(to *rows, value unsafe.Pointer, rep uint8) error {
		m := reflect.NewAt(s.typ, value).Elem()
		if m.Len() == 0 {
			return empty(to, nil, rep)
		}
		pairs, err := sortedPairs(m, key)
		if err != nil {
			return inColumn(key.path(), err)
		}
		for _, pair := range pairs {
			keys := &to.columns[key.index]
			keys.values, to.size = append(keys.values, pair.key...), to.size+len(pair.key)
			keys.appendLevels(key.element, rep, uint8(key.def))
			if err := splitValue(to, pair.value, rep); err != nil {
				return err
			}
			rep = uint8(inner.rep)
		}
		return nil
	}, err
}

// A pair is an entry of a map, with its key as the column has it.
type pair struct {
	key   []byte
	value unsafe.Pointer
}

// sortedPairs returns the entries of m in the order of their keys, so that equal maps give equal files.
func sortedPairs(m reflect.Value, column *output) (pairs []pair, err error) {
	key, values := reflect.New(m.Type().Key()), reflect.MakeSlice(reflect.SliceOf(m.Type().Elem()), m.Len(), m.Len())
	pairs = make([]pair, 0, m.Len())
	keys := make([]byte, 0, 16*m.Len())
	for entry := m.MapRange(); entry.Next(); {
		value, start := values.Index(len(pairs)), len(keys)
		key.Elem().SetIterKey(entry)
		value.SetIterValue(entry)
		if keys, err = column.get(keys, key.UnsafePointer()); err != nil {
			return nil, err
		}
		pairs = append(pairs, pair{keys[start:], value.Addr().UnsafePointer()})
	}
	compare := func(a, b pair) int {
		x, _ := cutValue(a.key, column.width)
		y, _ := cutValue(b.key, column.width)
		return column.compare(x, y)
	}
	slices.SortFunc(pairs, compare)
	for i := 1; i < len(pairs); i++ {
		if compare(pairs[i-1], pairs[i]) == 0 {
			return nil, errors.New("two keys of a map are written alike, as one instant in two zones is, and other programs would refuse that; keep only one")
		}
	}
	return pairs, nil
}
