package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/transduce/transduce/source"
)

// A binder finds the columns of a file that a struct's fields stand for, and makes their readers.
type binder struct {
	input   source.Input
	footer  *footer
	columns []*column
}

func bind(fields []field, filters []filter, in source.Input, f *footer) (*rowReader, error) {
	b := &binder{input: in, footer: f}
	members, err := b.members(fields, f.root, 0)
	if err != nil {
		return nil, err
	}
	r := &rowReader{columns: b.columns}
	for _, m := range members {
		if c, ok := m.reader.(*column); ok && c.copy != nil {
			r.byColumn = append(r.byColumn, batched{c, m.offset})
		} else if folder, ok := m.reader.(*folderReader); ok && folder.copy != nil {
			r.folders = append(r.folders, m)
		} else {
			r.byRow = append(r.byRow, m)
		}
	}
	if len(filters) > 0 {
		r.selection, r.columns = newSelection(filters, r.columns)
	}
	return r, nil
}

func inColumn(path string, err error) error { return fmt.Errorf("column %q: %w", path, err) }

// members returns the readers of a struct's fields. Those of an inner struct that cannot be NULL are among them. Here
// and below, floor is the definition level that the readers around these have found before they call them.
func (b *binder) members(fields []field, group *element, floor int32) (all structReader, err error) {
	first := len(b.columns)
	for _, f := range fields {
		e, err := find(group, f.name)
		if err != nil {
			return nil, err
		}
		var r reader
		if e == nil {
			r, err = b.absent(f, group)
		} else if !e.repeated {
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
	if len(b.columns) == first && group != b.footer.root { // a pointer or a list around it must still know where it is
		r, err := b.presence(group, floor, group.def, nil)
		return append(all, member{reader: r}), err
	}
	return all, nil
}

// absent returns the reader of a field for which group has no column.
func (b *binder) absent(f field, group *element) (reader, error) {
	if folder := partitionOf(b.input, f.name); folder != nil && group == b.footer.root {
		if r, err := folder.reader(f.shape); err != nil {
			return nil, err
		} else if r != nil {
			return r, nil
		}
	} else if !f.optional {
		return nil, fmt.Errorf("%w. Mend the struct's tags or, if only some files have the column, add the tag option optional", noColumn(group, f.name))
	}
	return structReader{}, nil
}

func (b *binder) presence(e *element, floor, def int32, refusal error) (reader, error) {
	leaf := e.firstLeaf()
	if leaf == nil {
		return nil, inColumn(e.path(), damaged("it is a group with no columns"))
	}
	c := &column{floor: floor, pages: pageReader{leaf: leaf}}
	b.columns = append(b.columns, c)
	return &presenceReader{c, def, e.rep, refusal}, nil
}

// find returns the child of group with the given name, or else the only one that differs in case, or nil.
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
	return nil, nil
}

func noColumn(group *element, name string) error {
	var paths []string
	for _, e := range group.children {
		paths = append(paths, e.path())
	}
	return fmt.Errorf("there is no column %q; the columns are %.80q", (&element{name: name, parent: group}).path(), paths)
}

var errList = errors.New("it is a list; make the field a slice")

// reader returns the reader of one occurrence of e. Programs such as pandas give any type to a column that is all NULL, and to the
// elements of lists that are all empty. So if e may be one of those, a type that does not suit s fails only where e is present.
func (b *binder) reader(s *shape, e *element, floor int32) (reader, error) {
	first := len(b.columns)
	r, err := b.readerOfType(s, e, floor)
	if err == nil || b.footer.hasValues(e) {
		return r, err
	}
	b.columns = b.columns[:first]
	if s.nullable() || s.optional {
		return b.presence(e, floor, e.def, err)
	} else if e.rep > 0 {
		return b.presence(e, floor, floor, err) // since a NULL does not suit s either
	}
	return nil, err
}

func (b *binder) readerOfType(s *shape, e *element, floor int32) (reader, error) {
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
