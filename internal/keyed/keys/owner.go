package keys

import (
	"encoding/binary"

	"github.com/transduce/transduce/internal/value/mem"
)

// Several sets of keys can share a Table. The bytes of each key then begin with the number of its set, which is called its owner.
const ownerBytes = 4

// owned returns the probe of a key under an owner, given that of the key alone. It may use and grow *scratch, in which long must not be.
func (k *Kind) owned(owner int32, p probe, long string, scratch *[]byte) (probe, string) {
	if k.form == oneWord {
		return ownedWord(uint64(owner), p.a), ""
	}
	var buf [16]byte
	if !p.isLong() {
		long = p.bytes(&buf)
	}
	*scratch = append(binary.LittleEndian.AppendUint32((*scratch)[:0], uint32(owner)), long...)
	return probeOf(mem.String(*scratch))
}

// ownedWord is owned for a word. If one of the two is very small, as it usually is, they make one small word, whose lowest bit says which.
func ownedWord(owner, word uint64) probe {
	if owner>>7|word>>24 == 0 {
		return probe{word<<8 | owner<<1, wordTag}
	} else if owner>>23|word>>8 == 0 {
		return probe{owner<<9 | word<<1 | 1, wordTag}
	}
	return probe{word<<32 | owner, word>>8 | (wordTag + ownerBytes<<56)}
}

// unpackOwned is unpack for the bytes of a key with an owner.
func (k *Kind) unpackOwned(p mem.Pointer, packed []byte) {
	if k.form != oneWord || len(packed) > 8 {
		k.unpack(p, packed[ownerBytes:])
	} else if both := binary.LittleEndian.Uint64(packed); both&1 == 0 {
		*mem.As[uint64](p) = both >> 8
	} else {
		*mem.As[uint64](p) = both >> 1 & 0xff
	}
}

// SetOwners puts the key of each row under its owner, for a Table that has those. Call it once.
func (b *batch) SetOwners(kind *Kind, owners []int32) {
	items := b.items
	for row := range items {
		position := items[row].row
		p, long := kind.owned(owners[row], items[row].probe, b.long(row), &b.scratch)
		items[row] = b.store(item{p, p.hash(), position}, long)
	}
}
