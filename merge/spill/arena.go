package spill

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
)

// A record is an element as the sorter sees it.
type record struct{ key, value []byte }

// appendTo appends r as it lies in an arena and in a file: two lengths, and then the bytes.
func (r record) appendTo(buf []byte) []byte {
	buf = binary.AppendUvarint(binary.AppendUvarint(buf, uint64(len(r.key))), uint64(len(r.value)))
	return append(append(buf, r.key...), r.value...)
}

// maxSize bounds what appendTo appends.
func (r record) maxSize() int { return len(r.key) + len(r.value) + 2*binary.MaxVarintLen64 }

// parseRecord returns the record that data begins with, and its size. If data is too short for
// it, the size is more than that of data, and the record is zero.
func parseRecord(data []byte) (r record, size int) {
	var keySize, valueSize uint64
	if len(data) >= 2 && data[0]|data[1] < 0x80 {
		keySize, valueSize, size = uint64(data[0]), uint64(data[1]), 2
	} else {
		var first, second int
		keySize, first = binary.Uvarint(data)
		valueSize, second = binary.Uvarint(data[max(first, 0):])
		if size = first + second; first <= 0 || second <= 0 {
			return r, len(data) + 1
		}
	}
	keyEnd := size + int(keySize)
	if end := keyEnd + int(valueSize); end <= len(data) {
		return record{data[size:keyEnd], data[keyEnd:end]}, end
	}
	return r, keyEnd + int(valueSize)
}

// word returns 8 bytes of key from an offset, with zeros after its end.
func word(key []byte, from int) uint64 {
	if cap(key) >= from+8 { // as it is for all but the last record in a buffer
		return binary.BigEndian.Uint64(key[from:from+8]) &^ (math.MaxUint64 >> (8 * min(max(len(key)-from, 0), 8)))
	}
	var padded [8]byte
	copy(padded[:], key[min(from, len(key)):])
	return binary.BigEndian.Uint64(padded[:])
}

// An arena holds records as bytes, which the collector need not look into, and sorts small
// entries in their place. It grows as records come, and is used again once they are written.
type arena struct {
	limit   int
	chunks  [][]byte
	filling int // the first chunk that may have room
	entries []entry
	scratch []entry
	size    int // of the records and their entries
}

type entry struct {
	word          uint64 // the 8 bytes of the key by which it is being sorted
	chunk, offset uint32
}

// entrySize is the memory that a record takes beside its bytes: an entry, its place in scratch,
// and half as much again for the room that a growing slice has.
const entrySize = 40

const maxChunk = 1 << 20

// fits reports whether a can take r. An empty arena takes any record.
func (a *arena) fits(r record) bool {
	return a.size == 0 || a.size+len(r.key)+len(r.value)+entrySize <= a.limit
}

func (a *arena) add(r record) {
	for need := r.maxSize(); a.filling == len(a.chunks) || cap(a.chunks[a.filling])-len(a.chunks[a.filling]) < need; {
		if a.filling < len(a.chunks) && len(a.chunks[a.filling]) > 0 {
			a.size += cap(a.chunks[a.filling]) - len(a.chunks[a.filling])
			a.filling++
			continue
		}
		fresh := make([]byte, 0, max(need, min(max(a.size/2, 1024), maxChunk, a.limit/8)))
		if a.filling < len(a.chunks) {
			a.chunks[a.filling] = fresh // in place of a spare one that is too small
		} else {
			a.chunks = append(a.chunks, fresh)
		}
	}
	chunk := &a.chunks[a.filling]
	offset := len(*chunk)
	*chunk = r.appendTo(*chunk)
	a.entries = append(a.entries, entry{word(r.key, 0), uint32(a.filling), uint32(offset)})
	a.size += len(*chunk) - offset + entrySize
}

// bytes returns the record of e, and its bytes as they are stored.
func (a *arena) bytes(e entry) (record, []byte) {
	data := a.chunks[e.chunk][e.offset:]
	r, size := parseRecord(data)
	return r, data[:size]
}

// prefetch brings the start of some records into the cache. Once sorted they lie all over memory, and
// reads in a tight loop wait for it together. Go has no prefetch, so the sum keeps the reads in.
//
//go:noinline
func (a *arena) prefetch(entries []entry) (sum byte) {
	const cacheLine = 64
	for _, e := range entries {
		data := a.chunks[e.chunk][e.offset:]
		sum += data[0] + data[min(cacheLine, len(data)-1)] + data[min(2*cacheLine, len(data)-1)]
	}
	return sum
}

// reset empties a. It keeps no more chunks than its limit allows, which one large record exceeds.
func (a *arena) reset() {
	kept := 0
	a.chunks = slices.DeleteFunc(a.chunks, func(chunk []byte) bool {
		kept += cap(chunk)
		return kept > a.limit
	})
	for i := range a.chunks {
		a.chunks[i] = a.chunks[i][:0]
	}
	a.filling, a.entries, a.size = 0, a.entries[:0], 0
}

// sort puts the entries in the order of their keys, and keeps that of equal ones.
func (a *arena) sort(scope *cancel.Scope) error {
	a.scratch = slices.Grow(a.scratch[:0], len(a.entries))
	return a.sortFrom(scope, a.entries, 0)
}

// sortFrom sorts entries whose keys agree before an offset, and whose words are those from there.
func (a *arena) sortFrom(scope *cancel.Scope, entries []entry, from int) error {
	for len(entries) > 1 {
		if len(entries) <= 40 {
			insertionSort(entries)
		} else if err := radixSort(scope, entries, a.scratch[:len(entries)]); err != nil {
			return err
		}
		// Entries with the same word go on to the next 8 bytes. The last such group is left to the
		// loop, so that long equal keys do not recurse.
		for start, end := 0, 1; ; start, end = end, end+1 {
			for end < len(entries) && entries[end].word == entries[start].word {
				end++
			}
			tied := a.advance(entries[start:end], from+8)
			if end == len(entries) {
				entries, from = tied, from+8
				break
			}
			if len(tied) > 0 {
				if err := a.sortFrom(scope, tied, from+8); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// advance loads the words of tied entries from an offset. It returns nil if they are in order
// already: no key begins with another, so if one has ended, all are equal.
func (a *arena) advance(tied []entry, from int) []entry {
	if len(tied) < 2 {
		return nil
	}
	for i := range tied {
		r, _ := a.bytes(tied[i])
		if len(r.key) <= from {
			return nil
		}
		tied[i].word = word(r.key, from)
	}
	return tied
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// radixSort sorts by each byte in which the words differ, from the least significant.
func radixSort(scope *cancel.Scope, entries, scratch []entry) error {
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	from, to := entries, scratch
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		if err := scope.Check(); err != nil {
			return err
		}
		var places [256]int
		for _, e := range from {
			places[byte(e.word>>shift)]++
		}
		next := 0
		for b, count := range places {
			places[b], next = next, next+count
		}
		for _, e := range from {
			place := &places[byte(e.word>>shift)]
			to[*place] = e
			*place++
		}
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
	return nil
}
