package spill

import (
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
)

// A sorter takes records, and then gives them in order.
//
// Records fill one arena while a worker sorts the other and writes it to a file, as a segment.
// At the end the segments are merged. If there are too many to merge at once, neighbours are first
// merged into longer segments, which keeps ties in order.
//
// The collector lets the heap grow to twice what is live, so all that is held stays under half of
// the budget: a fifth for each arena, and later a quarter for the buffers of the merge. Most of what
// remains is for the time zones, headers and columns that elements share: a thirty-second for each.
type sorter struct {
	config  config
	scope   *cancel.Scope
	abandon func() // cancels scope, to end the worker

	filling, spare *arena
	largest        int // of the records
	// writing gets the outcome of the worker, and is nil if there is none. While there is, spare,
	// file and segments are the worker's.
	writing  chan error
	file     *tempFile // nil until a segment is written
	segments []segment

	// After finish, the records come from merging if there is a file, and otherwise from filling.
	merging *merger
	given   int    // of the entries of filling
	head    record // the one in view, which is valid until the next
	hasHead bool
	begun   bool // head and hasHead have been set
}

// A segment is a stretch of a file whose records are in order.
type segment struct{ from, to int64 }

func newSorter(c config, scope *cancel.Scope) *sorter {
	s := &sorter{config: c, filling: new(arena), spare: new(arena)}
	s.limitArenas()
	s.scope, s.abandon = scope.Child()
	return s
}

// yield leaves so many bytes of the budget to something else that stays live. No record must have been added.
func (s *sorter) yield(bytes int) {
	s.config.memory -= 2 * bytes
	s.limitArenas()
}

func (s *sorter) limitArenas() {
	s.filling.limit, s.spare.limit = s.config.memory/5, s.config.memory/5
}

func (s *sorter) add(r record) error {
	if !s.filling.fits(r) {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.filling.add(r)
	s.largest = max(s.largest, r.maxSize())
	return nil
}

// spill hands the arena that is being filled to a worker, once the last one has finished.
func (s *sorter) spill() error {
	if err := s.wait(); err != nil {
		return err
	}
	full, done := s.filling, make(chan error, 1)
	s.filling, s.spare, s.writing = s.spare, full, done
	go func() { done <- s.writeSegment(full) }()
	return nil
}

func (s *sorter) wait() (err error) {
	if s.writing != nil {
		err, s.writing = <-s.writing, nil
	}
	return err
}

func (s *sorter) writeSegment(a *arena) (err error) {
	if s.file == nil {
		if s.file, err = newTempFile(s.config, s.scope); err != nil {
			return err
		}
	}
	if err := a.sort(s.scope); err != nil {
		return err
	}
	from := s.file.size()
	for some := range slices.Chunk(a.entries, 64) {
		a.prefetch(some)
		for _, e := range some {
			_, stored := a.bytes(e)
			if err := s.file.write(stored); err != nil {
				return err
			}
		}
	}
	a.reset()
	s.segments = append(s.segments, segment{from, s.file.size()})
	return s.file.flush()
}

// The buffers that segments are read through, and how many are merged at once.
const (
	leastBuffer, mostBuffer = 32 << 10, 256 << 10
	maxFanIn                = 512
)

// finish ends the input, and does all of the sort but its last merge.
func (s *sorter) finish() error {
	if s.writing == nil {
		return s.filling.sort(s.scope)
	}
	if err := s.spill(); err != nil {
		return err
	}
	if err := s.wait(); err != nil {
		return err
	}
	s.filling, s.spare = nil, nil
	fanIn := min(max(s.config.memory/4/max(leastBuffer, s.largest), 2), maxFanIn)
	for len(s.segments) > fanIn {
		if err := s.mergePass(fanIn); err != nil {
			return err
		}
	}
	s.merging = s.merge(s.file, s.segments)
	return nil
}

func (s *sorter) merge(file *tempFile, segments []segment) *merger {
	readers := make([]segmentReader, len(segments))
	for i, each := range segments {
		readers[i] = file.reader(each, min(s.config.memory/4/len(segments), mostBuffer))
	}
	return &merger{readers: readers}
}

// mergePass merges each fanIn neighbouring segments into one, in a new file, and frees the old file.
func (s *sorter) mergePass(fanIn int) (err error) {
	old, segments := s.file, s.segments
	defer errs.CloseInto(&err, old.Close)
	s.segments = nil
	if s.file, err = newTempFile(s.config, s.scope); err != nil {
		return err
	}
	for neighbours := range slices.Chunk(segments, fanIn) {
		from := s.file.size()
		for m := s.merge(old, neighbours); ; {
			least, err := m.next()
			if err != nil {
				return err
			} else if least == nil {
				break
			}
			if err := s.file.write(least.stored); err != nil {
				return err
			}
		}
		s.segments = append(s.segments, segment{from, s.file.size()})
	}
	return s.file.flush()
}

// next brings the next record into view, and reports whether there is one.
func (s *sorter) next() (ok bool, err error) {
	s.begun, s.hasHead = true, false
	if err := s.scope.Check(); err != nil {
		return false, err
	}
	if s.merging != nil {
		least, err := s.merging.next()
		if least == nil {
			return false, err
		}
		s.head, s.hasHead = least.head, true
	} else if s.hasHead = s.given < len(s.filling.entries); s.hasHead {
		s.head, _ = s.filling.bytes(s.filling.entries[s.given])
		s.given++
	}
	return s.hasHead, nil
}

// look reports whether a record is in view, and first brings one there if none ever was.
func (s *sorter) look() (ok bool, err error) {
	if !s.begun {
		return s.next()
	}
	return s.hasHead, nil
}

// Close ends the worker, and frees the file.
func (s *sorter) Close() error {
	s.abandon()
	_ = s.wait() // a segment that is given up need not be written
	return s.file.Close()
}
