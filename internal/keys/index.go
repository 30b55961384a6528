package keys

import (
	"math"

	"github.com/transduce/transduce/internal/mem"
	"github.com/transduce/transduce/internal/reducers"
)

// An index is the part of a Table that does not depend on the type of its keys. It has two open-addressed hash tables,
// each with a power of two of entries. A short key lies in its entry, so finding it touches nothing else.
type index struct {
	short     []shortEntry
	long      []uint64 // 32 bits of the hash, and then one more than the number; 0 if free
	shortKeys int
	count     int
	packed    arena
}

type shortEntry struct {
	probe  // b is 0 if the entry is free
	number int32
}

// findShort returns the entry that has p, or the free one where it belongs. There must be entries.
func (x *index) findShort(p probe, hash uint64) *shortEntry {
	for entries := x.short; ; hash++ {
		if e := &entries[hash&uint64(len(entries)-1)]; e.a == p.a && e.b == p.b || e.b == 0 {
			return e
		}
	}
}

// findLong returns the entry with the given hash for whose number same holds, or the free one where it belongs.
func (x *index) findLong(hash uint64, same func(number int) bool) *uint64 {
	for entries, i := x.long, uint32(hash); ; i++ {
		if e := &entries[i&uint32(len(entries)-1)]; *e == 0 || uint32(*e>>32) == uint32(hash) && same(numberIn(*e)) {
			return e
		}
	}
}

func numberIn(long uint64) int { return int(uint32(long)) - 1 }

// find returns the number of a packed key, or -1.
func (x *index) find(p probe, hash uint64, long string) int {
	if !p.isLong() && x.short != nil {
		if e := x.findShort(p, hash); e.b != 0 {
			return int(e.number)
		}
	} else if p.isLong() && x.long != nil {
		return numberIn(*x.findLong(hash, func(n int) bool { return mem.String(x.packed.at(n)) == long }))
	}
	return -1
}

// add gives the next number to a packed key that is new.
func (x *index) add(p probe, hash uint64, long string) int {
	if p.isLong() {
		x.packed.add(long)
		return x.addLong(hash)
	}
	var buf [16]byte
	x.packed.add(p.bytes(&buf))
	if x.shortKeys++; isCrowded(x.shortKeys, len(x.short)) {
		old := x.short
		x.short = make([]shortEntry, max(2*len(old), 4))
		for _, e := range old {
			if e.b != 0 {
				*x.findShort(e.probe, e.hash()) = e
			}
		}
	}
	number := x.nextNumber()
	*x.findShort(p, hash) = shortEntry{p, int32(number)}
	return number
}

func (x *index) addLong(hash uint64) int {
	number, never := x.nextNumber(), func(int) bool { return false }
	if isCrowded(x.count-x.shortKeys, len(x.long)) {
		old := x.long
		x.long = make([]uint64, max(2*len(old), 4))
		for _, e := range old {
			if e != 0 {
				*x.findLong(e>>32, never) = e
			}
		}
	}
	*x.findLong(hash, never) = hash<<32 | uint64(number+1)
	return number
}

func (x *index) nextNumber() int {
	if x.count == math.MaxInt32 {
		panic("transduce: more than 2,147,483,647 distinct keys")
	}
	x.count++
	return x.count - 1
}

// isCrowded reports whether a hash table must grow. One that fits in the cache is kept emptier, since there a second
// probe is the main cost.
func isCrowded(keys, entries int) bool {
	return keys > entries-entries/4-entries/8-1 || keys >= 32 && keys > entries/4 && entries < 1<<11
}

// touch reads the entry at which the search for a key begins. Go has no prefetch, but reads in a tight loop
// wait for memory together. The caller must use the result, so that the read is kept.
func (x *index) touch(p probe, hash uint64) uint64 {
	if p.isLong() && x.long != nil {
		return x.long[uint32(hash)&uint32(len(x.long)-1)]
	} else if x.short != nil {
		return x.short[hash&uint64(len(x.short)-1)].b
	}
	return 0
}

// An arena holds the bytes of keys by their numbers. Bytes that it has given out never change.
type arena struct {
	chunks [][]byte
	spans  []span
}

type span struct {
	chunk        uint32
	offset, size uint16 // a size of MaxUint16 stands for the whole chunk
}

// chunkBytes is the most that a string which is cut from a chunk keeps alive, beside itself.
const chunkBytes = 16 << 10

func (a *arena) add(text string) {
	last := len(a.chunks) - 1
	if last < 0 || len(a.chunks[last])+len(text) > chunkBytes {
		var fresh []byte // the first grows as it is filled, so that a small table is small
		if last++; last > 0 {
			fresh = make([]byte, 0, max(chunkBytes, len(text)))
		}
		a.chunks = append(a.chunks, fresh)
	}
	a.spans = append(reducers.Grow(a.spans), span{uint32(last), uint16(len(a.chunks[last])), uint16(min(len(text), math.MaxUint16))})
	a.chunks[last] = append(a.chunks[last], text...)
}

func (a *arena) at(number int) []byte {
	s := a.spans[number]
	if s.size == math.MaxUint16 {
		return a.chunks[s.chunk]
	}
	return a.chunks[s.chunk][s.offset:][:s.size]
}
