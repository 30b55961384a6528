package jsonenc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is a field of a struct, or of one that is embedded in it at any depth.
type field struct {
	name, options string
	typ           reflect.Type
	hops          []uintptr // the offsets of the pointers to embedded structs on the way to it
	offset        uintptr   // in the struct that the last of those points to
	// rank is lower for a field that hides others of its name: an outer one, or else one whose tag names it.
	rank int
}

func (f *field) has(option string) bool {
	return slices.Contains(strings.Split(f.options, ","), option)
}

// fieldsOf returns the fields of t that encoding/json writes, in order. It reports false for a struct on
// which versions of that package may differ, such as one with an unknown tag option.
func fieldsOf(t reflect.Type) (fields []field, ok bool) {
	w := walker{seen: []reflect.Type{t}}
	if !w.walk(t, field{}) {
		return nil, false
	}
	for i, f := range w.fields {
		hides := func(rival field) bool { return rival.name == f.name && rival.rank <= f.rank }
		if !slices.ContainsFunc(w.fields[:i], hides) && !slices.ContainsFunc(w.fields[i+1:], hides) {
			fields = append(fields, f)
		}
	}
	return fields, true
}

type walker struct {
	fields []field
	seen   []reflect.Type // the structs that have been entered
}

// walk adds the fields of the struct type t, which lies at parent.
func (w *walker) walk(t reflect.Type, parent field) (ok bool) {
	for sf := range t.Fields() {
		tag, inner := sf.Tag.Get("json"), indirect(sf.Type)
		embedded := sf.Anonymous && inner.Kind() == reflect.Struct
		if tag == "-" || !sf.IsExported() && !embedded {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		f := field{cmp.Or(name, sf.Name), options, sf.Type, parent.hops, parent.offset + sf.Offset, parent.rank + 2}
		switch {
		case !isUsualTag(name, options):
			return false
		case embedded && name == "":
			if encodesItself(inner) || slices.Contains(w.seen, inner) {
				return false
			}
			if w.seen = append(w.seen, inner); inner != sf.Type {
				f.hops, f.offset = append(slices.Clip(f.hops), f.offset), 0
			}
			if !w.walk(inner, f) {
				return false
			}
		case !sf.IsExported():
			return false
		default:
			if name != "" {
				f.rank--
			}
			w.fields = append(w.fields, f)
		}
	}
	return true
}

func isUsualTag(name, options string) bool {
	for option := range strings.SplitSeq(options, ",") {
		if options != "" && option != "omitempty" && option != "omitzero" && option != "string" {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" !#$%&()*+-./:;<=>?@[]^_{|}~", r)
	})
}
