package decode

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
)

// A visitor mends a value that encoding/json has decoded. The value must be addressable.
type visitor func(v reflect.Value) error

// A planner makes the visitors that mend each value for whose type leaf has a visitor.
// They do not look inside a type that decodes itself.
type planner struct {
	leaf    func(reflect.Type) visitor
	planned map[reflect.Type]*visitor
	holds   map[reflect.Type]bool // what holdsLeaf has found out
}

func newPlanner(leaf func(reflect.Type) visitor) *planner {
	return &planner{leaf, map[reflect.Type]*visitor{}, map[reflect.Type]bool{}}
}

// holdsLeaf reports whether a t can have a value to mend inside.
func (p *planner) holdsLeaf(t reflect.Type) bool {
	seen := map[reflect.Type]bool{}
	if p.search(t, seen) {
		return true
	}
	for inside := range seen { // only a whole search that fails settles those that lead back to t
		p.holds[inside] = false
	}
	return false
}

func (p *planner) search(t reflect.Type, seen map[reflect.Type]bool) bool {
	if holds, known := p.holds[t]; known || seen[t] {
		return holds
	}
	if seen[t] = true; p.searchInside(t, seen) {
		p.holds[t] = true
	}
	return p.holds[t]
}

func (p *planner) searchInside(t reflect.Type, seen map[reflect.Type]bool) bool {
	if found := p.leaf(t) != nil; found || decodesItself(t) {
		return found
	}
	switch t.Kind() {
	case reflect.Map:
		return p.leaf(t.Key()) != nil || p.search(t.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return p.search(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if isDecoded(field) && p.search(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

func decodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isDecoded(field reflect.StructField) bool {
	return field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
}

// plan returns the visitor for t, or nil if a t has nothing to mend.
func (p *planner) plan(t reflect.Type) visitor {
	if !p.holdsLeaf(t) {
		return nil
	}
	if known := p.planned[t]; known != nil { // perhaps not yet finished, if t holds itself
		return func(v reflect.Value) error { return (*known)(v) }
	}
	visit := p.leaf(t)
	if visit != nil {
		return visit
	}
	switch p.planned[t] = &visit; t.Kind() {
	case reflect.Pointer:
		visit = pointerVisitor(p.plan(t.Elem()))
	case reflect.Slice, reflect.Array:
		visit = listVisitor(p.plan(t.Elem()))
	case reflect.Map:
		visit = mapVisitor(p.leaf(t.Key()), p.plan(t.Elem()))
	default:
		visit = p.structVisitor(t)
	}
	return visit
}

func pointerVisitor(target visitor) visitor {
	return func(v reflect.Value) error {
		if v.IsNil() {
			return nil
		}
		return target(v.Elem())
	}
}

func listVisitor(element visitor) visitor {
	return func(v reflect.Value) (err error) {
		for i := 0; i < v.Len() && err == nil; i++ {
			err = element(v.Index(i))
		}
		return err
	}
}

// mapVisitor takes a visitor for the keys and one for the values, of which either may be nil.
//
//go:noinline
func mapVisitor(keys, values visitor) visitor {
	return func(v reflect.Value) error {
		if v.Len() == 0 {
			return nil
		}
		mended := v
		if keys != nil {
			mended = reflect.MakeMapWithSize(v.Type(), v.Len())
		}
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for entry := v.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			value.SetIterValue(entry)
			if keys != nil {
				if err := keys(key); err != nil {
					return err
				} else if mended.MapIndex(key).IsValid() {
					return keyTwice(key)
				}
			}
			if values != nil {
				if err := values(value); err != nil {
					return err
				}
			}
			mended.SetMapIndex(key, value)
		}
		v.Set(mended)
		return nil
	}
}

func keyTwice(key any) error {
	return fmt.Errorf("an object has the key %v twice; to keep both, give the map keys of type string", key)
}

func (p *planner) structVisitor(t reflect.Type) visitor {
	var indexes []int
	var visitors []visitor
	for field := range t.Fields() {
		if !isDecoded(field) {
			continue
		}
		if visit := p.plan(field.Type); visit != nil {
			indexes, visitors = append(indexes, field.Index[0]), append(visitors, visit)
		}
	}
	return func(v reflect.Value) (err error) {
		for i := 0; i < len(indexes) && err == nil; i++ {
			err = visitors[i](v.Field(indexes[i]))
		}
		return err
	}
}
