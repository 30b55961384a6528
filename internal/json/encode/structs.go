package encode

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/transduce/transduce/internal/json/fields"
	"github.com/transduce/transduce/internal/value/mem"
)

// A member is the plan for one field of a struct.
type member struct {
	name    string
	key     string   // with a comma before it and a colon after it
	head    [16]byte // the start of that, since a copy of a fixed size needs no call
	place   fields.Place
	omitted func(mem.Pointer) bool // nil if the field never is
	append  appender
}

func (b builder) structAppender(s subject) appender {
	fields, _ := fields.Of(s.typ)
	sort.Slice(fields, func(i, j int) bool { return slices.Compare(fields[i].Index, fields[j].Index) < 0 })
	var members []member
	covered := true
	for _, f := range fields {
		if covered = covered && isCovered(f); f.Visible {
			members = append(members, b.memberOf(f, s.addressable || len(f.Through) > 0))
		}
	}
	byPlan := func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) { return e.appendStruct(buf, members, p) }
	if !covered {
		return checkedBy(byPlan, s)
	}
	return byPlan
}

// isCovered reports whether the plan knows what this version of encoding/json makes of the tag of f.
func isCovered(f fields.Field) bool {
	return !isVersion2() || f.HasUsualOptions() && !strings.ContainsAny(f.Tag, `'"\`+"`")
}

func (b builder) memberOf(f fields.Field, addressable bool) member {
	m := member{name: f.Name, key: string(AppendString([]byte(","), f.Name)) + ":", place: f.Place}
	copy(m.head[:], m.key)
	if s := (subject{f.Type, addressable}); f.Has("string") {
		m.append = b.quotedAppenderOf(s)
	} else {
		m.append = b.appenderOf(s)
	}
	if f.Has("omitempty") {
		m.omitted = emptyTest(f.Type)
	}
	if f.Has("omitzero") {
		isEmpty, isZero := m.omitted, zeroTest(f.Type)
		if m.omitted = isZero; isEmpty != nil {
			m.omitted = func(p mem.Pointer) bool { return isEmpty(p) || isZero(p) }
		}
	}
	return m
}

// quotedAppenderOf is appenderOf for a field with the tag option string, which affects only a scalar or a pointer to one.
func (b builder) quotedAppenderOf(s subject) appender {
	target := s
	if s.typ.Kind() == reflect.Pointer && (s.typ.Name() == "" || isVersion2()) {
		target = subject{s.typ.Elem(), true}
	}
	switch {
	case scalars[target.typ.Kind()].append == nil || target.encodesItself() && target.typ != numberType: // which has methods in version 2
		return b.appenderOf(s)
	case target.typ != s.typ:
		return behindPointer(s.typ, quoted(b.appenderOf(target)))
	}
	return quoted(b.appenderOf(s))
}

// emptyTest returns the test of the tag option omitempty, or nil if no t is empty.
func emptyTest(t reflect.Type) func(mem.Pointer) bool {
	switch t.Kind() {
	case reflect.Slice:
		return func(p mem.Pointer) bool { return mem.As[mem.Slice](p).Len == 0 }
	case reflect.Map, reflect.Array:
		return func(p mem.Pointer) bool { return p.Value(t).Len() == 0 }
	case reflect.Pointer, reflect.Interface:
		return isNil
	}
	return scalars[t.Kind()].isZero
}

type zeroer interface{ IsZero() bool }

// zeroTest returns the test of the tag option omitzero.
func zeroTest(t reflect.Type) func(mem.Pointer) bool {
	switch kind := t.Kind(); {
	case t == timeType:
		return func(p mem.Pointer) bool { return mem.As[time.Time](p).IsZero() }
	case reflect.PointerTo(t).Implements(reflect.TypeFor[zeroer]()):
		return func(p mem.Pointer) bool { return p.Value(t).Addr().Interface().(zeroer).IsZero() }
	case t.Implements(reflect.TypeFor[zeroer]()): // a pointer or an interface
		return func(p mem.Pointer) bool {
			v := p.Value(t).Interface()
			return v == nil || isNilPointer(reflect.ValueOf(v)) || v.(zeroer).IsZero()
		}
	case kind == reflect.Pointer || kind == reflect.Slice:
		return isNil
	case scalars[kind].isZero != nil:
		return scalars[kind].isZero
	}
	return func(p mem.Pointer) bool { return p.Value(t).IsZero() }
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
			return nil, underKey(m.name, err)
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

// A keyError is a failure with the innermost key that leads to the value.
type keyError struct {
	key string
	err error
}

func (k *keyError) Error() string { return fmt.Sprintf("key %.200q: %v", k.key, k.err) }
func (k *keyError) Unwrap() error { return k.err }

func underKey(key string, err error) error {
	if _, has := errors.AsType[*keyError](err); has {
		return err
	}
	return &keyError{key, err}
}

// nullAppender is appenderOf for a Null type of database/sql.
func (b builder) nullAppender(s subject) appender {
	value, valid := b.appenderOf(subject{s.typ.Field(0).Type, s.addressable}), s.typ.Field(1).Offset
	return func(e *Encoder, buf []byte, p mem.Pointer) ([]byte, error) {
		if e.checking != nil {
			return nil, e.cannotWrite("a " + s.typ.String())
		} else if !*mem.As[bool](p.Add(valid)) {
			return append(buf, "null"...), nil
		}
		return value(e, buf, p)
	}
}
