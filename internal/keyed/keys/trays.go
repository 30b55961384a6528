package keys

import "github.com/transduce/transduce/internal/value/mem"

// Trays holds keys in a Batch for each shard, so that each shard finds its own side by side in memory.
type Trays[K comparable] struct {
	kind    *Kind
	used    int // how many of the batches: all, or else one
	rows    int32
	bytes   int
	scratch []byte
	batches [Shards]Batch[K]
}

// Reset empties t, which then takes keys of the given kind. Unless sharded, all go in the first tray.
func (t *Trays[K]) Reset(kind *Kind, sharded bool) {
	for i := range t.used {
		t.batches[i].Reset()
	}
	if t.kind, t.used, t.rows, t.bytes = kind, 1, 0, 0; sharded {
		t.used = Shards
	}
}

// Add adds a key, and returns its tray.
func (t *Trays[K]) Add(key K) (tray int) {
	p, long := t.kind.probe(mem.To(&key), &t.scratch)
	hash := p.hash()
	tray = int(hash>>(32-shardBits)) & (t.used - 1)
	t.batches[tray&(Shards-1)].add(item{p, hash, t.rows}, long)
	t.rows, t.bytes = t.rows+1, t.bytes+24+len(long)
	if t.kind.kept {
		t.batches[tray].keep(t.kind, key)
		t.bytes += 24 + len(long) // for the key itself, which is about as large
	}
	return tray
}

// Len returns how many keys have been added.
func (t *Trays[K]) Len() int { return int(t.rows) }

// Bytes returns about how much memory they take.
func (t *Trays[K]) Bytes() int { return t.bytes }

// Count returns the number of trays.
func (t *Trays[K]) Count() int { return t.used }

// Tray returns the keys of one tray.
func (t *Trays[K]) Tray(i int) *Batch[K] { return &t.batches[i] }

// Position returns how many keys were added to the Trays before the one in a row of b.
func (b *batch) Position(row int) int32 { return b.items[row].row }
