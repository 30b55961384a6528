package decode

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/transduce/transduce/internal/json/scan"
	"github.com/transduce/transduce/internal/value/mem"
)

// A Null type of database/sql is read from its value, from null, or from the object that encoding/json
// writes for it, such as {"Int64":5,"Valid":true}. The first pass turns each value into such an object.

// nullable decodes any value but null. It leaves an object to the first pass, which can tell what that is.
func (d *decoder) nullable(t scan.Text, i int, p *plan, at mem.Pointer, depth int) int {
	if t[i] != '{' {
		value, valid := &p.fields[0], &p.fields[1]
		*mem.As[bool](at.Add(valid.Offset)) = true
		return d.value(t, i, value.plan, at, depth)
	} else if d.checked {
		return d.object(t, i, p, at, depth)
	}
	d.checkFirst = true
	return t.Fault()
}

// checkNullable is check for any value but null.
func (d *decoder) checkNullable(t scan.Text, i int, p *plan, depth int) int {
	value := &p.fields[0]
	if t.Open(i, depth) == t.Fault() || t[i] == 0 { // the object will add to the depth
		return t.Fault()
	} else if d.isNullObject(t, i, p, depth) {
		if takesNullObject(value.plan) {
			d.refusal = fmt.Errorf("an object with the keys V and Valid could be a whole %v, as encoding/json writes one, or its value; "+
				"read the first into a struct of your own with those two fields, and the second into a pointer", p.typ)
		}
		return d.checkStruct(t, i, p, depth)
	}
	d.rewritten = append(append(append(d.cut(i, i), `{"Valid":true,"`...), value.name...), `":`...)
	end := d.check(t, i, value.plan, depth+1)
	d.rewritten = append(d.cut(end, end), '}')
	return end
}

// isNullObject reports whether the value at i is an object with the two fields of p, and no other members.
func (d *decoder) isNullObject(t scan.Text, i int, p *plan, depth int) bool {
	var last *field
	for _, before := range []byte("{,") {
		i = t.Space(t.Expect(i, before))
		end, escaped := t.StringRest(t.Expect(i, '"'))
		if end == t.Fault() {
			return false
		}
		f, _ := p.fieldFor(mem.String(d.unquote(t[i:end], escaped)))
		if f == nil || f == last {
			return false
		}
		last, i = f, t.Space(t.Value(t.Space(t.Expect(t.Space(end), ':')), depth+1))
	}
	return t[i] == '}'
}

// takesNullObject reports whether a value of p may itself have the key Valid.
func takesNullObject(p *plan) bool {
	p = p.target()
	valid, _ := p.fieldFor("Valid")
	return valid != nil || p.kind == mapKind || p.typ == anyType || p.typ == reflect.TypeFor[json.RawMessage]()
}
