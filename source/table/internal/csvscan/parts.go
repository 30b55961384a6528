package csvscan

import (
	"sync"

	"github.com/transduce/transduce/internal/file/lines"
)

// Parts divides the records of a file, without reading it first. The file is cut
// into shares of equal size, and a part has the records that start in its share.
//
// A line end may be inside quotes, so where part i starts is known only from
// where part i-1 ends. To keep that from being serial, each part guesses that it
// starts at the first line in its share, and skims from there to learn its end
// and its line count. A guess is used only if the part before really ends there;
// if not, the share is skimmed again from the true start.
type Parts struct {
	dialect Dialect
	cuts    []int64 // between the shares, from the first record to the end of the file
	guesses []guess

	mu     sync.Mutex
	starts []Position // of the first so many parts, verified

	gapMu sync.Mutex
	gap   struct{ from, to int64 } // a span that is known to hold no row
}

type guess struct {
	mu   sync.Mutex
	made bool
	from int64    // -1 if the guess led nowhere
	end  Position // with the line counted from 0 at from
}

// NewParts returns the parts whose shares lie between cuts. The first cut is the
// start of a record, on the given line.
func NewParts(dialect Dialect, cuts []int64, line int) *Parts {
	return &Parts{dialect: dialect, cuts: cuts, guesses: make([]guess, len(cuts)-1), starts: []Position{{cuts[0], line}}}
}

// Len returns the number of parts.
func (p *Parts) Len() int { return len(p.guesses) }

// Open returns a scanner at the start of part i, whose records are those that
// start before end.
func (p *Parts) Open(f lines.File, i int) (s *Scanner, end int64, err error) {
	if i+1 < p.Len() {
		p.guess(f, i) // for the parts that follow
	}
	start, err := p.start(f, i)
	return p.scanner(f, start), p.cuts[i+1], err
}

func (p *Parts) scanner(f lines.File, start Position) *Scanner {
	return NewScanner(f.Section(start.Offset, p.cuts[p.Len()]), p.dialect, start)
}

// end returns where part i ends, supposing that it begins at start.
func (p *Parts) end(f lines.File, i int, start Position) (Position, error) {
	s := p.scanner(f, start)
	defer s.Release()
	err := s.Skim(p.cuts[i+1])
	return s.Position(), err
}

// guess returns the guess for part i, making it if nobody has.
func (p *Parts) guess(f lines.File, i int) *guess {
	g := &p.guesses[i]
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.made {
		return g
	}
	g.made, g.from = true, -1
	from := p.cuts[i]
	if i > 0 {
		var rest Record // of the line that holds the byte before the share
		s := NewScanner(f.Section(from-1, p.cuts[i+1]), p.dialect, Position{})
		defer s.Release()
		if s.ScanLine(&rest, 0) != nil || rest.Next == rest.End {
			return g
		}
		from += int64(rest.Next) - 1
	}
	if end, err := p.end(f, i, Position{Offset: from}); err == nil {
		g.from, g.end = from, end
	}
	return g
}

// start returns where part i really begins.
func (p *Parts) start(f lines.File, i int) (Position, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for before := len(p.starts) - 1; before < i; before++ {
		start, g := p.starts[before], p.guess(f, before)
		end := Position{g.end.Offset, start.Line + g.end.Line}
		if g.from != start.Offset {
			var err error
			if end, err = p.end(f, before, start); err != nil {
				return end, err
			}
		}
		p.starts = append(p.starts, end)
	}
	return p.starts[i], nil
}

// NextRow returns the end of the first record from an offset on that is neither
// empty nor a comment. There is none at the end of the file, or before a failure,
// which the part that it is in will report. The longest span passed over is
// remembered, so that many parts inside it do not each read the rest of it.
func (p *Parts) NextRow(f lines.File, from int64) (offset int64, ok bool) {
	p.gapMu.Lock()
	defer p.gapMu.Unlock()
	s := p.scanner(f, Position{Offset: from})
	for {
		if offset = s.Position().Offset; p.gap.from <= offset && offset < p.gap.to {
			from, s = min(from, p.gap.from), p.scanner(f, Position{Offset: p.gap.to})
			continue
		}
		var rec Record
		if err := s.Scan(&rec, 0); err != nil || !rec.Empty && !rec.Comment {
			if offset-from > p.gap.to-p.gap.from {
				p.gap.from, p.gap.to = from, offset
			}
			return offset + int64(rec.Next), err == nil
		}
		s.Consume(&rec)
	}
}
