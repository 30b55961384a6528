package keys

import (
	"bytes"
	"hash/maphash"

	"github.com/transduce/transduce/internal/value/mem"
)

// A stackBuffer lets a key be packed with no allocation, unless it is large, and with no buffer that goroutines would share.
type stackBuffer [128]byte

// pack hides b from the compiler, which would move it to the heap because Kind.pack is recursive.
func (b *stackBuffer) pack(kind *Kind, key mem.Pointer) []byte {
	return kind.pack(mem.As[stackBuffer](mem.To(b).NoEscape())[:0], key)
}

// Equal reports whether two keys of the given Kind are equal.
func Equal[K comparable](kind *Kind, a, b K) bool {
	return a == b || kind.loose && equalLoosely(kind, a, b)
}

func equalLoosely[K comparable](kind *Kind, a, b K) bool {
	return needsPacking(kind, a) && kind.packAlike(mem.To(&a), mem.To(&b))
}

// needsPacking reports whether a key of a loose Kind may equal one that it is not == to.
func needsPacking[K comparable](kind *Kind, key K) bool {
	same := key
	return kind.beyondNaN || same != key
}

func (k *Kind) packAlike(a, b mem.Pointer) bool {
	var first, second stackBuffer
	return bytes.Equal(first.pack(k, a), second.pack(k, b))
}

// hashLoosely returns a hash that is the same for equal keys of a loose Kind.
func hashLoosely[K comparable](kind *Kind, key K) uint64 {
	if !needsPacking(kind, key) {
		return maphash.Comparable(longSeed, key)
	}
	var buf stackBuffer
	return maphash.Bytes(longSeed, buf.pack(kind, mem.To(&key)))
}

// A Map is a map whose keys are equal by this package's rule. Unlike a Table, it can delete them, and can be read concurrently.
type Map[K comparable, V any] struct {
	kind   *Kind
	plain  map[K]V
	packed map[string]keyed[K, V] // in place of that, for a loose Kind
}

// A keyed keeps alive any address that has been packed.
type keyed[K, V any] struct {
	key   K
	value V
}

// NewMap returns an empty Map for keys of the given Kind.
func NewMap[K comparable, V any](kind *Kind) *Map[K, V] {
	if kind.loose {
		return &Map[K, V]{kind: kind, packed: map[string]keyed[K, V]{}}
	}
	return &Map[K, V]{plain: map[K]V{}}
}

// Get returns the value for key, and whether there is one.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if m.plain == nil {
		return m.getPacked(key)
	}
	value, ok = m.plain[key]
	return value, ok
}

func (m *Map[K, V]) getPacked(key K) (V, bool) {
	var buf stackBuffer
	entry, ok := m.packed[string(buf.pack(m.kind, mem.To(&key)))]
	return entry.value, ok
}

// Set sets the value for key.
func (m *Map[K, V]) Set(key K, value V) {
	if m.plain != nil {
		m.plain[key] = value
		return
	}
	var buf stackBuffer
	m.packed[string(buf.pack(m.kind, mem.To(&key)))] = keyed[K, V]{key, value}
}

// Delete removes key.
func (m *Map[K, V]) Delete(key K) {
	if m.plain != nil {
		delete(m.plain, key)
		return
	}
	var buf stackBuffer
	delete(m.packed, string(buf.pack(m.kind, mem.To(&key))))
}
