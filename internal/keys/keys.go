// Package keys numbers distinct keys, for the reducers that group by key.
package keys

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"

	"github.com/transduce/transduce/internal/mem"
	"github.com/transduce/transduce/internal/reducers"
)

// A Kind is what is worked out once about a type of key.
type Kind struct {
	isString bool
	strings  []uintptr // the offsets of the strings in a key
}

// KindOf returns the Kind of K.
func KindOf[K comparable]() *Kind {
	t := reflect.TypeFor[K]()
	return &Kind{t.Kind() == reflect.String, stringsIn(t, 0)}
}

func stringsIn(t reflect.Type, at uintptr) (offsets []uintptr) {
	switch t.Kind() {
	case reflect.String:
		return []uintptr{at}
	case reflect.Struct:
		for field := range t.Fields() {
			offsets = append(offsets, stringsIn(field.Type, at+field.Offset)...)
		}
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			offsets = append(offsets, stringsIn(t.Elem(), at+i*t.Elem().Size())...)
		}
	}
	return offsets
}

// A Table numbers distinct keys from 0, in the order in which they first appear.
// Keys are equal as those of a map are.
type Table[K comparable] struct {
	Kind *Kind
	All  []K // by number
	// Strings go in a table of our own, which is twice as fast as a map for short
	// ones. All else, and the first few strings, go in the map.
	table   *stringTable
	numbers map[K]int
}

// fewKeys is how many strings are kept with no table, so that small sets are small.
const fewKeys = 4

// Number returns the number of key, and whether it is new. A new key's strings are
// copied, so that it does not keep alive the row or block that it was cut from.
func (k *Table[K]) Number(key K) (n int, isNew bool) {
	if k.table != nil {
		n = k.table.number(*mem.As[string](mem.To(&key)), *mem.As[[]string](mem.To(&k.All)))
	} else {
		n = k.lookUp(key)
	}
	if n < len(k.All) {
		return n, false
	}
	k.add(key)
	return n, true
}

func (k *Table[K]) lookUp(key K) int {
	if n, ok := k.numbers[key]; ok {
		return n
	}
	return len(k.All)
}

func (k *Table[K]) add(key K) {
	for _, offset := range k.Kind.strings {
		s := mem.As[string](mem.To(&key).Add(offset))
		*s = strings.Clone(*s)
	}
	k.All = append(reducers.Grow(k.All), key)
	switch {
	case k.table != nil:
	case k.Kind.isString && len(k.All) > fewKeys:
		k.table, k.numbers = newStringTable(*mem.As[[]string](mem.To(&k.All))), nil
	case k.numbers == nil:
		k.numbers = map[K]int{key: 0}
	default:
		k.numbers[key] = len(k.All) - 1
	}
}

// Absorb adds the keys of right, and returns their numbers here.
func (k *Table[K]) Absorb(right *Table[K]) reducers.Targets {
	into := make(reducers.Targets, len(right.All))
	for i, key := range right.All {
		into[i], _ = k.Number(key)
	}
	return into
}

// Serialize passes the keys through c, in order.
func (k *Table[K]) Serialize(c reducers.StateCodec) {
	key := new(K)
	for i := range c.Count(len(k.All)) {
		if c.Reading() {
			*key = *new(K)
			c.Key(key)
			_, isNew := k.Number(*key)
			c.Check(isNew)
		} else {
			c.Key(&k.All[i])
		}
	}
}

// A stringTable is an open-addressed hash table from strings to their numbers. A
// string of up to 16 bytes lies in its entry, so finding it touches nothing else.
type stringTable struct {
	entries []entry // a power of two of them
	used    int
}

type entry struct {
	a, b   uint64 // the bytes of a short string, or the hash of a long one
	length uint32 // one more than that of the string, or longString; 0 if the entry is free
	number uint32
}

const (
	shortString = 16
	longString  = shortString + 2
)

// The seeds keep anyone from choosing keys that collide.
var (
	seedA, seedB = rand.Uint64(), rand.Uint64()
	longSeed     = maphash.MakeSeed()
)

func (e *entry) hash() uint64 {
	high, low := bits.Mul64(e.a^seedA, e.b^seedB)
	high, low = bits.Mul64(high^seedB, low^seedA^uint64(e.length))
	return high ^ low
}

func newStringTable(all []string) *stringTable {
	t := &stringTable{entries: make([]entry, 16)}
	for _, s := range all {
		t.number(s, all)
	}
	return t
}

// number returns the number of s, given the strings that have one. A new string
// gets the next.
func (t *stringTable) number(s string, all []string) int {
	want := entry{length: uint32(len(s)) + 1}
	switch n := len(s); {
	case n > shortString:
		want.a, want.length = maphash.String(longSeed, s), longString
	case n >= 4: // four words that overlap cover any of these lengths, with no branch
		step := n >> 3 << 2
		want.a, want.b = word(s)<<32|word(s[step:]), word(s[n-4:])<<32|word(s[n-4-step:])
	case n > 0:
		want.a = uint64(s[0])<<16 | uint64(s[n>>1])<<8 | uint64(s[n-1])
	}
	entries := t.entries
	for i := want.hash(); ; i++ {
		e := &entries[i&uint64(len(entries)-1)]
		if e.a == want.a && e.b == want.b && e.length == want.length && (e.length != longString || all[e.number] == s) {
			return int(e.number)
		}
		if e.length == 0 {
			want.number = uint32(t.used)
			*e = want
			t.added()
			return int(want.number)
		}
	}
}

func word(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// added counts one more entry, and doubles the table if it is half full. One that
// fits in the cache is kept emptier, since there a second probe is the main cost.
func (t *stringTable) added() {
	t.used++
	size := len(t.entries)
	if limit := size / 2; t.used <= limit && (t.used <= size/8 || size >= 1<<13 || t.used < 32) {
		return
	}
	if uint64(t.used) >= 1<<31 {
		panic("rf: more than 2,147,483,647 distinct keys")
	}
	old := t.entries
	t.entries = make([]entry, 2*size)
	for _, e := range old {
		for i := e.hash(); e.length != 0; i++ {
			if free := &t.entries[i&uint64(2*size-1)]; free.length == 0 {
				*free = e
				break
			}
		}
	}
}
