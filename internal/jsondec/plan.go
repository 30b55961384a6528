package jsondec

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/jsonfields"
	"github.com/transduce/transduce/internal/memo"
)

type kind uint8

const (
	otherKind kind = iota // for encoding/json, as is mapKind
	mapKind
	stringKind
	boolKind
	intKind
	uintKind
	floatKind
	timeKind
	structKind
	pointerKind
	sliceKind
	arrayKind
	refusedKind // any value is a fault
)

// A plan says how to decode values of one type.
type plan struct {
	kind kind
	typ  reflect.Type
	size uintptr
	// elem is the plan of a pointer's target or of an element. For otherKind it is nil, or says where the value has structs.
	elem *plan

	fields []field
	byName map[string]*field
	index  int // of a struct type, among those of its root

	standard *standard
	wrapped  bool // standard is for a struct whose one field, V, is the value
}

// isDelegated reports whether encoding/json decodes the value, or what it points to.
func (p *plan) isDelegated() bool {
	for p.kind == pointerKind && p.elem != nil { // which is nil while the target is being planned
		p = p.elem
	}
	return p.kind == otherKind || p.kind == mapKind
}

// A root is what is worked out once for the type of a whole text.
type root struct {
	plan      *plan
	whole     *standard
	structs   int  // how many struct types the plan has
	delegates bool // the plan leaves some type to encoding/json
	planned   bool // it does not leave the whole value
}

var roots memo.Map[reflect.Type, *root]

func rootOf(t reflect.Type) *root {
	r, _ := roots.Get(t, func() (*root, error) {
		b := builder{&root{whole: standardFor(t)}, map[reflect.Type]*plan{}}
		b.plan = b.planOf(t)
		b.planned = !b.plan.isDelegated()
		return b.root, nil
	})
	return r
}

type builder struct {
	*root
	plans map[reflect.Type]*plan // some not yet finished, if a type holds itself
}

func (b builder) planOf(t reflect.Type) *plan {
	if p := b.plans[t]; p != nil {
		return p
	}
	p := &plan{kind: kindOf(t), typ: t, size: t.Size()}
	b.plans[t] = p
	switch p.kind {
	case otherKind:
		b.delegate(p, "")
	case mapKind:
		b.delegate(p, "")
		p.elem = b.planOf(t.Elem())
	case timeKind:
		p.standard = standardFor(t)
	case pointerKind:
		p.elem = b.planOf(t.Elem())
	case sliceKind, arrayKind:
		if p.elem = b.planOf(t.Elem()); p.elem.isDelegated() { // one call costs less than one for each element
			b.delegateWhole(p)
		}
	case structKind:
		if usual := b.addFields(p); !usual {
			b.delegateWhole(p)
		}
	}
	// A pointer type with a name is left to encoding/json, but may lead to structs.
	if p.kind == otherKind && t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer {
		p.elem = b.planOf(t.Elem())
	}
	return p
}

// delegate leaves the values of p to encoding/json, with the options of a tag.
func (b builder) delegate(p *plan, options string) {
	b.delegates = true
	t := p.typ
	// Only a field has options, and encoding/json looks for the methods of some types otherwise in a field than at the top.
	if p.wrapped = options != "" || t.Kind() == reflect.Pointer || t.Kind() == reflect.Struct && t.Name() == ""; p.wrapped {
		t = jsonfields.StructWith(t, options)
	}
	p.standard = standardFor(t)
}

// delegateWhole leaves a struct or a list to encoding/json after all, and keeps its plan for finding shadowed members.
func (b builder) delegateWhole(p *plan) {
	inside := *p
	p.kind, p.elem = otherKind, &inside
	b.delegate(p, "")
}

func kindOf(t reflect.Type) kind {
	if t == reflect.TypeFor[time.Time]() {
		return timeKind
	}
	// The type of this method's argument is not in every version of Go.
	_, decodesTokens := reflect.PointerTo(t).MethodByName("UnmarshalJSONFrom")
	if decodesTokens || decodesItself(t) || t == reflect.TypeFor[json.Number]() {
		return otherKind
	}
	switch k := t.Kind(); {
	case k == reflect.String:
		return stringKind
	case k == reflect.Bool:
		return boolKind
	case reflect.Int <= k && k <= reflect.Int64:
		return intKind
	case reflect.Uint <= k && k <= reflect.Uintptr:
		return uintKind
	case k == reflect.Float32 || k == reflect.Float64:
		return floatKind
	case k == reflect.Struct:
		return structKind
	case k == reflect.Pointer && t.Name() == "":
		return pointerKind
	case k == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return sliceKind
	case k == reflect.Array:
		return arrayKind
	case k == reflect.Map:
		return mapKind
	}
	return otherKind
}
