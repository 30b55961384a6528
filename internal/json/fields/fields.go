// Package fields lists the fields of a struct as encoding/json sees them, for the decoder and the encoder.
package fields

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Field belongs to a struct, or to one that is embedded in it at any depth.
type Field struct {
	Name    string // its key
	Tag     string
	Options string // of its tag
	Type    reflect.Type
	Index   []int // as for [reflect.Type.FieldByIndex]
	Place
	// Embeds is set for a struct whose fields count as those of the outer one. Type is then that struct, and not a pointer to it.
	Embeds bool
	// Visible is set for a field that has its key to itself, or hides the others of that name.
	Visible bool

	tagged   bool // the tag gives its name
	repeated bool // it embeds a struct that has been met before
}

// A Place is at an offset in a struct, or in the target of the last of some embedded pointers.
type Place struct {
	Through []EmbeddedPointer
	Offset  uintptr
	// Unexported is set if one of the pointers is, so that encoding/json refuses to set it.
	Unexported bool
}

// An EmbeddedPointer lies at an offset in its struct, and points to another struct.
type EmbeddedPointer struct {
	Offset uintptr
	Target reflect.Type
}

// Has reports whether the tag of f has an option.
func (f *Field) Has(option string) bool {
	return slices.Contains(strings.Split(f.Options, ","), option)
}

// HasUsualOptions reports whether all versions of Go agree on what the options of f mean.
func (f *Field) HasUsualOptions() bool {
	for option := range strings.SplitSeq(f.Options, ",") {
		if option == "embed" && !f.Embeds || strings.TrimFunc(option, unicode.IsLetter) != "" {
			return false
		}
	}
	return true
}

// IsNull reports whether t is one of the Null types of database/sql. Its first field is the value, and its second is Valid.
func IsNull(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null")
}

// Of returns the fields of the struct type t, breadth first. It reports false if versions of Go may disagree
// about which fields there are, or about their names. The caller must judge the options.
func Of(t reflect.Type) (all []Field, usual bool) {
	usual = true
	structs := []Field{{Type: t}}
	for i := 0; i < len(structs); i++ {
		outer := structs[i]
		for sf := range outer.Type.Fields() {
			target, tag := sf.Type, sf.Tag.Get("json")
			if target.Kind() == reflect.Pointer {
				target = target.Elem()
			}
			embedded := sf.Anonymous && target.Kind() == reflect.Struct
			if tag == "-" || !sf.IsExported() && !embedded {
				continue
			}
			f := Field{Name: sf.Name, Tag: tag, Type: sf.Type, Index: append(slices.Clip(outer.Index), sf.Index[0]), Place: outer.Place}
			f.Offset += sf.Offset
			usual = f.readTag(tag) && usual
			if f.Embeds = embedded && !f.tagged; !f.Embeds {
				usual = usual && sf.IsExported()
			} else if !outer.repeated { // a repeated struct's own fields are rivals of the first's, but what it embeds is not
				f.repeated = slices.ContainsFunc(structs, func(s Field) bool { return s.Type == target })
				usual = usual && !f.repeated
				if f.Type = target; target != sf.Type {
					f.Place = Place{append(slices.Clip(f.Through), EmbeddedPointer{f.Offset, target}), 0, f.Unexported || !sf.IsExported()}
				}
				structs = append(structs, f)
			}
			all = append(all, f)
		}
	}
	for i := range all {
		f := &all[i]
		f.Visible = !f.Embeds && !slices.ContainsFunc(all[:i], f.isHiddenBy) && !slices.ContainsFunc(all[i+1:], f.isHiddenBy)
	}
	return all, usual
}

// isHiddenBy reports whether rival takes the name from f. The outer field wins, and then the one with a tag. In a tie, both lose.
func (f *Field) isHiddenBy(rival Field) bool {
	depth, rivalDepth := len(f.Index), len(rival.Index)
	return !rival.Embeds && rival.Name == f.Name && (rivalDepth < depth || rivalDepth == depth && (rival.tagged || !f.tagged))
}

// readTag reports whether encoding/json takes the name in a tag as it is written.
func (f *Field) readTag(tag string) (usual bool) {
	name, options, _ := strings.Cut(tag, ",")
	if f.Options = options; name == "" {
		return true
	}
	// Versions differ in the names that they accept, so ask this one.
	written, _ := json.Marshal(reflect.Zero(StructWith(reflect.TypeFor[int](), name+",")).Interface())
	var object map[string]int
	_ = json.Unmarshal(written, &object)
	for key := range object {
		if key != "V" || name == "V" {
			f.Name, f.tagged = key, true
		}
	}
	return name == f.Name
}

// StructWith returns a struct type with the memory layout of t. Its one field is named V, and has the given JSON tag.
func StructWith(t reflect.Type, tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: t, Tag: reflect.StructTag("json:" + strconv.Quote(tag))}})
}
