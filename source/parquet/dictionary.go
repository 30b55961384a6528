package parquet

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

// A column has no dictionary if that would have more entries or bytes than this.
const maxDictionaryEntries, maxDictionaryBytes = groupRows / 4, 1 << 20

// A dictionary is the distinct values of a column chunk, in the order in which they first appear, and the index of each value among those.
type dictionary struct {
	values  []byte // see cutValue
	entries []dictionaryEntry
	indices []int32
	// slots is an open-addressed hash table, with 1 more than the index of an entry, or 0. It is at most half full.
	slots []uint16
}

type dictionaryEntry struct {
	hash       uint64
	start, end int32 // in values
}

var (
	hashSeed   = maphash.MakeSeed()
	numberSeed = maphash.String(hashSeed, "")
)

// hashNumber gives no two numbers the same hash.
func hashNumber(n uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	n = (n ^ numberSeed) * odd
	return (n ^ n>>32) * odd
}

// build makes the dictionary of n values, and reports whether it and the indices are smaller than those.
func (d *dictionary) build(all []byte, width, n int) bool {
	if n == 0 {
		return false
	}
	slotBits := bits.Len(uint(2*min(n, maxDictionaryEntries) - 1))
	d.values, d.entries, d.indices, d.slots = d.values[:0], d.entries[:0], resize(d.indices, n), resize(d.slots, 1<<slotBits)
	clear(d.slots)
	rest, isNumber := all, width == 4 || width == 8
	for i := range d.indices {
		var value []byte
		var hash uint64
		if value, rest = cutValue(rest, width); isNumber {
			hash = hashNumber(unsigned(value))
		} else {
			hash = maphash.Bytes(hashSeed, value)
		}
		slot := int(hash >> (64 - slotBits))
		for ; d.slots[slot] != 0; slot = (slot + 1) & (len(d.slots) - 1) {
			if e := &d.entries[d.slots[slot]-1]; e.hash == hash && (isNumber || bytes.Equal(d.values[e.start:e.end], value)) {
				break
			}
		}
		if d.slots[slot] == 0 {
			if len(d.entries) == maxDictionaryEntries || len(d.values)+len(value) > maxDictionaryBytes {
				return false
			}
			d.values = appendValue(d.values, width, value)
			d.entries = append(d.entries, dictionaryEntry{hash, int32(len(d.values) - len(value)), int32(len(d.values))})
			d.slots[slot] = uint16(len(d.entries))
		}
		d.indices[i] = int32(d.slots[slot] - 1)
	}
	return len(d.values)+n/8*d.bitWidth()+dictionaryOverhead < len(all)
}

// dictionaryOverhead is about what the header of one more page takes.
const dictionaryOverhead = 32

func (d *dictionary) bitWidth() int { return max(1, bits.Len(uint(len(d.entries)-1))) }
