package lines

import (
	"io"
	"slices"
	"sync"
)

// A File gives readers of its bytes between two offsets.
type File interface {
	Section(from, to int64) io.Reader
}

// Parts divides a file between lines, without reading it first.
//
// The file is cut into shares of equal size. Part i begins after the first
// certain line end in share i, and runs on to where a later part begins. If its
// share has no such line end, it is empty.
type Parts struct {
	format Format
	cuts   []int64

	mu     sync.Mutex
	counts []int // of the lines in each part, or -1 until known
}

// NewParts returns the parts of the text whose shares lie between cuts.
func NewParts(format Format, cuts []int64) *Parts {
	return &Parts{format: format, cuts: cuts, counts: slices.Repeat([]int{-1}, len(cuts)-1)}
}

// Len returns the number of parts.
func (p *Parts) Len() int { return len(p.counts) }

// begin returns the offset at which part i begins, or -1 if it is empty.
func (p *Parts) begin(f File, i int) (int64, error) {
	if i == 0 || i == p.Len() {
		return p.cuts[i], nil
	}
	const stride = 4096
	start, end, size := p.cuts[0], p.cuts[p.Len()], int64(len(p.format.Bytes))
	window := make([]byte, stride+2*size)
	for at := p.cuts[i]; at < p.cuts[i+1]; at += stride {
		// The window also holds whatever overlaps a separator that begins in this stride.
		from, to := max(at-size+1, start), min(min(at+stride, p.cuts[i+1])+size-1, end)
		if _, err := io.ReadFull(f.Section(from, to), window[:to-from]); err != nil {
			return 0, err
		}
		if found := p.format.indexCertain(window[:to-from], int(at-from)); found >= 0 {
			return from + int64(found) + size, nil
		}
	}
	return -1, nil
}

// Reader returns the bytes of part i. It looks for the part's end only on coming
// near it, so an endless line is refused after no more reading than in a serial
// run.
func (p *Parts) Reader(f File, i int) (io.Reader, error) {
	at, err := p.begin(f, i)
	if at < 0 || err != nil {
		return f.Section(0, 0), err
	}
	return &partReader{parts: p, file: f, sure: f.Section(at, p.cuts[i+1]), at: max(at, p.cuts[i+1]), next: i + 1}, nil
}

type partReader struct {
	parts *Parts
	file  File
	sure  io.Reader // the bytes that are known to be the part's
	at    int64     // where those end
	next  int       // the first later part that is not known to be empty
	final bool      // sure ends where that part begins
}

func (r *partReader) Read(buf []byte) (int, error) {
	for {
		n, err := r.sure.Read(buf)
		if err != io.EOF || r.final {
			return n, err
		}
		end, err := r.parts.begin(r.file, r.next)
		if err != nil {
			return 0, err
		}
		if r.final = end >= 0; !r.final {
			r.next++
			end = r.parts.cuts[r.next]
		}
		r.sure, r.at = r.file.Section(r.at, end), max(r.at, end)
	}
}

// Ended notes how many lines part i turned out to have.
func (p *Parts) Ended(i, count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[i] = count
}

// LinesBefore returns how many lines come before a part. It reads the earlier
// parts that have not ended, so it is for errors only.
func (p *Parts) LinesBefore(f File, part int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	total := 0
	for i, count := range p.counts[:part] {
		if count < 0 {
			var err error
			if count, err = p.count(f, i); err != nil {
				return 0, err
			}
			p.counts[i] = count
		}
		total += count
	}
	return total, nil
}

func (p *Parts) count(f File, i int) (int, error) {
	r, err := p.Reader(f, i)
	if err != nil {
		return 0, err
	}
	// With the least limit every line is passed over, and none is held.
	s := NewScanner(r, Format{p.format.Separator, 1})
	for count := 0; ; count++ {
		switch _, err := s.Next(); err {
		case nil, TooLong(1):
		case io.EOF:
			return count, nil
		default:
			return 0, err
		}
	}
}
