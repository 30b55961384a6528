package decode

import (
	"strings"

	"github.com/transduce/transduce/internal/json/fields"
)

// A field is a place in a struct, or in one that it embeds, that a key can name.
type field struct {
	name   string
	number int // among the fields of its struct
	plan   *plan
	fields.Place
}

// addFields gives p the fields that encoding/json sees, in order of depth. It returns false
// if versions of Go disagree about them, so that the struct must be left to encoding/json.
func (b builder) addFields(p *plan) (usual bool) {
	p.index, p.byName = b.structs, map[string]*field{}
	b.structs++
	all, usual := fields.Of(p.typ)
	for _, f := range all {
		usual = usual && f.HasUsualOptions()
		for _, rival := range all {
			if !f.Embeds && !rival.Embeds && len(rival.Index) != len(f.Index) && rival.Name != f.Name && strings.EqualFold(rival.Name, f.Name) {
				usual = false // a key in a third case goes to the shallower or to the earlier
			}
		}
		if f.Visible {
			p.fields = append(p.fields, field{f.Name, len(p.fields), b.fieldPlan(f), f.Place})
		}
	}
	for i, f := range p.fields {
		p.byName[f.name] = &p.fields[i]
	}
	return usual
}

func (b builder) fieldPlan(f fields.Field) *plan {
	if f.Unexported {
		return &plan{kind: refusedKind}
	}
	p := b.planOf(f.Type)
	if f.Has("string") {
		p = &plan{kind: otherKind, typ: f.Type, elem: p}
		b.delegate(p, ",string")
	}
	return p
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
