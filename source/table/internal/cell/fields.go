package cell

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Field is a field of a struct, at any depth, that stands for one column.
type Field struct {
	Column string
	// WholeTag is the whole tag, if that ends in options that mean nothing here. A
	// column with that very name is the one that is meant.
	WholeTag  string
	Optional  bool
	IsPlace   bool // it takes the row's line or the name of its file, and no column
	isFile    bool // it is the second of those
	omitEmpty bool

	name   string // as Go spells it, from the outermost struct
	typ    reflect.Type
	hops   []hop   // the pointers to structs on the way to it
	offset uintptr // in the struct that the last of those points to

	depth    int
	tagged   bool
	embedded bool // every struct on the way to it is embedded, and not only inline
}

type hop struct {
	offset uintptr
	to     reflect.Type
}

// address returns the place of f in the struct at p. It makes the structs on the
// way that are nil if create is set, and otherwise returns nil on meeting one.
func (f *Field) address(p mem.Pointer, create bool) mem.Pointer {
	for _, h := range f.hops {
		next := mem.As[mem.Pointer](p.Add(h.offset))
		if next.IsNil() {
			if !create {
				return *next
			}
			*next = mem.New(h.to)
		}
		p = *next
	}
	return p.Add(f.offset)
}

// fieldsOf returns the fields of t in their order, or says what is wrong with t.
func fieldsOf(t reflect.Type) ([]Field, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", t)
	}
	all, err := walk(t, Field{embedded: true}, nil)
	if err != nil {
		return nil, err
	}
	rivals := map[string][]Field{}
	for _, f := range all {
		if !f.IsPlace {
			rivals[f.Column] = append(rivals[f.Column], f)
		}
	}
	if len(rivals) == 0 {
		return nil, fmt.Errorf("%v has no exported field", t)
	}
	var fields []Field
	for _, f := range all {
		if !f.IsPlace {
			winner := slices.MinFunc(rivals[f.Column], precedence)
			if winner.name != f.name && (precedence(winner, f) == 0 || winner.depth < f.depth && !f.embedded) {
				return nil, fmt.Errorf(`more than one field of %v has the column %q: %s and %s; give one another tag, or give its struct a prefix, as in csv:"ship_,inline"`,
					t, f.Column, winner.name, f.name)
			} else if winner.name != f.name {
				continue
			}
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// precedence is the rule of encoding/json: an outer field hides one of an embedded
// struct, and a field with a tag hides one without.
func precedence(a, b Field) int {
	switch {
	case a.depth != b.depth || a.tagged == b.tagged:
		return cmp.Compare(a.depth, b.depth)
	case a.tagged:
		return -1
	}
	return +1
}

// walk returns the fields of the struct type t, which lies at parent, inside the
// given struct types. The Column of parent is a prefix.
func walk(t reflect.Type, parent Field, within []reflect.Type) (fields []Field, err error) {
	within = append(slices.Clip(within), t)
	for sf := range t.Fields() {
		text := sf.Tag.Get("csv")
		tag, inner := parseTag(text), sf.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		f := Field{
			name: strings.TrimPrefix(parent.name+"."+sf.Name, "."), typ: sf.Type, hops: parent.hops, offset: parent.offset + sf.Offset,
			Optional: parent.Optional || tag.optional, IsPlace: tag.line || text == ",file", isFile: text == ",file", omitEmpty: tag.omitEmpty,
			depth: parent.depth + 1, tagged: text != "", embedded: parent.embedded,
		}
		isStruct := inner.Kind() == reflect.Struct
		switch {
		case tag.name == "-":
		case !sf.IsExported() && (!sf.Anonymous || !isStruct):
			if text != "" {
				return nil, fmt.Errorf("the field %s has a csv tag, but is not exported", f.name)
			}
		case isStruct && (tag.inline || sf.Anonymous && (text == "" || text == ",optional") && !isOneValue(inner)):
			if slices.Contains(within, inner) {
				if tag.inline {
					return nil, fmt.Errorf("the field %s is inline, and holds its own type", f.name)
				}
				continue // all its fields are hidden
			}
			if inner != sf.Type {
				f.hops, f.offset = append(slices.Clip(f.hops), hop{f.offset, inner}), 0
			}
			f.Column, f.embedded = parent.Column+tag.name, f.embedded && sf.Anonymous
			more, err := walk(inner, f, within)
			if err != nil {
				return nil, err
			}
			fields = append(fields, more...)
		default:
			if f.Column = parent.Column + cmp.Or(tag.name, sf.Name); tag.unknown {
				f.WholeTag = parent.Column + text
			}
			fields = append(fields, f)
		}
	}
	return fields, nil
}

// isOneValue reports whether an embedded struct is a column, as a time.Time is, and
// not a group of columns: it converts itself, and has no field that could be one.
func isOneValue(t reflect.Type) bool {
	if isNull(t) {
		return true
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous {
			return false
		}
	}
	return unmarshalerOf(t) != nil || marshalerOf(t) != nil
}

// isNull reports whether t is sql.NullString, sql.Null[T] or the like.
func isNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") && t.Kind() == reflect.Struct
}

type tag struct {
	name                              string
	omitEmpty, inline, optional, line bool
	unknown                           bool // it has options of some other library
}

// option matches what is taken for an option after a comma. Anything else, such as
// " EUR", is part of the name.
var option = regexp.MustCompile(`^(?:[a-z][A-Za-z_]*(?:[=:].*)?| *(?:omitempty|inline) *|)$`)

func parseTag(text string) (t tag) {
	parts := strings.Split(text, ",")
	options := len(parts)
	for options > 1 && option.MatchString(parts[options-1]) {
		options--
	}
	if known := slices.IndexFunc(parts[1:], func(part string) bool { return part == "omitempty" || part == "inline" }); known >= 0 {
		options = min(options, known+1)
	}
	t.name, parts = strings.Join(parts[:options], ","), parts[options:]
	if quoted, ok := strings.CutPrefix(text, "'"); ok {
		if name, rest, ok := strings.Cut(quoted+",", "',"); ok && strings.Contains(name, ",") {
			t.name, parts = name, strings.Split(rest, ",")
		}
	}
	for _, part := range parts {
		switch strings.TrimSpace(part) {
		case "omitempty":
			t.omitEmpty = true
		case "inline":
			t.inline = true
		case "optional":
			t.optional = true
		case "line":
			t.line = true
		case "":
		default:
			t.unknown = true
		}
	}
	return t
}
