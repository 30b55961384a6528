package text

import (
	"io"
	"slices"
	"sync"

	"github.com/transduce/transduce/internal/run"
)

// LineParts divides a plain file between lines, without reading it first.
//
// The file is cut into stretches of equal size. Part i begins after the first
// certain line end in stretch i, and runs on to where a later part begins. If
// its stretch has no such line end, it is empty.
type LineParts struct {
	*Plain
	format Format
	cuts   []int64

	mu    sync.Mutex
	lines []int // in each part, or -1 until known
}

// NewLineParts returns at most n parts of file; see PartCount.
func NewLineParts(file *Plain, format Format, n int) *LineParts {
	p := &LineParts{Plain: file, format: format, cuts: file.Cuts(file.Start, n)}
	p.lines = slices.Repeat([]int{-1}, len(p.cuts)-1)
	file.Advance(file.Start)
	return p
}

// Len returns the number of parts.
func (p *LineParts) Len() int { return len(p.lines) }

// begin returns the offset at which part i begins, or -1 if it is empty.
func (p *LineParts) begin(f File, i int) (int64, error) {
	if i == 0 {
		return p.Start, nil
	}
	if i == p.Len() {
		return p.Size, nil
	}
	const stride = 4096
	size := int64(len(p.format.Bytes))
	window := make([]byte, stride+2*size)
	for at := p.cuts[i]; at < p.cuts[i+1]; at += stride {
		// Read what lets every occurrence that begins in this stride be judged.
		from, to := max(at-size+1, p.Start), min(min(at+stride, p.cuts[i+1])+size-1, p.Size)
		if _, err := io.ReadFull(p.Section(f, from, to), window[:to-from]); err != nil {
			return 0, err
		}
		if found := p.format.indexCertain(window[:to-from], int(at-from)); found >= 0 {
			return from + int64(found) + size, nil
		}
	}
	return -1, nil
}

// reader returns the bytes of part i from f, which is from Open. It looks for
// the part's end only on coming near it, so an endless line is refused after no
// more reading than in a serial run.
func (p *LineParts) reader(f File, i int) (io.Reader, error) {
	at, err := p.begin(f, i)
	if at < 0 || err != nil {
		return p.Section(f, 0, 0), err
	}
	sure := p.Section(f, at, p.cuts[i+1]) // bytes known to be the part's
	at = max(at, p.cuts[i+1])
	next, final := i+1, false
	return readFunc(func(buf []byte) (int, error) {
		for {
			n, err := sure.Read(buf)
			if err != io.EOF || final {
				return n, err
			}
			end, err := p.begin(f, next)
			if err != nil {
				return 0, err
			}
			if final = end >= 0; !final {
				next++
				end = p.cuts[next]
			}
			sure, at = p.Section(f, at, end), max(at, end)
		}
	}), nil
}

// A Part is one of a LineParts, open for reading.
type Part struct {
	io.Reader
	file  File
	of    *LineParts
	index int
}

// OpenPart opens the file for part i.
func (p *LineParts) OpenPart(i int) (*Part, error) {
	f, err := p.Open()
	if err != nil {
		return nil, err
	}
	r, err := p.reader(f, i)
	if err != nil {
		return nil, run.WithClose(err, f.Close())
	}
	return &Part{p.meter.watch(r), f, p, i}, nil
}

// Close closes the part's file.
func (p *Part) Close() error { return p.file.Close() }

// Ended notes how many lines the part turned out to have.
func (p *Part) Ended(lines int) {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.of.lines[p.index] = lines
}

// LinesBefore returns how many lines come before the part. It reads the earlier
// parts that have not ended, so it is for errors only.
func (p *Part) LinesBefore() (int, error) {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	total := 0
	for i, lines := range p.of.lines[:p.index] {
		if lines < 0 {
			var err error
			if lines, err = p.of.count(p.file, i); err != nil {
				return 0, err
			}
			p.of.lines[i] = lines
		}
		total += lines
	}
	return total, nil
}

func (p *LineParts) count(f File, i int) (int, error) {
	r, err := p.reader(f, i)
	if err != nil {
		return 0, err
	}
	// With the least limit every line is passed over, and none is held.
	s := NewScanner(r, Format{p.format.Separator, 1})
	for lines := 0; ; lines++ {
		switch _, err := s.Next(); err {
		case nil, TooLong(1):
		case io.EOF:
			return lines, nil
		default:
			return 0, err
		}
	}
}
