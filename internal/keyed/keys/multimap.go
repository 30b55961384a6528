package keys

import (
	"errors"
	"hash/maphash"
	"math/bits"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/pool"
	"github.com/transduce/transduce/internal/value/mem"
)

// ManyRows is the size from which a Multimap is taken not to fit in the cache. Tests lower it.
var ManyRows = 1 << 15

// A Multimap holds rows, each a key with a value, and finds those of a key in the order in which they were added.
// It serves joins, so a key that is NULL finds none.
// It is filled, then indexed, and from then on only read, which may be done concurrently.
//
// Unlike a Table it copies no key. Each lies beside its value, so a match costs two reads of memory.
type Multimap[K comparable, V any] struct {
	Kind   *Kind
	chunks [][]Row[K, V] // never grown, so a row stays where it was added
	hashes []chunkHashes // by chunk, until Index
	count  int
	shards []index // one, or Shards; an entry has the ID of the first row with its key
}

// A Row is a value with its key.
type Row[K comparable, V any] struct {
	Next  RowID // the next row with the same key
	Value V
	key   K // at the other end from Next, so that reading both fetches most rows whole
}

// A RowID is one more than the number of a row's chunk, times chunkRows, and its place there. It is 0 for no row.
type RowID uint32

const (
	chunkRows = 1 << 12
	maxChunks = 1<<32/chunkRows - 1
)

// chunkHashes has the hash of each row of a chunk. Sorting turns those into entries of an index, by shard.
type chunkHashes struct {
	all    []uint64
	starts [Shards + 1]uint16
}

// Hash returns the hash under which m has key. It panics if key cannot be compared.
func (m *Multimap[K, V]) Hash(key K) uint64 {
	if m.Kind.loose {
		return hashLoosely(m.Kind, key)
	}
	return maphash.Comparable(longSeed, key)
}

// Add adds a row.
func (m *Multimap[K, V]) Add(key K, value V) {
	hash, last := m.Hash(key), len(m.chunks)-1
	if last < 0 || len(m.chunks[last]) == cap(m.chunks[last]) {
		size := min(max(m.count, 16), chunkRows)
		m.chunks = append(m.chunks, mem.Populate(make([]Row[K, V], size))[:0])
		m.hashes = append(m.hashes, chunkHashes{all: make([]uint64, 0, size)})
		last++
	}
	m.chunks[last] = append(m.chunks[last], Row[K, V]{Value: value, key: key})
	m.hashes[last].all = append(m.hashes[last].all, hash)
	m.count++
}

// Append moves the rows of later to the end of m, and returns m.
func (m *Multimap[K, V]) Append(later *Multimap[K, V]) *Multimap[K, V] {
	m.chunks, m.hashes, m.count = append(m.chunks, later.chunks...), append(m.hashes, later.hashes...), m.count+later.count
	return m
}

// isLarge reports whether m has ManyRows.
func (m *Multimap[K, V]) isLarge() bool { return m.count >= ManyRows }

// GainsFromBatches reports whether m has so many rows that FindAll is faster than Find.
func (m *Multimap[K, V]) GainsFromBatches() bool { return m.count >= ManyRows/32 }

var errTooManyRows = errors.New("too many elements to hold in memory; use spill.Join")

// Index makes m ready to be read. It starts goroutines only if there are several workers.
func (m *Multimap[K, V]) Index(scope *cancel.Scope, workers int) error {
	if len(m.chunks) > maxChunks {
		return errTooManyRows
	}
	shards := Shards
	if !m.isLarge() {
		shards, workers = 1, 1
	}
	m.shards = make([]index, shards)
	err := eachShard(scope, workers, shards, func(share int) {
		var scratch []uint64
		for chunk := share; chunk < len(m.hashes); chunk += shards {
			scratch = m.hashes[chunk].sort(chunk, shards, scratch)
		}
	})
	if err == nil {
		err = eachShard(scope, workers, shards, m.fill)
	}
	m.hashes = nil
	return err
}

func eachShard(scope *cancel.Scope, workers, shards int, f func(shard int)) (err error) {
	do := func(shard int) error {
		f(shard)
		return scope.Check()
	}
	if workers > 1 {
		return pool.Each(workers, shards, do)
	}
	for shard := 0; shard < shards && err == nil; shard++ {
		err = do(shard)
	}
	return err
}

func shardOf(hash uint64, shards int) int { return int(hash>>32) & (shards - 1) }

