package rf

import (
	"hash/maphash"
	"maps"
	"math/bits"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/arg"
	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/keyed/keys"
	"github.com/transduce/transduce/internal/value/mem"
)

// ToMap returns a map of the keys and values that f gives. The last value for
// a key wins, and of equal keys the map has the first. Its memory is in proportion to the number of distinct keys.
func ToMap[T any, K comparable, V any](f func(T) (K, V)) Reducer[T, map[K]V] {
	arg.Func(f != nil, "rf.ToMap")
	if kind := keys.KindOf[K](); kind.IsLoose() {
		return toLooseMap(f, kind)
	}
	pool := newChunkPool[lo.Entry[K, V]]()
	return basic(reducers.Basic[T, mapBuilder[K, V], map[K]V]{
		Name: "rf.ToMap",
		Init: func() mapBuilder[K, V] { return mapBuilder[K, V]{entries: map[K]V{}} },
		Step: func(all *reducers.Slots[mapBuilder[K, V]]) func(T) error {
			return func(v T) error {
				key, value := f(v)
				all.Current().set(key, value, pool)
				return nil
			}
		},
		Merge: func(left, right *mapBuilder[K, V]) { left.absorb(right, pool) },
		Result: func(b *mapBuilder[K, V]) (map[K]V, error) {
			b.flush(pool)
			return b.entries, nil
		},
		Serialize: func(c reducers.StateCodec, b *mapBuilder[K, V]) {
			b.flush(pool)
			if c.Value(&b.entries); b.entries == nil {
				b.entries = map[K]V{}
			}
		},
	})
}

// toLooseMap is ToMap for keys that a Go map would keep apart, though they are equal.
func toLooseMap[T any, K comparable, V any](f func(T) (K, V), kind *keys.Kind) Reducer[T, map[K]V] {
	return basic(reducers.Basic[T, numbered[K, V], map[K]V]{
		Name: "rf.ToMap",
		Init: func() numbered[K, V] { return numbered[K, V]{keys: keys.Table[K]{Kind: kind}} },
		Step: func(all *reducers.Slots[numbered[K, V]]) func(T) error {
			return func(v T) error {
				all.Current().set(f(v))
				return nil
			}
		},
		Merge: func(left, right *numbered[K, V]) { right.each(left.set) },
		Result: func(n *numbered[K, V]) (map[K]V, error) {
			result := make(map[K]V, len(n.values))
			n.each(func(key K, value V) { result[key] = value })
			return result, nil
		},
		Serialize: func(c reducers.StateCodec, n *numbered[K, V]) {
			if d, ok := c.(*describer); ok {
				d.Key(new(map[K]V))
				return
			}
			// A slice of entries has the bytes of a map, and keeps their order.
			var entries []lo.Entry[K, V]
			if !c.Reading() {
				entries = make([]lo.Entry[K, V], 0, len(n.values))
				n.each(func(key K, value V) { entries = append(entries, lo.Entry[K, V]{Key: key, Value: value}) })
			}
			if c.Value(&entries); c.Reading() {
				n.keys.Kind = kind
				for _, e := range entries {
					n.set(e.Key, e.Value)
				}
			}
		},
	})
}

// numbered has a value for the number of each key.
type numbered[K comparable, V any] struct {
	keys   keys.Table[K]
	values []V
}

func (n *numbered[K, V]) set(key K, value V) {
	if i, isNew := n.keys.Number(key); isNew {
		n.values = append(mem.Grow(n.values), value)
	} else {
		n.values[i] = value
	}
}

func (n *numbered[K, V]) each(f func(K, V)) {
	for i, value := range n.values {
		var key K
		n.keys.Key(i, &key)
		f(key, value)
	}
}

// A mapBuilder spares a large map from growing, which inserts all its entries again. While most keys are new it only lists
// the entries, and in the end makes a map of the right size. While keys repeat, it inserts them at once.
type mapBuilder[K comparable, V any] struct {
	entries map[K]V
	backlog *backlog[K, V] // what came after the entries, or nil
	flushed int            // how many entries there were after the last flush
}

type backlog[K comparable, V any] struct {
	list[lo.Entry[K, V]]
	count int
	keys  keyCounter // of the map and the list together
}

// smallMap is the size up to which a map is cheap to grow, and is also how often a backlog is checked.
const smallMap = 1024

var keySeed = maphash.MakeSeed()

func (b *mapBuilder[K, V]) set(key K, value V, pool *chunkPool[lo.Entry[K, V]]) {
	if later := b.backlog; later != nil {
		later.keys.add(maphash.Comparable(keySeed, key))
		later.add(lo.Entry[K, V]{Key: key, Value: value}, pool)
		if later.count++; later.count%smallMap == 0 {
			b.flushIfRepeating(pool)
		}
		return
	}
	if b.entries[key] = value; len(b.entries) >= smallMap+2*b.flushed {
		b.backlog = new(backlog[K, V])
		for key := range b.entries {
			b.backlog.keys.add(maphash.Comparable(keySeed, key))
		}
	}
}

func (b *mapBuilder[K, V]) absorb(right *mapBuilder[K, V], pool *chunkPool[lo.Entry[K, V]]) {
	for key, value := range right.entries {
		b.set(key, value, pool)
	}
	if later := right.backlog; later != nil && b.backlog != nil {
		b.backlog.absorb(&later.list, pool)
		b.backlog.count += later.count
		b.backlog.keys.absorb(&later.keys)
		b.flushIfRepeating(pool)
	} else if later != nil {
		for some := range later.drain(pool) {
			for _, e := range some {
				b.set(e.Key, e.Value, pool)
			}
		}
	}
}

func (b *mapBuilder[K, V]) flushIfRepeating(pool *chunkPool[lo.Entry[K, V]]) {
	if (len(b.entries)+b.backlog.count)/2 > b.backlog.keys.estimate() {
		b.flush(pool)
	}
}

// flush moves the backlog, if there is one, into the map.
func (b *mapBuilder[K, V]) flush(pool *chunkPool[lo.Entry[K, V]]) {
	if b.backlog == nil {
		return
	}
	if size := min(b.backlog.keys.estimate(), len(b.entries)+b.backlog.count); size > 2*len(b.entries) {
		larger := make(map[K]V, size)
		maps.Copy(larger, b.entries)
		b.entries = larger
	}
	for some := range b.backlog.drain(pool) {
		for i := range some {
			b.entries[some[i].Key] = some[i].Value
		}
	}
	b.backlog, b.flushed = nil, len(b.entries)
}

// A keyCounter is a HyperLogLog. It estimates how many distinct hashes it was given, with a standard error
// of 6.5% if there are at least smallMap.
type keyCounter [256]uint8

func (c *keyCounter) add(hash uint64) {
	c[uint8(hash)] = max(c[uint8(hash)], uint8(bits.LeadingZeros64(hash|0xff)+1))
}

func (c *keyCounter) absorb(other *keyCounter) {
	for i := range c {
		c[i] = max(c[i], other[i])
	}
}

func (c *keyCounter) estimate() int {
	const registers, bias = float64(len(c)), 0.718
	sum := 0.0
	for _, rank := range c {
		sum += 1 / float64(int64(1)<<rank)
	}
	return int(bias * registers * registers / sum)
}
