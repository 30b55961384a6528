package rf

import (
	"iter"
	"reflect"
	"slices"
	"sync"

	"github.com/transduce/transduce/internal/engine/reducers"
	"github.com/transduce/transduce/internal/value/mem"
)

// A list holds elements in order. A short one is just a slice. A long one is in chunks, so that neither growing
// nor merging copies it. The zero value is empty.
type list[T any] struct {
	last *chunk[T] // of a ring, so its next is the first
	tail []T       // the elements after those of the chunks
}

type chunk[T any] struct {
	items []T
	next  *chunk[T]
}

const (
	chunkBytes = 8 << 10
	// mostSpareChunks is how many chunks of one list are used again. A pool would keep a huge list alive for too long.
	mostSpareChunks = 2048
)

// A chunkPool supplies the lists of one reducer, so that a run leaves its chunks to the next and not to the garbage collector.
type chunkPool[T any] struct {
	length int // of a chunk
	spares sync.Pool
}

func newChunkPool[T any]() *chunkPool[T] {
	return &chunkPool[T]{length: max(chunkBytes/max(int(reflect.TypeFor[T]().Size()), 1), 1)}
}

func (l *list[T]) add(v T, pool *chunkPool[T]) {
	if len(l.tail) == cap(l.tail) {
		l.grow(pool)
	}
	l.tail = append(l.tail, v)
}

// grow makes room in a tail that is full.
func (l *list[T]) grow(pool *chunkPool[T]) {
	if len(l.tail) < pool.length {
		l.tail = mem.Grow(l.tail)
		return
	}
	c, ok := pool.spares.Get().(*chunk[T])
	if !ok {
		c = &chunk[T]{items: slices.Grow([]T(nil), pool.length)}
	}
	c.items, c.next, l.tail = l.tail, c, c.items
	l.link(c)
}

// link adds the ring that ends with last to the chunks of l.
func (l *list[T]) link(last *chunk[T]) {
	if l.last != nil {
		l.last.next, last.next = last.next, l.last.next
	}
	l.last = last
}

// absorb adds the elements of right, which must not be used again.
func (l *list[T]) absorb(right *list[T], pool *chunkPool[T]) {
	if right.last == nil {
		for _, v := range right.tail {
			l.add(v, pool)
		}
		return
	}
	if len(l.tail) > 0 {
		c := &chunk[T]{items: l.tail}
		c.next = c
		l.link(c)
	}
	l.link(right.last)
	l.tail = right.tail
}

// drain gives the elements in order, some at a time, and leaves l empty. Each slice is valid only until the next.
func (l *list[T]) drain(pool *chunkPool[T]) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		last, tail := l.last, l.tail
		*l = list[T]{}
		var next *chunk[T]
		if last != nil {
			next, last.next = last.next, nil
		}
		for count := 0; next != nil; count++ {
			c := next
			if next = c.next; !yield(c.items) {
				return
			}
			if count < mostSpareChunks && pool.length <= cap(c.items) && cap(c.items) <= 2*pool.length {
				clear(c.items)
				c.items, c.next = c.items[:0], nil
				pool.spares.Put(c)
			}
		}
		yield(tail)
	}
}

// slice returns the elements. If there are chunks, it first replaces them with one slice of the exact size.
func (l *list[T]) slice(pool *chunkPool[T]) []T {
	if l.last == nil {
		return l.tail
	}
	count := len(l.tail) + len(l.last.items)
	for c := l.last.next; c != l.last; c = c.next {
		count += len(c.items)
	}
	all := mem.Populate(make([]T, count))[:0]
	for some := range l.drain(pool) {
		all = append(all, some...)
	}
	l.tail = all
	return all
}

// serialize passes l through c as one []T.
func (l *list[T]) serialize(c reducers.StateCodec, pool *chunkPool[T]) {
	l.slice(pool)
	c.Value(&l.tail)
}
