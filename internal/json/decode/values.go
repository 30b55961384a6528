package decode

import (
	"reflect"

	"github.com/transduce/transduce/internal/json/scan"
	"github.com/transduce/transduce/internal/value/mem"
)

// value decodes the value at i, which lies in depth arrays and objects, and returns the position after it.
// As in encoding/json, the value of a repeated key is decoded over the earlier one.
func (d *decoder) value(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	c := t[i]
	switch p.kind {
	case stringKind:
		if c == '"' {
			end := t.Plain(i + 1)
			if t[end] == '"' {
				*mem.As[string](at) = d.strings.Copy(t[i+1 : end])
				return end + 1
			}
			end, escaped := t.StringRest(end)
			if end != t.Fault() {
				*mem.As[string](at) = d.strings.Copy(d.unquote(t[i:end], escaped))
			}
			return end
		}
	case boolKind:
		switch c {
		case 't':
			*mem.As[bool](at) = true
			return t.Literal(i, "true")
		case 'f':
			*mem.As[bool](at) = false
			return t.Literal(i, "false")
		}
	case intKind, uintKind:
		if c != 'n' {
			return integer(t, i, p, at)
		}
	case floatKind:
		if c != 'n' {
			return float(t, i, p, at)
		}
	case timeKind:
		if c == '"' {
			return d.time(t, i, p, at)
		}
	case structKind:
		if c == '{' {
			return d.object(t, i, p, at, depth)
		}
	case nullKind:
		if c != 'n' {
			return d.nullable(t, i, p, at, depth)
		}
	case pointerKind:
		if c != 'n' {
			return d.value(t, i, p.elem, follow(at, p.elem.typ), depth)
		}
		*mem.As[mem.Pointer](at) = mem.Pointer{}
	case sliceKind:
		if c == '[' {
			return d.slice(t, i, p, at, depth)
		}
		*mem.As[mem.Slice](at) = mem.Slice{}
	case arrayKind:
		if c == '[' {
			return d.array(t, i, p, at, depth)
		}
	case refusedKind:
		return t.Fault()
	default:
		return d.delegate(t, i, p, at, depth)
	}
	return t.Literal(i, "null")
}

// follow returns the target of the pointer at a place, which it first makes if there is none.
func follow(at mem.Pointer, target reflect.Type) mem.Pointer {
	pointer := mem.As[mem.Pointer](at)
	if pointer.IsNil() {
		*pointer = mem.New(target)
	}
	return *pointer
}

// delegate has encoding/json decode the value at i.
func (d *decoder) delegate(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	end := t.Value(i, depth)
	if end == t.Fault() {
		return end
	}
	text := t[i:end:end]
	if p.typ == anyType && d.setScalar(mem.As[any](at), text) {
		return end
	} else if p.wrapped {
		d.scratch = append(append(append(d.scratch[:0], `{"V":`...), text...), '}')
		text = d.scratch
	}
	if p.standard.decode(text, at) != nil {
		return t.Fault()
	}
	return end
}

// object decodes a struct. Unless the text has been checked, it gives up at a member that may be shadowed.
func (d *decoder) object(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	if i = t.Open(i, depth); t[i] == '}' {
		return i + 1
	}
	var exact, inexact uint64
	for last := &d.keysOf(p).start; ; i = t.Space(i + 1) {
		k := last.next
		if k.beginsAt(t, i) && k.endsAt(t, i) {
			i += len(k.text)
		} else {
			k, i = d.readKey(t, i, p)
			last.next = k
		}
		last, i = k, t.Space(i)
		if f := k.field; f == nil {
			i = t.Value(i, depth+1)
		} else {
			exact, inexact = exact|k.exact, inexact|k.inexact
			holder := at
			for _, pointer := range f.Through {
				holder = follow(holder.Add(pointer.Offset), pointer.Target)
			}
			i = d.value(t, i, f.plan, holder.Add(f.Offset), depth+1)
		}
		if i = t.Space(i); t[i] != ',' {
			break
		}
	}
	if exact&inexact != 0 && !d.checkFirst {
		return t.Fault()
	}
	return t.Expect(i, '}')
}

func (d *decoder) slice(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	if i = t.Open(i, depth); t[i] == ']' {
		*mem.As[[]struct{}](at) = []struct{}{}
		return i + 1
	}
	s := mem.As[mem.Slice](at)
	for n := 0; ; n, i = n+1, t.Space(i+1) {
		if s.Len = n; n == s.Cap {
			grow(p, at)
		}
		s.Len++
		if i = t.Space(d.value(t, i, p.elem, s.First.Add(uintptr(n)*p.elem.size), depth+1)); t[i] != ',' {
			return t.Expect(i, ']')
		}
	}
}

// grow makes room in a full slice. Small elements get room for a few at once.
func grow(p *plan, at mem.Pointer) {
	const few = 4
	switch {
	case p.elem.kind == stringKind && mem.As[mem.Slice](at).Cap == 0: // the usual case, with no reflection
		*mem.As[[]string](at) = make([]string, 0, few)
	case p.elem.size <= 16:
		at.Value(p.typ).Grow(few)
	default:
		at.Value(p.typ).Grow(1)
	}
}

// array passes over the elements for which there is no room, and zeroes those that are missing.
func (d *decoder) array(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	n, room := 0, p.typ.Len()
	i = t.Open(i, depth)
	for more := t[i] != ']'; more; n++ {
		if n < room {
			i = d.value(t, i, p.elem, at.Add(uintptr(n)*p.elem.size), depth+1)
		} else {
			i = t.Value(i, depth+1)
		}
		i = t.Space(i)
		if more = t[i] == ','; more {
			i = t.Space(i + 1)
		}
	}
	for ; n < room; n++ {
		at.Value(p.typ).Index(n).SetZero()
	}
	return t.Expect(i, ']')
}