// sort returns scratch, which it may have grown.
func (h *chunkHashes) sort(chunk, shards int, scratch []uint64) []uint64 {
	var next [Shards]uint16
	for _, hash := range h.all {
		next[shardOf(hash, shards)]++
	}
	for shard, count := range next {
		next[shard], h.starts[shard+1] = h.starts[shard], h.starts[shard]+count
	}
	scratch = append(scratch[:0], h.all...)
	for i, hash := range scratch {
		at := &next[shardOf(hash, shards)]
		h.all[*at] = hash<<32 | uint64(rowID(chunk, i))
		*at++
	}
	return scratch
}

func (h *chunkHashes) of(shard int) []uint64 { return h.all[h.starts[shard]:h.starts[shard+1]] }

// fill builds the index of one shard. It goes from the last row to the first, and puts each before those of its key.
func (m *Multimap[K, V]) fill(shard int) {
	count := 0
	for i := range m.hashes {
		count += len(m.hashes[i].of(shard))
	}
	room := count + count/2
	if !m.isLarge() {
		room = 3 * count // in the cache, a second probe is the main cost
	}
	x := &m.shards[shard]
	x.long = mem.Populate(make([]uint64, 1<<bits.Len(uint(room))))
	for chunk := len(m.hashes) - 1; chunk >= 0; chunk-- {
		entries := m.hashes[chunk].of(shard)
		for i := len(entries) - 1; i >= 0; i-- {
			row := m.Row(RowID(entries[i]))
			e := x.findLong(uint32(entries[i]>>32), func(n int) bool { return Equal(m.Kind, m.Row(RowID(n+1)).key, row.key) })
			if *e != 0 {
				row.Next = RowID(*e)
			}
			*e = entries[i]
		}
	}
}

func rowID(chunk, place int) RowID { return RowID(chunk)*chunkRows + RowID(place) + 1 }

// Row returns the row with the given ID.
func (m *Multimap[K, V]) Row(id RowID) *Row[K, V] {
	return &m.chunks[(id-1)/chunkRows][(id-1)%chunkRows]
}

// MaxID returns a number that no ID exceeds.
func (m *Multimap[K, V]) MaxID() RowID { return RowID(len(m.chunks)) * chunkRows }

// After returns the row that was added after id, or 0. After 0 comes the first.
func (m *Multimap[K, V]) After(id RowID) RowID {
	chunk, place := int(id/chunkRows), int(id%chunkRows)
	if chunk < len(m.chunks) && place == len(m.chunks[chunk]) {
		chunk, place = chunk+1, 0
	}
	if chunk == len(m.chunks) {
		return 0
	}
	return rowID(chunk, place)
}

// Find returns the first row with key, or 0.
func (m *Multimap[K, V]) Find(key K) RowID {
	if m.Kind.loose || m.Kind.Nullable() {
		return m.findByRule(key, m.Hash(key))
	}
	hash := maphash.Comparable(longSeed, key)
	x := &m.shards[shardOf(hash, len(m.shards))]
	return RowID(*x.findLong(uint32(hash), func(n int) bool { return m.Row(RowID(n+1)).key == key }))
}

// findByRule is Find for any Kind, with the Hash given.
func (m *Multimap[K, V]) findByRule(key K, hash uint64) RowID {
	if m.Kind.IsNull(mem.To(&key)) {
		return 0
	}
	x := &m.shards[shardOf(hash, len(m.shards))]
	return RowID(*x.findLong(uint32(hash), func(n int) bool { return Equal(m.Kind, m.Row(RowID(n+1)).key, key) }))
}

// A Lookup is a key to be found, with its Hash.
type Lookup[K comparable] struct {
	Key   K
	Hash  uint64
	First RowID // what FindAll has found
}

// FindAll is Find for several keys. Each of its loops makes reads that do not depend on each other, and so wait for memory together.
func (m *Multimap[K, V]) FindAll(lookups []Lookup[K]) {
	for i := range lookups {
		l := &lookups[i]
		l.First = RowID(m.shards[shardOf(l.Hash, len(m.shards))].touch(probe{}, uint32(l.Hash)))
	}
	for i := range lookups {
		l := &lookups[i]
		l.First = RowID(*m.shards[shardOf(l.Hash, len(m.shards))].findLong(uint32(l.Hash), func(int) bool { return true }))
	}
	nullable := m.Kind.Nullable()
	for i := range lookups {
		// The row seldom has another key with the same hash. Next is never the row itself, and is read to fetch it.
		if l := &lookups[i]; l.First != 0 {
			if row := m.Row(l.First); row.Next == l.First || row.key != l.Key || nullable {
				l.First = m.findByRule(l.Key, l.Hash)
			}
		}
	}
}
