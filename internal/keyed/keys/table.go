package keys

import (
	"slices"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Table numbers distinct keys from 0, in the order in which they first appear. It holds copies of their strings.
type Table[K comparable] struct {
	Kind *Kind
	index
	first   []K // by number, if the Kind is kept
	touched uint64
}

// Number returns the number of key, and whether it is new.
func (t *Table[K]) Number(key K) (n int, isNew bool) {
	if n, isNew = t.NumberAt(t.Kind, mem.To(&key)); isNew {
		t.Keep(key)
	}
	return n, isNew
}

// NumberAt is Number for the key at an address, with one call less. If that is new, Keep must be called next. It is not generic, since the
// compiler does not inline this package's funcs into code that it makes for a user's type.
func (x *index) NumberAt(kind *Kind, key mem.Pointer) (n int, isNew bool) {
	if kind.form == oneText && x.short != nil && x.Owner == nil { // the usual keys need no call at all
		if text := *mem.As[string](key); uint(len(text)-4) <= shortBytes-4 {
			p := probe{firstWord(text), secondWord(text)}
			if e := x.findShort(p, p.hash()); e.b != 0 {
				return int(e.number), false
			}
		}
	} else if kind.form == oneWord && x.small != nil {
		p := probe{*mem.As[uint64](key), wordTag}
		if x.Owner != nil {
			p = ownedWord(uint64(*x.Owner), p.a)
		}
		if p.isSmall() {
			if e := *x.findSmall(p.a, p.hash()); e != 0 {
				return numberIn(e), false
			}
		}
	}
	p, long := kind.probe(key, &x.scratch)
	if x.Owner != nil {
		p, long = kind.owned(int32(*x.Owner), p, long, &x.owned)
	}
	hash := p.hash()
	if n = x.find(p, hash, long); n >= 0 {
		return n, false
	}
	return x.add(p, hash, long), true
}

// Find returns the number of key, or -1. It is not for keys that have owners.
func (t *Table[K]) Find(key K) int {
	p, long := t.Kind.probe(mem.To(&key), &t.scratch)
	return t.find(p, p.hash(), long)
}

// Keep takes the key that NumberAt has just found to be new.
func (t *Table[K]) Keep(key K) {
	if t.Kind.kept {
		t.Kind.cloneStrings(mem.To(&key))
		t.first = append(mem.Grow(t.first), key)
	}
}

// Key sets the zero value *key to the first key that had number n.
func (t *Table[K]) Key(n int, key *K) {
	if t.Kind.kept {
		*key = t.first[n]
	} else if t.Owner != nil {
		t.Kind.unpackOwned(mem.To(key), t.packed.at(n))
	} else {
		t.Kind.unpack(mem.To(key), t.packed.at(n))
	}
}

// Seal frees what only finding keys needs. Only Len and Key may be called afterwards.
func (t *Table[K]) Seal() { t.small, t.short, t.long = nil, nil, nil }

// NumberAll is Number for some rows of b. It appends their numbers to into.
func (t *Table[K]) NumberAll(b *Batch[K], rows, into []int32) []int32 {
	const together = 32
	for some := range slices.Chunk(rows, together) {
		touched := t.touched
		for _, row := range some {
			touched += t.touch(b.items[row].probe, b.items[row].hash)
		}
		t.touched = touched
		for _, row := range some {
			var n int
			item := &b.items[row]
			if item.isSmall() && t.small != nil { // which spares the usual key two calls
				if n = numberIn(*t.findSmall(item.a, item.hash)); n < 0 {
					n = t.add(item.probe, item.hash, "")
				}
			} else if n = t.find(item.probe, item.hash, b.long(int(row))); n < 0 {
				n = t.add(item.probe, item.hash, b.long(int(row)))
			}
			if t.Kind.kept && n == len(t.first) {
				t.first = append(mem.Grow(t.first), b.kept[row])
			}
			into = append(into, int32(n))
		}
	}
	return into
}

// Each calls f with each key, in order.
func (t *Table[K]) Each(f func(K)) {
	for n := range t.Len() {
		var key K
		t.Key(n, &key)
		f(key)
	}
}

// A Codec copies keys to bytes or from them, as the methods of reducers.StateCodec describe.
type Codec interface {
	Reading() bool
	Key(p any)
	Count(n int) int
	Check(ok bool) bool
}

// Serialize passes the keys that have the given numbers through c. If it reads, there are none, and it returns the number that each key has got. Those
// can repeat, since the format allows keys that are equal but not ==.
func (t *Table[K]) Serialize(c Codec, numbers []int32) []int32 {
	key := new(K)
	for i := range c.Count(len(numbers)) {
		if *key = *new(K); !c.Reading() {
			t.Key(int(numbers[i]), key)
		}
		if c.Key(key); c.Reading() && c.Check(true) {
			number, isNew := t.Number(*key)
			c.Check(isNew || t.Kind.loose)
			numbers = append(numbers, int32(number))
		}
	}
	return numbers
}
