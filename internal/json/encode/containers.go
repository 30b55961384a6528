package encode

import (
	"encoding/json"
	"reflect"
	"sort"
	"strconv"

	"github.com/transduce/transduce/internal/value/mem"
)

// isNil reports whether the pointer, slice, map or interface at p is nil.
func isNil(p mem.Pointer) bool { return mem.As[mem.Pointer](p).IsNil() }

func isNilPointer(v reflect.Value) bool { return v.Kind() == reflect.Pointer && v.IsNil() }

//go:noinline
func unlessNil(a appender) appender {
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		if isNil(p) {
			return append(buf, "null"...), nil
		}
		return a(e, buf, p)
	}
}

// cycleDepth is the depth from which an encoder looks for a value that holds itself.
const cycleDepth = 1000

// A reference is what a pointer, slice or map refers to.
type reference struct {
	typ    reflect.Type
	target mem.Pointer
	length int
}

// referring returns the appender for a pointer, slice or map of type t, given that for one that is not nil.
//
//go:noinline
func referring(t reflect.Type, a appender) appender {
	return func(e *Encoder, buf []byte, p mem.Pointer) (_ []byte, err error) {
		if isNil(p) {
			return append(buf, "null"...), nil
		}
		if e.depth++; e.depth <= cycleDepth {
			buf, err = a(e, buf, p)
		} else {
			buf, err = e.appendDeep(buf, t, a, p)
		}
		e.depth--
		return buf, err
	}
}

func (e *Encoder) appendDeep(buf []byte, t reflect.Type, a appender, p mem.Pointer) ([]byte, error) {
	r := reference{typ: t, target: *mem.As[mem.Pointer](p)}
	if t.Kind() == reflect.Slice {
		r.length = mem.As[mem.Slice](p).Len
	}
	if e.path[r] {
		return nil, &json.UnsupportedValueError{Value: p.Value(t), Str: "encountered a cycle via " + t.String()}
	} else if e.path == nil {
		e.path = map[reference]bool{}
	}
	e.path[r] = true
	defer delete(e.path, r)
	return a(e, buf, p)
}

func behindPointer(t reflect.Type, target appender) appender {
	return referring(t, func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return target(e, buf, *mem.As[mem.Pointer](p))
	})
}

func arrayAppender(t reflect.Type, element appender) appender {
	n, size := t.Len(), t.Elem().Size()
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		return e.appendArray(buf, element, p, n, size)
	}
}

func sliceAppender(t reflect.Type, element appender) appender {
	size := t.Elem().Size()
	return referring(t, func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		s := mem.As[mem.Slice](p)
		return e.appendArray(buf, element, s.First, s.Len, size)
	})
}

func (e *Encoder) appendArray(buf []byte, element appender, first mem.Pointer, n int, size uintptr) (_ []byte, err error) {
	buf = append(buf, '[')
	for i := range uintptr(n) {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf, err = element(e, buf, first.Add(i*size)); err != nil {
			return nil, err
		}
	}
	return append(buf, ']'), nil
}

// interfaceAppender follows the plan of the value that an interface holds.
func interfaceAppender(t reflect.Type) appender {
	return unlessNil(func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		if t == anyType {
			return e.appendAny(buf, *mem.As[any](p))
		}
		return e.appendAny(buf, p.Value(t).Interface())
	})
}

// appendAny copies v, which is not nil, to give it an address. The usual scalars need no allocation for that.
func (e *Encoder) appendAny(buf []byte, v any) ([]byte, error) {
	switch v := v.(type) {
	case string:
		return appendText(e, buf, mem.To(&v))
	case float64:
		return appendFloat64(e, buf, mem.To(&v))
	case bool:
		return appendBool(e, buf, mem.To(&v))
	}
	t := reflect.TypeOf(v)
	plan := e.held[t]
	if plan == nil {
		if plan = planOf(subject{t, false}); e.held == nil {
			e.held = map[reflect.Type]*Plan{}
		}
		e.held[t] = plan
	}
	copied := reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(v))
	return plan.append(e, buf, mem.Of(copied))
}

// An entry is a key of a map, and the address of a copy of its value.
type entry struct {
	key   string
	value mem.Pointer
}

type byKey []entry

func (b byKey) Len() int           { return len(b) }
func (b byKey) Less(i, j int) bool { return b[i].key < b[j].key }
func (b byKey) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }

// mapAppender writes the entries of a map in the order of their keys' text.
//
//go:noinline
func (b builder) mapAppender(s subject) appender {
	t, size := s.typ, s.typ.Elem().Size()
	keyText, value, list := keyTextOf(t.Key()), b.appenderOf(subject{t.Elem(), false}), reflect.SliceOf(t.Elem())
	byPlan := referring(t, func(e *Encoder, buf []byte, p mem.Pointer) (_ []byte, err error) {
		m := p.Value(t)
		entries, key, values := make([]entry, m.Len()), reflect.New(t.Key()).Elem(), reflect.MakeSlice(list, m.Len(), m.Len())
		for i, each := 0, m.MapRange(); each.Next(); i++ {
			key.SetIterKey(each)
			values.Index(i).SetIterValue(each)
			if entries[i].value = mem.Of(values).Add(uintptr(i) * size); keyText == nil {
				continue
			} else if entries[i].key, err = keyText(e, key); err != nil {
				return nil, err
			}
		}
		sort.Sort(byKey(entries))
		return e.appendEntries(buf, entries, value)
	})
	if keyText == nil {
		return checkedBy(byPlan, s)
	}
	return byPlan
}

func (e *Encoder) appendEntries(buf []byte, entries []entry, value appender) (_ []byte, err error) {
	buf = append(buf, '{')
	for i := range entries {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf, err = appendText(e, buf, mem.To(&entries[i].key)); err != nil {
			return nil, err
		}
		if buf, err = value(e, append(buf, ':'), entries[i].value); err != nil {
			return nil, underKey(entries[i].key, err)
		}
	}
	return append(buf, '}'), nil
}

// keyTextOf returns the way from a key of type t to its text, or nil if only some versions of Go have one.
func keyTextOf(t reflect.Type) func(*Encoder, reflect.Value) (string, error) {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return func(_ *Encoder, key reflect.Value) (string, error) { return key.String(), nil }
	case hasTextMethod(t):
		return (*Encoder).textOf
	case zero.CanInt():
		return func(_ *Encoder, key reflect.Value) (string, error) { return strconv.FormatInt(key.Int(), 10), nil }
	case zero.CanUint():
		return func(_ *Encoder, key reflect.Value) (string, error) { return strconv.FormatUint(key.Uint(), 10), nil }
	}
	return nil
}
