package decode

import (
	"sort"

	"github.com/transduce/transduce/internal/json/scan"
)

// A member of an object is shadowed if its key names a field in another case, and the object
// also has that field's exact key. Turning such members into spaces hides them from the plan
// and from encoding/json alike, and moves nothing else.

// A span is a member and one comma beside it.
type span struct{ from, to int }

// spans sort by where they begin.
type spans []span

func (s *spans) Len() int           { return len(*s) }
func (s *spans) Less(i, j int) bool { return (*s)[i].from < (*s)[j].from }
func (s *spans) Swap(i, j int)      { (*s)[i], (*s)[j] = (*s)[j], (*s)[i] }

// blankShadowed blanks the members that the first pass has noted.
func (d *decoder) blankShadowed() {
	// Spans may lie inside others, and in this order each byte is blanked once.
	sort.Sort(&d.shadowed)
	done := 0
	for _, s := range d.shadowed {
		for done = max(done, s.from); done < s.to; done++ {
			d.text[done] = ' '
		}
	}
}

// A member is one whose key names a field.
type member struct {
	span  // from the comma or brace before it, to the one after it
	field int
	exact bool
}

func (d *decoder) checkStruct(t scan.Text, i int, p *plan, depth int) int {
	brace, before, outer := i, i, len(d.members)
	if i = t.Open(i, depth); t[i] == '}' {
		return i + 1
	}
	var exact, inexact uint64
	for last := &d.keysOf(p).start; ; before, i = i, t.Space(i+1) {
		k := last.next
		if k.beginsAt(t, i) && k.endsAt(t, i) {
			i += len(k.text)
		} else {
			k, i = d.readKey(t, i, p)
			last.next = k
		}
		if last = k; k.field == nil {
			i = t.Space(t.Value(t.Space(i), depth+1))
		} else {
			exact, inexact = exact|k.exact, inexact|k.inexact
			field, isExact := k.field, k.exact != 0 // k may be the spare, which the value may change
			i = t.Space(d.check(t, t.Space(i), field.plan, depth+1))
			d.members = append(d.members, member{span{before, i}, field.number, isExact})
		}
		if t[i] != ',' {
			break
		}
	}
	if exact&inexact != 0 {
		d.checkFirst = true
		d.noteShadowed(p, d.members[outer:], brace)
	}
	d.members = d.members[:outer]
	return t.Expect(i, '}')
}

// noteShadowed takes the members of one object, and the position of its opening brace.
func (d *decoder) noteShadowed(p *plan, members []member, brace int) {
	hasExact := append(d.scratch[:0], make([]byte, len(p.fields))...)
	d.scratch = hasExact
	for _, m := range members {
		if m.exact {
			hasExact[m.field] = 1
		}
	}
	for _, m := range members {
		if m.exact || hasExact[m.field] == 0 {
			continue
		}
		if m.from == brace { // nothing is left before it, so it takes the comma after it
			brace, m.span = m.to, span{m.from + 1, m.to + 1}
		}
		d.shadowed = append(d.shadowed, m.span)
	}
}
