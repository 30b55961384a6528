package keys

import (
	"math"

	"github.com/transduce/transduce/internal/value/mem"
)

// An index is the part of a Table that does not depend on the type of its keys. It has an open-addressed hash table
// for each size of key, with a power of two of entries. A small or short key lies in its entry, so finding it touches nothing else.
type index struct {
	small []uint64 // the key in 32 bits, and then one more than its number; 0 if free
	short []shortEntry
	long  []uint64 // the hash, and then one more than the number; 0 if free

	smallKeys, shortKeys, longKeys int
	packed                         arena

	// Owner is set if the keys have owners. It points to that of the key which Number is given.
	Owner          *int
	scratch, owned []byte
}

type shortEntry struct {
	probe  // b is 0 if the entry is free
	number int32
}

// Len returns how many keys there are.
func (x *index) Len() int { return x.smallKeys + x.shortKeys + x.longKeys }

// findSmall returns the entry that has key, or the free one where it belongs. There must be entries.
func (x *index) findSmall(key uint64, hash uint32) *uint64 {
	for entries := x.small; ; hash++ {
		if e := &entries[hash&uint32(len(entries)-1)]; *e>>32 == key || *e == 0 {
			return e
		}
	}
}

// findShort is findSmall for a short key.
func (x *index) findShort(p probe, hash uint32) *shortEntry {
	for entries := x.short; ; hash++ {
		if e := &entries[hash&uint32(len(entries)-1)]; e.a == p.a && e.b == p.b || e.b == 0 {
			return e
		}
	}
}

// findLong is findSmall for the key with the given hash for whose number same holds.
func (x *index) findLong(hash uint32, same func(number int) bool) *uint64 {
	for entries, i := x.long, hash; ; i++ {
		if e := &entries[i&uint32(len(entries)-1)]; *e == 0 || uint32(*e>>32) == hash && same(numberIn(*e)) {
			return e
		}
	}
}

func numberIn(entry uint64) int { return int(uint32(entry)) - 1 }

// find returns the number of a packed key, or -1.
func (x *index) find(p probe, hash uint32, long string) int {
	switch {
	case p.isSmall():
		if x.small != nil {
			return numberIn(*x.findSmall(p.a, hash))
		}
	case p.isLong():
		if x.long != nil {
			return numberIn(*x.findLong(hash, func(n int) bool { return mem.String(x.packed.at(n)) == long }))
		}
	case x.short != nil:
		if e := x.findShort(p, hash); e.b != 0 {
			return int(e.number)
		}
	}
	return -1
}

// add gives the next number to a packed key that is new.
func (x *index) add(p probe, hash uint32, long string) int {
	if p.isLong() {
		x.packed.add(long)
		return x.addLong(hash)
	}
	var buf [16]byte
	x.packed.add(p.bytes(&buf))
	number := x.nextNumber()
	if p.isSmall() {
		x.smallKeys++
		for _, e := range grow(&x.small, x.smallKeys) {
			if e != 0 {
				*x.findSmall(e>>32, probe{e >> 32, wordTag}.hash()) = e
			}
		}
		*x.findSmall(p.a, hash) = p.a<<32 | uint64(number+1)
		return number
	}
	x.shortKeys++
	for _, e := range grow(&x.short, x.shortKeys) {
		if e.b != 0 {
			*x.findShort(e.probe, e.hash()) = e
		}
	}
	*x.findShort(p, hash) = shortEntry{p, int32(number)}
	return number
}

func (x *index) addLong(hash uint32) int {
	number, never := x.nextNumber(), func(int) bool { return false }
	x.longKeys++
	for _, e := range grow(&x.long, x.longKeys) {
		if e != 0 {
			*x.findLong(uint32(e>>32), never) = e
		}
	}
	*x.findLong(hash, never) = uint64(hash)<<32 | uint64(number+1)
	return number
}

func (x *index) nextNumber() int {
	if x.Len() == math.MaxInt32 {
		panic("transduce: more than 2,147,483,647 distinct keys")
	}
	return x.Len()
}

// grow doubles a hash table if it is too full for so many keys, and then returns the old entries. One
// that fits in the cache is kept emptier, since there a second probe is the main cost.
func grow[E any](entries *[]E, keys int) (old []E) {
	size := len(*entries)
	if keys < size-size/4-size/8 && (keys < 32 || keys <= size/4 || size >= 1<<11) {
		return nil
	}
	old, *entries = *entries, mem.Populate(make([]E, max(2*size, 4)))
	return old
}

// touch reads the entry at which the search for a key begins. Go has no prefetch, but reads in a tight loop
// wait for memory together. The caller must use the result, so that the read is kept.
func (x *index) touch(p probe, hash uint32) uint64 {
	words := x.long
	if p.isSmall() {
		words = x.small
	} else if !p.isLong() && x.short != nil {
		return x.short[hash&uint32(len(x.short)-1)].b
	}
	if words == nil {
		return 0
	}
	return words[hash&uint32(len(words)-1)]
}
