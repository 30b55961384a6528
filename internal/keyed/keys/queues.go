package keys

import "github.com/transduce/transduce/internal/value/mem"

// ShardQueues holds keys in a Batch for each shard, so that each shard finds its own side by side in memory.
type ShardQueues[K comparable] struct {
	kind    *Kind
	used    int // how many of the batches: all, or else one
	rows    int32
	bytes   int
	scratch []byte
	batches [Shards]Batch[K]
}

// Reset empties t, which then takes keys of the given kind. Unless sharded, all go in the first shard.
func (t *ShardQueues[K]) Reset(kind *Kind, sharded bool) {
	for i := range t.used {
		t.batches[i].Reset()
	}
	if t.kind, t.used, t.rows, t.bytes = kind, 1, 0, 0; sharded {
		t.used = Shards
	}
	for i := range t.used {
		t.batches[i].Kind = kind
	}
}

// Add adds a key, and returns its shard.
func (t *ShardQueues[K]) Add(key K) (shard int) {
	p, long := t.kind.probe(mem.To(&key), &t.scratch)
	hash := p.hash()
	shard = int(hash>>(32-shardBits)) & (t.used - 1)
	t.batches[shard&(Shards-1)].add(item{p, hash, t.rows}, long)
	t.rows, t.bytes = t.rows+1, t.bytes+24+len(long)
	if t.kind.kept {
		t.batches[shard].keep(t.kind, key)
		t.bytes += 24 + len(long) // for the key itself, which is about as large
	}
	return shard
}

// Len returns how many keys have been added.
func (t *ShardQueues[K]) Len() int { return int(t.rows) }

// Bytes returns about how much memory they take.
func (t *ShardQueues[K]) Bytes() int { return t.bytes }

// Count returns the number of queues.
func (t *ShardQueues[K]) Count() int { return t.used }

// Queue returns the keys of one shard.
func (t *ShardQueues[K]) Queue(i int) *Batch[K] { return &t.batches[i] }

// Position returns how many keys were added to the ShardQueues before the one in a row of b.
func (b *batch) Position(row int) int32 { return b.items[row].row }
