package decode

import (
	"strconv"
	"time"

	"github.com/transduce/transduce/internal/json/scan"
)

// The first pass checks the syntax of a text, and rewrites it so that encoding/json reads it as the plan
// would: it blanks shadowed members, and gives integers, times and sql.Null types the one form that
// encoding/json takes. So those are read inside a map too, and are never blamed for another value's fault.
type firstPass struct {
	members  []member // of the objects that are being checked
	shadowed spans

	rewritten []byte // what becomes of the text before copied
	copied    int
	refusal   error // a fault that encoding/json would not see
}

// normalise gives the text the first pass, and reports whether its syntax is valid. If not, it is left as it was.
func (d *decoder) normalise() bool {
	if !d.checkText() {
		return false
	}
	if len(d.shadowed) > 0 {
		if d.blankShadowed(); d.copied > 0 || d.refusal != nil { // which may have come from a shadowed member
			d.checkText()
		}
	}
	if d.copied > 0 {
		d.rewritten = append(d.rewritten, d.text.JSON()[d.copied:]...)
		d.text = d.text.Load(d.rewritten)
	}
	return true
}

func (d *decoder) checkText() bool {
	d.firstPass = firstPass{members: d.members[:0], shadowed: d.shadowed[:0], rewritten: d.rewritten[:0]}
	return d.text.EndsAt(d.check(d.text, d.text.Space(0), d.root.plan, 0))
}

// cut leaves out the text between two positions, and returns the rewritten text, for the caller to add to.
func (d *decoder) cut(from, to int) []byte {
	out := append(d.rewritten, d.text[d.copied:from]...)
	d.copied = to
	return out
}

// check passes the value at i, notes its shadowed members, and rewrites it.
func (d *decoder) check(t scan.Text, i int, p *plan, depth int) int {
	p = p.target()
	closer := byte('}')
	switch c := t[i]; {
	case c == '{' && p.kind == structKind:
		return d.checkStruct(t, i, p, depth)
	case c != 'n' && p.kind == nullKind:
		return d.checkNullable(t, i, p, depth)
	case c == '"' && p.kind == timeKind:
		return d.checkTime(t, i, new(time.Time))
	case (c == '-' || c-'0' <= 9) && (p.kind == intKind || p.kind == uintKind):
		return d.checkInteger(t, i, p)
	case c == '[' && (p.kind == sliceKind || p.kind == arrayKind):
		closer = ']'
	case c != '{' || p.kind != mapKind:
		return t.Value(i, depth)
	}
	if i = t.Open(i, depth); t[i] == closer {
		return i + 1
	}
	var timeKeys map[time.Time]string
	if p.timeKeys {
		timeKeys = map[time.Time]string{}
	}
	for ; ; i = t.Space(i + 1) {
		if p.kind == mapKind {
			i = t.Space(t.Expect(t.Space(d.checkKey(t, i, timeKeys)), ':'))
		}
		if i = t.Space(d.check(t, i, p.elem, depth+1)); t[i] != ',' {
			return t.Expect(i, closer)
		}
	}
}

// checkKey passes a key of a map. If the keys are times, seen has those before it, as they were written.
func (d *decoder) checkKey(t scan.Text, i int, seen map[time.Time]string) (end int) {
	if seen == nil || t[i] != '"' {
		end, _ = t.StringRest(t.Expect(i, '"'))
		return end
	}
	var key time.Time
	if end = d.checkTime(t, i, &key); !key.IsZero() {
		if before, has := seen[key]; has && before != string(t[i:end]) {
			d.refusal = keyTwice(key)
		}
		seen[key] = string(t[i:end])
	}
	return end
}

// checkTime passes a string. If that is a time, it sets *into, and rewrites it in RFC 3339.
func (d *decoder) checkTime(t scan.Text, i int, into *time.Time) int {
	end, escaped := t.StringRest(i + 1)
	if end == t.Fault() || d.times.ParseRFC3339(into, t[i+1:end-1]) {
		return end
	}
	if d.parseTime(into, d.unquote(t[i:end], escaped)) {
		d.rewritten = into.AppendFormat(d.cut(i+1, end-1), time.RFC3339Nano)
	}
	return end
}

// checkInteger passes a number. If that is an integer that fits p, it rewrites it in plain digits.
func (d *decoder) checkInteger(t scan.Text, i int, p *plan) int {
	first := i
	if t[i] == '-' {
		first++
	}
	end := t.Value(i, 0)
	if n, afterDigits := t.AppendDigits(0, first); end == t.Fault() || end == afterDigits && (n != 0 || first == i) {
		return end
	}
	if n, _, ok := wholeNumber(t, first); ok && n <= p.limits[first-i] {
		if n == 0 {
			first = i // an unsigned integer takes no sign
		}
		d.rewritten = strconv.AppendUint(d.cut(first, end), n, 10)
	}
	return end
}
