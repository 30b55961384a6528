package keys

import (
	"encoding/binary"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Batch holds keys that are yet to be looked up, in rows that are numbered from 0. It holds copies of their strings.
type Batch[K comparable] struct {
	Kind *Kind
	batch
	kept []K // by row, if the Kind is kept
}

type batch struct {
	items   []item
	bytes   []byte // of the long keys
	scratch []byte
}

// The b of an item's probe, if that is long, says where its bytes lie: the offset of their length.
type item struct {
	probe
	hash uint32
	row  int32 // in ShardQueues
}

// Len returns the number of rows.
func (b *batch) Len() int { return len(b.items) }

// Add adds a row.
func (b *Batch[K]) Add(key K) { b.AddAt(key, 0) }

// AddAt adds a row with the given Position.
func (b *Batch[K]) AddAt(key K, position int32) {
	p, long := b.Kind.probe(mem.To(&key), &b.scratch)
	if b.add(item{p, p.hash(), position}, long); b.Kind.kept {
		b.keep(b.Kind, key)
	}
}

func (b *batch) add(it item, long string) { b.items = append(b.items, b.store(it, long)) }

// store keeps the bytes of a long key, and returns its item.
func (b *batch) store(it item, long string) item {
	if long != "" {
		it.b = uint64(len(b.bytes))
		b.bytes = append(binary.AppendUvarint(b.bytes, uint64(len(long))), long...)
	}
	return it
}

func (b *Batch[K]) keep(kind *Kind, key K) {
	kind.cloneStrings(mem.To(&key))
	b.kept = append(b.kept, key)
}

// Reset removes all rows.
func (b *Batch[K]) Reset() {
	clear(b.kept)
	b.items, b.bytes, b.kept = b.items[:0], b.bytes[:0], b.kept[:0]
}

func (b *batch) long(row int) string {
	if !b.items[row].isLong() {
		return ""
	}
	rest := b.bytes[b.items[row].b:]
	size, head := binary.Uvarint(rest)
	return mem.String(rest[head:][:size])
}

// Shards is into how many tables a large set of keys is divided, so that as many goroutines can fill it at once.
const (
	shardBits = 6
	Shards    = 1 << shardBits
)

// AllRows returns the numbers from 0 to n-1. It uses the memory of into, which it must have returned before, or is nil.
func AllRows(into []int32, n int) []int32 {
	for len(into) < n {
		into = append(into, int32(len(into)))
	}
	return into[:n]
}
