package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A binder finds the columns of a file that a struct's fields stand for, and makes their readers.
type binder struct {
	footer  *footer
	columns []*column
}

func bind(fields []field, f *footer) (*rowReader, error) {
	b := &binder{footer: f}
	members, err := b.members(fields, f.root, 0)
	if err != nil {
		return nil, err
	}
	r := &rowReader{columns: b.columns}
	for _, m := range members {
		if c, ok := m.reader.(*column); ok && c.copy != nil {
			r.byColumn = append(r.byColumn, batched{c, m.offset})
		} else {
			r.byRow = append(r.byRow, m)
		}
	}
	return r, nil
}

func inColumn(path string, err error) error { return fmt.Errorf("column %q: %w", path, err) }

// members returns the readers of a struct's fields. Those of an inner struct that cannot be NULL are among them. Here
// and below, floor is the definition level that the readers around these have found before they call them.
func (b *binder) members(fields []field, group *element, floor int32) (all structReader, err error) {
	for _, f := range fields {
		e, err := find(group, f.name)
		if err != nil {
			return nil, err
		}
		var r reader
		if !e.repeated {
			r, err = b.reader(f.shape, e, floor)
		} else if f.kind == listShape { // with no group around it, as the oldest writers have it
			r, err = b.list(f.shape, e, e, floor)
		} else {
			err = inColumn(e.path(), errList)
		}
		if err != nil {
			return nil, err
		}
		inner, ok := r.(structReader)
		if !ok {
			inner = structReader{{reader: r}}
		}
		for _, m := range inner {
			all = append(all, member{m.reader, f.offset + m.offset})
		}
	}
	return all, nil
}

// find returns the child of group with the given name, or else the only one that differs in case.
func find(group *element, name string) (*element, error) {
	var exact, alike []*element
	for _, e := range group.children {
		if e.name == name {
			exact = append(exact, e)
		} else if strings.EqualFold(e.name, name) {
			alike = append(alike, e)
		}
	}
	if exact != nil {
		alike = exact
	}
	switch {
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) > 1 && alike[0].name == alike[1].name:
		return nil, fmt.Errorf("more than one column is called %q; write the file again with a name for each, as DuckDB's COPY does", alike[0].path())
	case len(alike) > 1:
		return nil, fmt.Errorf("the column %q could be %q or %q; spell it exactly", name, alike[0].name, alike[1].name)
	}
	var paths []string
	for _, e := range group.children {
		paths = append(paths, e.path())
	}
	return nil, fmt.Errorf("there is no column %q; the columns are %.80q. Mend the struct's tags", (&element{name: name, parent: group}).path(), paths)
}

var errList = errors.New("it is a list; make the field a slice")

// reader returns the reader of one occurrence of e.
func (b *binder) reader(s *shape, e *element, floor int32) (reader, error) {
	entries := e.entries()
	isMap := entries != nil && (e.isMap() || entries.isMap()) && len(entries.children) == 2
	var err error
	switch {
	case s.kind == listShape && entries != nil && (!isMap || s.elem.kind == groupShape):
		return b.list(s, e, entries, floor)
	case s.kind == mapShape && isMap:
		return b.mapOf(s, entries, floor)
	case s.kind == valueShape && e.leaf:
		return b.column(s, e, floor)
	case isMap:
		err = errors.New("it is a map; make the field a map, or a slice of structs with a Key and a Value")
	case entries != nil && (s.kind != groupShape || e.isMap()):
		err = errList
	case s.kind == groupShape && !e.leaf:
		return b.group(s, e, floor)
	case !e.leaf:
		err = errors.New("it is a group of columns; make the field a struct")
	case s.kind == groupShape:
		err = fmt.Errorf("it is of type %s, and not a group, so its field must not be a struct", e.typeName())
	default:
		err = fmt.Errorf("it is of type %s, and not a list or a map, so its field must not be a slice or a map", e.typeName())
	}
	return nil, inColumn(e.path(), err)
}

func (b *binder) column(s *shape, leaf *element, floor int32) (reader, error) {
	c := &column{shape: s, floor: floor, pages: pageReader{leaf: leaf}, pointees: slab{elem: s.typ}}
	var err error
	if c.convert, err = converterOf(b.footer, leaf, s.typ); err != nil {
		return nil, c.fail(err)
	}
	c.copy = copierOf(s.typ)
	b.columns = append(b.columns, c)
	return c, nil
}

// since returns the nest of e, given how many columns had been bound before it.
func (b *binder) since(first int, e *element, floor int32) nest {
	return nest{columns: b.columns[first:], floor: floor, def: e.def, rep: e.rep}
}

func (b *binder) group(s *shape, e *element, floor int32) (reader, error) {
	if !s.pointer && !s.optional { // then each field finds that it is NULL
		return b.members(s.fields, e, floor)
	}
	first := len(b.columns)
	members, err := b.members(s.fields, e, e.def)
	return &optionalReader{nest: b.since(first, e, floor), members: members, pointer: s.pointer, pointees: slab{elem: s.typ}}, err
}

func (b *binder) list(s *shape, list, entries *element, floor int32) (reader, error) {
	first, item := len(b.columns), entries
	if len(entries.children) == 1 && !entries.children[0].repeated {
		// The repeated group only wraps the element, unless Parquet's rules for older layouts make it the element.
		// Such a struct of one field can also be read as that field.
		isElement := list == entries || !list.isList() && !list.isMap() || entries.name == "array" || entries.name == list.name+"_tuple"
		if !isElement || s.elem.kind != groupShape {
			item = entries.children[0]
		}
	}
	elem, err := b.reader(s.elem, item, entries.def)
	return &listReader{nest: b.since(first, entries, floor), elem: elem, elems: slab{elem: s.elem.declared}}, err
}

func (b *binder) mapOf(s *shape, entries *element, floor int32) (reader, error) {
	r := &mapReader{typ: s.typ, key: reflect.New(s.typ.Key()), value: reflect.New(s.typ.Elem())}
	first, pair := len(b.columns), entries.children
	for i, into := range []*reader{&r.readKey, &r.readValue} {
		// The two are known by their order, since their names vary.
		only := &element{children: pair[i : i+1]}
		members, err := b.members([]field{{name: pair[i].name, shape: []*shape{s.key, s.elem}[i]}}, only, entries.def)
		if err != nil {
			return nil, err
		}
		*into = members
	}
	r.nest = b.since(first, entries, floor)
	return r, nil
}
