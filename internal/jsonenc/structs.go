package jsonenc

import (
	"reflect"
	"slices"
	"time"

	"github.com/transduce/transduce/internal/jsonfields"
	"github.com/transduce/transduce/internal/mem"
)

// A member is the plan for one field of a struct.
type member struct {
	key     string   // with a comma before it and a colon after it
	head    [16]byte // the start of that, since a copy of a fixed size needs no call
	place   jsonfields.Place
	omitted func(mem.Pointer) bool // nil if the field never is
	append  appender
	// alone is a nil pointer to a struct that has only this field. As one of those, the
	// field gets from encoding/json the very treatment that it would get in its own struct.
	alone any
}

// structAppender is appenderOf for a struct.
func structAppender(t reflect.Type, within []reflect.Type) appender {
	fields, ok := fieldsOf(t)
	if !ok {
		return nil
	}
	members := make([]member, len(fields))
	for i, f := range fields {
		members[i] = memberOf(f, within)
	}
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) { return e.appendStruct(buf, members, p) }
}

func memberOf(f jsonfields.Field, within []reflect.Type) member {
	m := member{key: `,"` + f.Name + `":`, place: f.Place, alone: nilPointerTo(jsonfields.StructWith(f.Type, f.Name+","+f.Options))}
	copy(m.head[:], m.key)
	omitted, ok := omissionOf(f.Type, f.Has("omitempty"), f.Has("omitzero"))
	if ok && f.Has("string") {
		m.append = quotedAppenderOf(f.Type)
	} else if ok {
		m.append = appenderOf(f.Type, within)
	}
	m.omitted, m.append = omitted, orNotCovered(m.append)
	return m
}

// omissionOf returns the test for leaving out a field of type t, if there is one. It
// reports false if only encoding/json can tell.
func omissionOf(t reflect.Type, ifEmpty, ifZero bool) (omitted func(mem.Pointer) bool, ok bool) {
	isZeroTime := func(p mem.Pointer) bool { return mem.As[time.Time](p).IsZero() }
	hasMethod := slices.ContainsFunc([]reflect.Type{t, reflect.PointerTo(t)}, func(t reflect.Type) bool {
		return t.Implements(reflect.TypeFor[interface{ IsZero() bool }]())
	})
	switch kind := t.Kind(); {
	case !ifEmpty && !ifZero:
		return nil, true
	case ifZero && t == timeType:
		return isZeroTime, true
	case ifZero && t == reflect.PointerTo(timeType):
		return func(p mem.Pointer) bool { return isNil(p) || isZeroTime(*mem.As[mem.Pointer](p)) }, true
	case ifZero && hasMethod:
		return nil, false
	case ifEmpty && kind == reflect.Slice:
		return func(p mem.Pointer) bool { return mem.As[mem.Slice](p).Len == 0 }, true
	case kind == reflect.Pointer || kind == reflect.Slice:
		return isNil, true
	case kind != reflect.Struct && kind != reflect.Array:
		return scalars[kind].isZero, true
	case ifZero || kind == reflect.Array && t.Len() == 0:
		return func(p mem.Pointer) bool { return p.Value(t).IsZero() }, true
	}
	return nil, true
}

// appendStruct puts a comma before every member, and then turns the first into a brace.
func (e *Encoder) appendStruct(buf []byte, members []member, p mem.Pointer) ([]byte, error) {
	start := len(buf)
	for i := range members {
		m := &members[i]
		at, ok := m.address(p)
		if !ok || m.omitted != nil && m.omitted(at) {
			continue
		}
		more, err := m.append(e, m.appendKey(buf), at)
		if err != nil {
			if err == errNotCovered {
				more, err = e.appendAlone(buf, m, at)
			}
			if err != nil {
				return nil, err
			}
		}
		buf = more
	}
	if len(buf) == start {
		return append(buf, "{}"...), nil
	}
	buf[start] = '{'
	return append(buf, '}'), nil
}

// address returns the place of m in the struct at p, and false if that is behind a nil pointer.
func (m *member) address(p mem.Pointer) (_ mem.Pointer, ok bool) {
	for _, pointer := range m.place.Through {
		if p = *mem.As[mem.Pointer](p.Add(pointer.Offset)); p.IsNil() {
			return p, false
		}
	}
	return p.Add(m.place.Offset), true
}

func (m *member) appendKey(buf []byte) []byte {
	if spare := buf[len(buf):cap(buf)]; len(spare) >= len(m.head) && len(m.key) <= len(m.head) {
		*(*[len(m.head)]byte)(spare) = m.head
		return buf[:len(buf)+len(m.key)]
	}
	return append(buf, m.key...)
}

// appendAlone has encoding/json append a member, with its comma and key, or leave it out.
func (e *Encoder) appendAlone(buf []byte, m *member, at mem.Pointer) ([]byte, error) {
	line, err := e.appendStandard(buf, mem.Holding(m.alone, at))
	if err != nil || len(line) == len(buf)+len("{}\n") {
		return buf, err
	}
	line[len(buf)] = ','
	return line[:len(line)-len("}\n")], nil
}
