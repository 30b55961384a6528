package jsondec

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is a place in a struct, or in one that it embeds, that a key can name.
type field struct {
	name   string
	number int // among the fields of its struct
	plan   *plan
	place
}

// A place is at an offset in a struct, or in the target of the last of some embedded pointers.
type place struct {
	through []embeddedPointer
	offset  uintptr
	hidden  bool // one of the pointers is unexported, so encoding/json refuses to set it
}

type embeddedPointer struct {
	offset uintptr
	target reflect.Type
}

// A candidate is a field that others of its name may hide, or an embedded struct.
type candidate struct {
	typ            reflect.Type
	name           string
	tagged, quoted bool
	depth          int
	place
}

// addFields gives p the fields that encoding/json sees, in order of depth. It returns false
// if versions of Go disagree about them, so that the struct must be left to encoding/json.
func (b builder) addFields(p *plan) (usual bool) {
	p.index, p.byName = b.structs, map[string]*field{}
	b.structs++
	all, usual := candidatesIn(p.typ)
	for i, c := range all {
		hidden := false
		for j, rival := range all {
			if j != i && rival.name == c.name {
				hidden = hidden || rival.depth < c.depth || rival.depth == c.depth && (rival.tagged || !c.tagged)
			} else if rival.depth != c.depth && strings.EqualFold(rival.name, c.name) {
				usual = false // a key in a third case goes to the shallower or to the earlier
			}
		}
		if !hidden {
			p.fields = append(p.fields, field{c.name, len(p.fields), b.fieldPlan(c), c.place})
		}
	}
	for i, f := range p.fields {
		p.byName[f.name] = &p.fields[i]
	}
	return usual
}

func (b builder) fieldPlan(c candidate) *plan {
	if c.hidden {
		return &plan{kind: refusedKind}
	}
	p := b.planOf(c.typ)
	if c.quoted {
		p = &plan{kind: otherKind, typ: c.typ, elem: p}
		b.delegate(p, ",string")
	}
	return p
}

// candidatesIn lists the fields of t and of the structs that it embeds, breadth first.
func candidatesIn(t reflect.Type) (all []candidate, usual bool) {
	usual = true
	structs := []candidate{{typ: t}}
	for i := 0; i < len(structs); i++ {
		outer := structs[i]
		for f := range outer.typ.Fields() {
			target, tag := f.Type, f.Tag.Get("json")
			if target.Kind() == reflect.Pointer {
				target = target.Elem()
			}
			embeds := f.Anonymous && target.Kind() == reflect.Struct
			if tag == "-" || !f.IsExported() && !embeds {
				continue
			}
			c := candidate{typ: f.Type, name: f.Name, depth: outer.depth + 1, place: outer.place}
			c.offset += f.Offset
			usual = c.readTag(tag, embeds) && usual
			switch {
			case !embeds || c.tagged:
				all, usual = append(all, c), usual && f.IsExported()
			case slices.ContainsFunc(structs, func(s candidate) bool { return s.typ == target }):
				usual = false
			default:
				if c.typ = target; target != f.Type {
					c.place = place{append(slices.Clip(c.through), embeddedPointer{c.offset, target}), 0, c.hidden || !f.IsExported()}
				}
				structs = append(structs, c)
			}
		}
	}
	return all, usual
}

// readTag reports whether the options of a tag mean the same in all versions of Go.
func (c *candidate) readTag(tag string, embeds bool) (usual bool) {
	name, options, _ := strings.Cut(tag, ",")
	if name != "" {
		// Versions differ in the names that they accept, so ask this one.
		written, _ := json.Marshal(reflect.Zero(structWith(reflect.TypeFor[int](), name+",")).Interface())
		var object map[string]int
		_ = json.Unmarshal(written, &object)
		for key := range object {
			if key != "V" || name == "V" {
				c.name, c.tagged = key, true
			}
		}
	}
	usual = name == "" || name == c.name
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "string":
			c.quoted = true
		case "embed", "inline", "unknown":
			usual = usual && embeds && name == ""
		default:
			usual = usual && strings.TrimFunc(option, unicode.IsLetter) == ""
		}
	}
	return usual
}

// fieldFor returns the field that a key names, or nil, and whether their cases are the same.
func (p *plan) fieldFor(key string) (f *field, exact bool) {
	if f = p.byName[key]; f != nil {
		return f, true
	}
	for i := range p.fields {
		if strings.EqualFold(p.fields[i].name, key) {
			return &p.fields[i], false
		}
	}
	return nil, false
}
