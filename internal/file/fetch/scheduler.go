// Package fetch reads files on a slow link ahead of need.
//
// A reader says which ranges it will read, as a list of sections. The Scheduler of the run cuts those into chunks, each
// of which is one request, and keeps as many chunks ahead as its budget allows.
package fetch

import (
	"slices"
	"sync"
)

const (
	// budgetBytes bounds the chunks of a run. Only aheadBytes of that go to chunks that nobody waits for yet.
	budgetBytes = 64 << 20
	aheadBytes  = 36 << 20
	// waitingBytes is the most that is fetched of a section before it is opened.
	waitingBytes = 8 << 20
	// A run begins with one chunk of firstBytes, so that one which stops early fetches little. It may
	// then be ahead by growth times what it has read.
	firstBytes, growth = 256 << 10, 16
	// Chunks shrink towards leastBytes as the budget runs out, so any number of readers can go on.
	leastBytes, mostBytes = 64 << 10, 3 << 20
	// gapBytes is the most that is fetched between two ranges, so as to join them.
	gapBytes = 64 << 10
	// mostRequests is how many may be under way before no more are made ahead of need.
	mostRequests = 64
)

// A Scheduler shares the budget of one run among its files. The zero value is ready to use.
type Scheduler struct {
	mu       sync.Mutex // guards the Scheduler, and all its queues, sections, ranges and chunks
	used     int64      // of the budget
	read     int64      // the bytes of the chunks that have been read
	requests int
	queues   []*Queue // that may have something to fetch
	spares   [][]byte
}

// A Queue is sections that will be opened in order. Queues get equal shares of the budget, and a section that is open
// counts as a queue of its own. The zero value is empty.
type Queue struct {
	sections []*Section
	held     int64 // the bytes of their chunks
	listed   bool  // it is among the Scheduler's
}

// enqueue adds sec to q, in order of rank.
func (s *Scheduler) enqueue(q *Queue, sec *Section) {
	at := len(q.sections)
	for at > 0 && q.sections[at-1].rank > sec.rank {
		at--
	}
	if q.sections = slices.Insert(q.sections, at, sec); !q.listed {
		q.listed, s.queues = true, append(s.queues, q)
	}
	if sec.queue != nil {
		sec.queue.held -= sec.held
	}
	sec.queue, q.held = q, q.held+sec.held
}

// first returns the first section of q that wants a chunk, or nil.
func (q *Queue) first() *Section {
	for ; len(q.sections) > 0; q.sections[0], q.sections = nil, q.sections[1:] {
		if sec := q.sections[0]; sec.queue == q && sec.neediest() != nil && (sec.isOpen || sec.held < waitingBytes) {
			return sec
		}
	}
	return nil
}

// window returns how far the run may be ahead.
func (s *Scheduler) window() int64 { return min(firstBytes+growth*s.read, aheadBytes) }

// chunkBytes returns the size for the next chunk.
func (s *Scheduler) chunkBytes() int64 {
	return max(min(max(s.window()/12, firstBytes), (budgetBytes-s.used)/4, mostBytes), leastBytes)
}

// fetchAhead makes requests until the window is full, each for the queue that holds the least.
func (s *Scheduler) fetchAhead() {
	for s.used < s.window() && s.requests < mostRequests {
		var poorest *Queue
		listed := s.queues[:0]
		for _, q := range s.queues {
			if q.listed = q.first() != nil; q.listed {
				if listed = append(listed, q); poorest == nil || q.held < poorest.held {
					poorest = q
				}
			}
		}
		clear(s.queues[len(listed):])
		if s.queues = listed; poorest == nil {
			return
		}
		// Among many queues, a large chunk for one would leave none for the others.
		share := max(aheadBytes/int64(4*len(listed)), leastBytes)
		s.request(poorest.first().neediest(), min(s.chunkBytes(), share))
	}
}

// buffer returns memory for a chunk. To reuse it spares the system from clearing new pages.
func (s *Scheduler) buffer(size int64) []byte {
	for i, spare := range s.spares {
		if room := int64(cap(spare)); size <= room && room <= size+size/4 {
			s.spares[i] = nil
			return spare[:size]
		}
	}
	return nil
}

func (s *Scheduler) keepSpare(buf []byte) {
	const mostSpares = 2
	for i, spare := range s.spares {
		if spare == nil {
			s.spares[i] = buf
			return
		}
	}
	if len(s.spares) == mostSpares {
		s.spares = s.spares[1:]
	}
	s.spares = append(s.spares, buf)
}

// reserve takes some of the budget for a buffer that is not a chunk, if there is room. A negative size gives it back.
func (s *Scheduler) reserve(size int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size > 0 && s.used+size > (aheadBytes+budgetBytes)/2 {
		return false
	}
	s.used += size
	return true
}
