package table

import (
	"sync"

	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/text"
)

// parts divides the rows of a plain file, without reading it first.
//
// A line end may be inside quotes, so where part i starts is known only from
// where part i-1 ends. To keep that from being serial, each part guesses that it
// starts at the first line in its share of the file, and skims from there to
// learn its end and its line count. A guess is used only if the part before
// really ends there; if not, the share is skimmed again from the true start.
type parts struct {
	*config
	file   *text.Plain
	layout *layout
	cuts   []int64 // between the shares

	guesses []guess

	mu     sync.Mutex
	starts []position // of the first so many parts, verified
}

type position struct {
	offset int64
	line   int
}

type guess struct {
	mu   sync.Mutex
	made bool
	from int64    // -1 if the guess led nowhere
	end  position // with the line counted from 0 at from
}

// split reads the header, and returns at most n parts. It returns nil if the
// input cannot be split or has no header.
func split(c *config, n int) (_ *parts, err error) {
	file, err := c.input.Plain()
	if file == nil || err != nil {
		return nil, err
	}
	f, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer run.CloseInto(&err, f.Close)
	s := newScanner(file.Section(f, file.Start, file.Size), c, ",", 1)
	l, err := readLayout(s)
	if l == nil || err != nil {
		return nil, err
	}
	first := position{file.Start + s.Offset(), s.line}
	file.Advance(first.offset)
	cuts := file.Cuts(first.offset, n)
	return &parts{config: c, file: file, layout: l, cuts: cuts, guesses: make([]guess, len(cuts)-1), starts: []position{first}}, nil
}

// open returns a reader of part i.
func (p *parts) open(halt *run.Halt, i int) (*reader, error) {
	f, err := p.file.Open()
	if err != nil {
		return nil, err
	}
	if i+1 < len(p.guesses) {
		p.guess(halt, f, i) // for the parts that follow
	}
	start, err := p.start(halt, f, i)
	if err != nil {
		return nil, run.WithClose(err, f.Close())
	}
	r := &reader{stretch: p.stretch(f, i, start), layout: p.layout}
	r.release = func() (err error) {
		defer run.CloseInto(&err, f.Close)
		p.file.Advance(r.Offset())
		return nil
	}
	return r, nil
}

// stretch returns the records of part i, supposing that it begins at start.
func (p *parts) stretch(f text.File, i int, start position) stretch {
	s := newScanner(p.file.Section(f, start.offset, p.file.Size), p.config, p.layout.delimiter, start.line)
	return stretch{scanner: s, length: p.cuts[i+1] - start.offset}
}

// end returns where part i ends, supposing that it begins at start.
func (p *parts) end(halt *run.Halt, f text.File, i int, start position) (position, error) {
	s := p.stretch(f, i, start)
	err := s.skim(halt)
	return position{start.offset + s.Offset(), s.line}, err
}

// guess returns the guess for part i, making it if nobody has.
func (p *parts) guess(halt *run.Halt, f text.File, i int) *guess {
	g := &p.guesses[i]
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.made {
		return g
	}
	g.made, g.from = true, -1
	from := p.cuts[i]
	if i > 0 {
		var rest record // of the line that holds the byte before the share
		s := newScanner(p.file.Section(f, from-1, p.cuts[i+1]), p.config, p.layout.delimiter, 0)
		if s.scanLine(&rest, 0) != nil || rest.next == rest.end {
			return g
		}
		from += int64(rest.next) - 1
	}
	if end, err := p.end(halt, f, i, position{offset: from}); err == nil {
		g.from, g.end = from, end
	}
	return g
}

// start returns where part i really begins.
func (p *parts) start(halt *run.Halt, f text.File, i int) (position, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for before := len(p.starts) - 1; before < i; before++ {
		start, g := p.starts[before], p.guess(halt, f, before)
		end := position{g.end.offset, start.line + g.end.line}
		if g.from != start.offset {
			var err error
			if end, err = p.end(halt, f, before, start); err != nil {
				return end, err
			}
		}
		p.starts = append(p.starts, end)
	}
	return p.starts[i], nil
}
