package mmapvec

import (
	"bytes"
	"cmp"
	"math/bits"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/transduce/transduce/internal/file/lines"
)

const (
	blockBytes     = 256
	blocksPerGroup = 128 // so that a count within a group fits in 16 bits
	groupBytes     = blockBytes * blocksPerGroup
	groupsPerTask  = 128
	endsPerHint    = 1024
)

// An index finds the kth line end of a text. It stores counts and not offsets,
// so it is under 2% of the text at any line length, and it is built by the
// vectorised bytes.Count. A separator belongs to the block in which it begins.
type index struct {
	lines.Separator
	text []byte // mapped

	hints  []uint32 // the group of line end 0, endsPerHint, 2*endsPerHint and so on
	groups []int    // the line ends before each group, and then in all
	blocks []uint16 // the line ends before each block, within its group
	// carries is, for a separator that overlaps itself, how far into each block
	// one from the block before reaches.
	carries []uint8
}

func newIndex(m *mapping, sep lines.Separator) (*index, error) {
	x := &index{Separator: sep, text: m.data[m.start:]}
	x.blocks = make([]uint16, divideUp(len(x.text), blockBytes))
	x.groups = make([]int, divideUp(len(x.text), groupBytes)+1)
	if sep.Overlaps {
		x.carries = make([]uint8, len(x.blocks))
	}
	// Each group is counted as if nothing reached into it, and mended if so.
	reach := make([]uint8, len(x.groups)) // into each group
	if err := x.countAll(m, reach); err != nil {
		return nil, err
	}
	err := m.guarded(func() error {
		for g := range len(x.groups) - 1 {
			if reach[g] > 0 {
				x.groups[g+1], reach[g+1] = x.count(g, reach[g])
			}
			x.groups[g+1] += x.groups[g]
		}
		return m.check()
	})
	x.hints = make([]uint32, 0, divideUp(x.ends(), endsPerHint))
	for g, upTo := range x.groups[1:] {
		for len(x.hints) < divideUp(upTo, endsPerHint) {
			x.hints = append(x.hints, uint32(g))
		}
	}
	return x, err
}

func divideUp(n, by int) int { return n/by + min(n%by, 1) }

// countAll counts every group, on all cores. Tasks are taken one at a time, where internal/engine/pool would
// give each worker many, so a file that is not in memory is read from front to back.
func (x *index) countAll(m *mapping, reach []uint8) error {
	groups := len(x.groups) - 1
	errs := make([]error, min(runtime.GOMAXPROCS(0), divideUp(groups, groupsPerTask)))
	var taken atomic.Int64
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			errs[i] = m.guarded(func() error {
				for {
					first := int(taken.Add(groupsPerTask)) - groupsPerTask
					if first >= groups {
						return nil
					}
					for g := first; g < min(first+groupsPerTask, groups); g++ {
						x.groups[g+1], reach[g+1] = x.count(g, 0)
					}
				}
			})
		})
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// window returns block b, and what a separator that begins in it can cover.
func (x *index) window(b int) []byte {
	rest := x.text[b*blockBytes:]
	return rest[:min(len(rest), blockBytes+len(x.Bytes)-1)]
}

// count fills in the blocks of group g, given how far a separator reaches into
// it. It returns its line ends, and how far one reaches into the next.
func (x *index) count(g int, carry uint8) (ends int, reach uint8) {
	for b := g * blocksPerGroup; b < min((g+1)*blocksPerGroup, len(x.blocks)); b++ {
		x.blocks[b] = uint16(ends)
		window := x.window(b)
		if !x.Overlaps {
			ends += bytes.Count(window, x.Bytes)
			continue
		}
		x.carries[b] = carry
		at := int(carry)
		for i := x.Index(window[at:]); i >= 0; i = x.Index(window[at:]) {
			ends, at = ends+1, at+i+len(x.Bytes)
		}
		carry = uint8(max(at-blockBytes, 0))
	}
	return ends, carry
}

func (x *index) ends() int { return x.groups[len(x.groups)-1] }

func (x *index) bytes() int {
	return 4*len(x.hints) + bits.UintSize/8*len(x.groups) + 2*len(x.blocks) + len(x.carries)
}

// start returns the offset of line i, which is the end of the text if there is
// no such line, or -1 if the text has changed. It touches the mapping.
func (x *index) start(i int) int {
	if i == 0 {
		return 0
	}
	if i > x.ends() {
		return len(x.text)
	}
	b, skip := x.locate(i - 1)
	window, at := x.window(b), 0
	if x.Overlaps {
		at = int(x.carries[b])
	}
	if bytes.Count(window[at:], x.Bytes) != x.endsBefore(b+1)-x.endsBefore(b) {
		return -1
	}
	for range skip + 1 {
		found := x.Index(window[at:])
		if found < 0 {
			return -1
		}
		at += found + len(x.Bytes)
	}
	return b*blockBytes + at
}

// endsBefore returns how many line ends there are before block b, which may be the one after the last.
func (x *index) endsBefore(b int) int {
	if b == len(x.blocks) {
		return x.ends()
	}
	return x.groups[b/blocksPerGroup] + int(x.blocks[b])
}

// mayEndAt reports whether the index agrees that the separator of line i ends at an offset, or that the text does.
func (x *index) mayEndAt(i, end int) bool {
	if i == x.ends() {
		return end == len(x.text)
	}
	b := max(end-len(x.Bytes), 0) / blockBytes
	return x.endsBefore(b) <= i && i < x.endsBefore(b+1)
}

// locate returns the block of line end k, and how many precede it there. The
// search spans endsPerHint lines, so it does not grow with the file.
func (x *index) locate(k int) (block, skip int) {
	hint := k / endsPerHint
	g, last := int(x.hints[hint]), len(x.groups)-2
	if hint+1 < len(x.hints) {
		last = int(x.hints[hint+1])
	}
	g += sort.Search(last-g, func(i int) bool { return x.groups[g+i+1] > k })

	k -= x.groups[g]
	blocks := x.blocks[g*blocksPerGroup:]
	blocks = blocks[:min(len(blocks), blocksPerGroup)]
	// Lines tend to be alike, so walking from a guess touches one cache line
	// where a binary search would touch three.
	b := k * len(blocks) / (x.groups[g+1] - x.groups[g])
	for int(blocks[b]) > k {
		b--
	}
	for b+1 < len(blocks) && int(blocks[b+1]) <= k {
		b++
	}
	return g*blocksPerGroup + b, k - int(blocks[b])
}
