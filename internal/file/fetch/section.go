package fetch

import (
	"context"
	"io"
	"sort"
)

// A Section is some ranges of a file that are read side by side, on one goroutine.
type Section struct {
	file   *File
	ranges []*Range // in the order in which they were given
	wanted []*Range // by offset, from the first that has bytes to request
	rank   int
	queue  *Queue
	held   int64 // the bytes of the chunks that it pays for
	isOpen bool
}

// A Range reads consecutive bytes of a file.
type Range struct {
	section               *Section
	start, requested, end int64
	next                  *Range   // the one that is likely to follow it in the file
	chunks                []*chunk // that it has yet to finish

	// Only its reader uses these.
	ctx    context.Context
	at     int64  // the offset after unread
	unread []byte // of chunks[0], if inUse is set
	inUse  bool
}

// A Span is the bytes from one offset up to another.
type Span struct{ From, To int64 }

// Expect says that f will be read in the given sections, in order, and begins to fetch them. They get a queue of their own, unless q
// is set: they then go into that, after the sections of a lower rank.
func (f *File) Expect(q *Queue, rank int, plan ...[]Span) []*Section {
	if q == nil {
		q = new(Queue)
	}
	s := f.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	sections, last := make([]*Section, len(plan)), new(Range)
	for i, spans := range plan {
		sec := &Section{file: f, rank: rank}
		for _, span := range spans {
			r := &Range{section: sec, start: span.From, requested: span.From, at: span.From, end: span.To}
			if r.unread = f.fromCache(span); r.unread != nil || span.From == span.To {
				r.requested, r.at = r.end, r.end
			} else {
				sec.wanted = append(sec.wanted, r)
			}
			sec.ranges = append(sec.ranges, r)
		}
		sort.SliceStable(sec.wanted, func(a, b int) bool { return sec.wanted[a].start < sec.wanted[b].start })
		for _, r := range sec.wanted {
			last.next, last = r, r
		}
		sections[i], f.sections[sec] = sec, true
		s.enqueue(q, sec)
	}
	s.fetchAhead()
	return sections
}

// neediest returns the range of which the smallest share has been requested, or nil if all has been. Ranges
// that are read side by side, as the columns of a table are, end at about the same time.
func (sec *Section) neediest() (best *Range) {
	for len(sec.wanted) > 0 && sec.wanted[0].requested == sec.wanted[0].end {
		sec.wanted = sec.wanted[1:]
	}
	least := 1.0
	for i := 0; i < len(sec.wanted) && least > 0; i++ {
		if r := sec.wanted[i]; r.requested < r.end {
			if share := float64(r.requested-r.start) / float64(r.end-r.start); best == nil || share < least {
				best, least = r, share
			}
		}
	}
	return best
}

// Open returns a reader for each range, which fails once ctx is done. Call it at most once.
func (sec *Section) Open(ctx context.Context) []io.Reader {
	s := sec.file.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	readers := make([]io.Reader, len(sec.ranges))
	for i, r := range sec.ranges {
		r.ctx, readers[i] = ctx, r
	}
	sec.isOpen = true
	s.enqueue(new(Queue), sec)
	s.fetchAhead()
	return readers
}

// Close gives up what sec has not read. It is idempotent.
func (sec *Section) Close() error {
	s := sec.file.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	sec.drop()
	s.fetchAhead()
	return nil
}

func (sec *Section) drop() {
	s := sec.file.scheduler
	for _, r := range sec.ranges {
		if r.inUse && len(r.unread) == 0 {
			r.finishChunk()
		}
		for _, c := range r.chunks {
			s.release(c)
		}
		r.chunks, r.unread, r.inUse, r.requested, r.at = nil, nil, false, r.end, r.end
	}
	delete(sec.file.sections, sec)
}

func (r *Range) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// advance waits for the next chunk.
func (r *Range) advance() error {
	c := r.nextChunk()
	if c == nil {
		return io.EOF
	}
	select {
	case <-c.done:
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
	if err := c.outcome.Get(); err != nil {
		return err
	}
	to := min(r.end, c.offset+c.size)
	r.unread, r.inUse, r.at = c.data[r.at-c.offset:to-c.offset], true, to
	return nil
}

// nextChunk returns the chunk after the one that has been read, or nil. It requests that if need be, whatever the budget.
func (r *Range) nextChunk() *chunk {
	s := r.section.file.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.fetchAhead()
	if r.inUse {
		r.finishChunk()
	}
	if r.at == r.end {
		return nil
	} else if len(r.chunks) == 0 {
		s.request(r, s.chunkBytes())
	}
	return r.chunks[0]
}

func (r *Range) finishChunk() {
	s, c := r.section.file.scheduler, r.chunks[0]
	if c.readers == 1 {
		s.read += c.size
	}
	r.chunks[0], r.chunks, r.inUse = nil, r.chunks[1:], false
	s.release(c)
}
