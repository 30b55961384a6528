package keys

import (
	"slices"

	"github.com/transduce/transduce/internal/mem"
)

// A Batch holds keys that are yet to be looked up, in rows that are numbered from 0. It holds copies of their strings.
type Batch[K comparable] struct {
	Kind *Kind
	batch
	asIs []K // by row, unless they are packed
}

type batch struct {
	items   []item
	bytes   []byte // of the long keys
	scratch []byte
}

type item struct {
	probe
	hash uint64
	end  int // of its bytes, if it has any
}

// Len returns the number of rows.
func (b *batch) Len() int { return len(b.items) }

// Bytes returns about how much memory the rows take.
func (b *batch) Bytes() int { return 32*len(b.items) + len(b.bytes) }

// Add adds a row.
func (b *Batch[K]) Add(key K) {
	var p probe
	if b.Kind.form == asIs {
		b.Kind.cloneStrings(mem.To(&key))
		p, b.asIs = hashAsIs(key), append(b.asIs, key)
	} else {
		var long string
		if p, long = b.Kind.probe(mem.To(&key), &b.scratch); long != "" {
			b.bytes = append(b.bytes, long...)
		}
	}
	b.items = append(b.items, item{p, p.hash(), len(b.bytes)})
}

// Reset removes all rows.
func (b *Batch[K]) Reset() {
	clear(b.asIs)
	b.items, b.bytes, b.asIs = b.items[:0], b.bytes[:0], b.asIs[:0]
}

func (b *batch) long(row int) string {
	if !b.items[row].isLong() {
		return ""
	} else if row == 0 {
		return mem.String(b.bytes[:b.items[0].end])
	}
	return mem.String(b.bytes[b.items[row-1].end:b.items[row].end])
}

// Shards is into how many tables a large set of keys is divided, so that as many goroutines can fill it at once.
const Shards = 64

// Shard returns the shard that the key in a row belongs to.
func (b *batch) Shard(row int) int { return int(b.items[row].hash >> 58) }

// A Partition lists the rows of a batch by shard.
type Partition struct {
	rows   []int32
	starts [Shards + 1]int32
}

// Of returns the rows of one shard, in order.
func (p *Partition) Of(shard int) []int32 { return p.rows[p.starts[shard]:p.starts[shard+1]] }

// Partition sets p to the rows of b. It uses the memory of p again.
func (b *batch) Partition(p *Partition) {
	var next [Shards]int32
	for row := range b.items {
		next[b.Shard(row)]++
	}
	for shard, count := range next {
		next[shard], p.starts[shard+1] = p.starts[shard], p.starts[shard]+count
	}
	p.rows = slices.Grow(p.rows[:0], len(b.items))[:len(b.items)]
	for row := range b.items {
		at := &next[b.Shard(row)]
		p.rows[*at] = int32(row)
		*at++
	}
}

// AllRows returns the numbers from 0 to n-1. It uses the memory of into, which it must have returned before, or is nil.
func AllRows(into []int32, n int) []int32 {
	for len(into) < n {
		into = append(into, int32(len(into)))
	}
	return into[:n]
}
