package keys

import "slices"

// An arena holds the bytes of keys by their numbers. Bytes that it has given out never change.
type arena struct {
	chunks []chunk
	huge   map[int][]byte // the keys that would make a chunk too large
}

// A chunk has the bytes of some consecutive keys, which are all that a string of one keeps alive.
type chunk struct {
	bytes []byte
	ends  []uint32
}

const chunkKeys, hugeBytes = 256, 1 << 10

func (a *arena) add(text string) {
	last := len(a.chunks) - 1
	if last < 0 {
		a.chunks, last = append(a.chunks, chunk{}), 0 // which grows as it is filled, so that a small table is small
	} else if full := a.chunks[last]; len(full.ends) == chunkKeys {
		a.chunks, last = append(a.chunks, chunk{slices.Grow([]byte(nil), len(full.bytes)*65/64), make([]uint32, 0, chunkKeys)}), last+1
	}
	c := &a.chunks[last]
	if len(text) < hugeBytes {
		c.bytes = append(c.bytes, text...)
	} else {
		if a.huge == nil {
			a.huge = map[int][]byte{}
		}
		a.huge[last*chunkKeys+len(c.ends)] = []byte(text)
	}
	c.ends = append(c.ends, uint32(len(c.bytes)))
}

func (a *arena) at(number int) []byte {
	c, i, start := &a.chunks[uint(number)/chunkKeys], uint(number)%chunkKeys, uint32(0)
	if i > 0 {
		start = c.ends[i-1]
	}
	if start == c.ends[i] {
		return a.huge[number] // or nil, for an empty key
	}
	return c.bytes[start:c.ends[i]]
}
