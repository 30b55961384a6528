package decode

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/json/fields"
	"github.com/transduce/transduce/internal/value/memo"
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
	nullKind // a Null type of database/sql, which is planned as a struct too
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
	// elem is the plan of a pointer's target or of an element. For otherKind it is nil, or says what the value holds.
	elem *plan
	// timeKeys is set for a map whose keys are times.
	timeKeys bool
	limits   [2]uint64 // of an integer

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

// target returns the plan that says what the JSON of a value looks like, behind any pointers and whoever decodes it.
func (p *plan) target() *plan {
	for p.elem != nil && (p.kind == pointerKind || p.kind == otherKind) {
		p = p.elem
	}
	return p
}

// A root is what is worked out once for the type of a whole text.
type root struct {
	plan      *plan
	whole     *standard
	structs   int  // how many struct types the plan has
	rewrites  bool // it has integers or times, which may be in a form that encoding/json refuses
	delegates bool // the plan leaves some type to encoding/json
	planned   bool // it does not leave the whole value
}

var roots memo.Map[reflect.Type, *root]

func rootOf(t reflect.Type) *root {
	r, _ := roots.Get(t, func() (*root, error) {
		b := builder{&root{}, map[reflect.Type]*plan{}, newPlanner(floatsIn), newPlanner(zonesIn)}
		b.plan, b.whole = b.planOf(t), b.standardFor(t)
		b.planned = !b.plan.isDelegated()
		return b.root, nil
	})
	return r
}

type builder struct {
	*root
	plans map[reflect.Type]*plan // some not yet finished, if a type holds itself
	// All the standards of a root share these, so that each type has one visitor.
	floats, zones *planner
}

func (b builder) planOf(t reflect.Type) *plan {
	if p := b.plans[t]; p != nil {
		return p
	}
	p := &plan{kind: kindOf(t), typ: t, size: t.Size()}
	b.plans[t] = p
	switch p.kind {
	case otherKind:
		if b.delegate(p, ""); decodesAsTime(t) {
			p.elem = b.planOf(timeType)
		}
	case mapKind:
		b.delegate(p, "")
		p.elem, p.timeKeys = b.planOf(t.Elem()), decodesAsTime(t.Key())
		b.rewrites = b.rewrites || p.timeKeys
	case intKind, uintKind:
		p.limits, b.rewrites = limitsOf(t), true
	case timeKind:
		p.standard, b.rewrites = b.standardFor(t), true
	case pointerKind:
		p.elem = b.planOf(t.Elem())
	case sliceKind, arrayKind:
		// Bytes may be in base64. For other elements, one call costs less than one for each.
		if p.elem = b.planOf(t.Elem()); p.kind == sliceKind && t.Elem().Kind() == reflect.Uint8 || p.elem.isDelegated() {
			b.delegateWhole(p)
		}
	case structKind, nullKind:
		if usual := b.addFields(p); !usual {
			b.delegateWhole(p)
		}
	}
	// A pointer type with a name is left to encoding/json, but the first pass follows it.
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
		t = fields.StructWith(t, options)
	}
	p.standard = b.standardFor(t)
}

// delegateWhole leaves a struct or a list to encoding/json after all, and keeps its plan for the first pass.
func (b builder) delegateWhole(p *plan) {
	inside := *p
	p.kind, p.elem = otherKind, &inside
	b.delegate(p, "")
}

var timeType = reflect.TypeFor[time.Time]()

func kindOf(t reflect.Type) kind {
	if t == timeType {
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
	case fields.IsNull(t):
		return nullKind
	case k == reflect.Struct:
		return structKind
	case k == reflect.Pointer && t.Name() == "":
		return pointerKind
	case k == reflect.Slice:
		return sliceKind
	case k == reflect.Array:
		return arrayKind
	case k == reflect.Map:
		return mapKind
	}
	return otherKind
}
