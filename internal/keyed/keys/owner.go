package keys

import (
	"encoding/binary"

	"github.com/transduce/transduce/internal/value/mem"
)

// Several sets of keys can share a Table. The bytes of each key then begin with the number of its set, which is called its owner.
const ownerBytes = 4

// ownedBy returns the probe of a key under an owner, given that of the key alone. It may use and grow *scratch, in which long must not be.
func (p probe) ownedBy(owner int32, long string, scratch *[]byte) (probe, string) {
	if p.b == wordTag { // the same as below, for the usual key
		return probe{p.a<<32 | uint64(owner), p.a>>8 | (wordTag + ownerBytes<<56)}, ""
	}
	var buf [16]byte
	if !p.isLong() {
		long = p.bytes(&buf)
	}
	*scratch = append(binary.LittleEndian.AppendUint32((*scratch)[:0], uint32(owner)), long...)
	return probeOf(mem.String(*scratch))
}

// SetOwners puts the key of each row under its owner, for a Table that has those. Call it once.
func (b *batch) SetOwners(owners []int32) {
	items := b.items
	for row := range items {
		position := items[row].row
		p, long := items[row].ownedBy(owners[row], b.long(row), &b.scratch)
		items[row] = b.store(item{p, p.hash(), position}, long)
	}
}
