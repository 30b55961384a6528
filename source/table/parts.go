package table

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// A splitFile is a table that is read in parts.
type splitFile struct {
	config *config
	header *header
	plain  *input.Plain
	parts  *csvscan.Parts
}

// splitHeaderBytes is how far split reads to find the header. It cannot be
// cancelled, so a file that needs more is left to be read as one part.
const splitHeaderBytes = 8 << 20

var errFarHeader = errors.New("the header is too far down to split the file")

// split reads the header, and returns at most n parts. It returns nil if the
// input cannot be split or has no header.
func (c *config) split(req sources.Request) (_ *splitFile, err error) {
	plain, err := c.input.Plain()
	if plain == nil || err != nil {
		return nil, err
	}
	f, err := plain.Open(context.Background())
	if err != nil {
		return nil, err
	}
	defer errs.CloseInto(&err, f.Close)
	top := f.Section(plain.Start, min(plain.Size, splitHeaderBytes))
	if plain.Size > splitHeaderBytes {
		top = io.MultiReader(top, failingReader{errFarHeader})
	}
	s := csvscan.NewScanner(top, c.dialect, csvscan.Position{Offset: plain.Start, Line: 1})
	layout, err := csvlayout.Read(s, c.layout)
	if s.ReadErr() == errFarHeader {
		return nil, nil
	} else if layout == nil {
		return nil, err
	}
	header, err := c.accept(layout)
	if err != nil {
		return nil, err
	}
	first := s.Position()
	plain.Advance(first.Offset)
	return &splitFile{c, header, plain, csvscan.NewParts(layout.Dialect, plain.Cuts(first.Offset, req), first.Line)}, nil
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// opener returns the opener of part i.
func (s *splitFile) opener(i int) opener {
	return func(ctx context.Context) (*reader, error) {
		f, err := s.plain.Open(ctx)
		if err != nil {
			return nil, err
		}
		scanner, end, err := s.parts.Open(f, i)
		if err != nil {
			return nil, errs.WithClose(s.config.inFile(err), f.Close())
		}
		start := scanner.Position().Offset
		r := &reader{ctx: ctx, config: s.config, header: s.header, scanner: scanner, end: end}
		r.rowFollows = func() bool { return r.findRow(s.parts, f) }
		r.release = func() (err error) {
			defer errs.CloseInto(&err, f.Close)
			s.plain.Advance(scanner.Position().Offset - start)
			return nil
		}
		return r, nil
	}
}

// findRow is rowFollows for one of the parts of f.
func (r *reader) findRow(parts *csvscan.Parts, f lines.File) bool {
	offset, ok := r.scanner.Position().Offset, true
	for rows := 0; ok && rows <= r.config.skipFooter; rows++ {
		offset, ok = parts.NextRow(f, offset)
	}
	return ok
}

// cut reads the header of a table that can only be read in order. It then yields a part for each
// block of the text, with the records that start in that block.
func (c *config) cut(text *input.Reader, yield func(*input.Block, opener) bool) error {
	skimmer := csvscan.NewScanner(text, c.dialect, csvscan.Position{Line: 1})
	layout, err := csvlayout.Read(skimmer, c.layout)
	if layout == nil || err != nil {
		return err
	}
	header, err := c.accept(layout)
	if err != nil {
		return err
	}
	whole := csvscan.NewParts(layout.Dialect, []int64{0, math.MaxInt64}, 1)
	for block := text.Rest(skimmer.Unconsumed()); block != nil && err == nil; block = block.Next() {
		first, start, end := block, skimmer.Position(), block.End()
		if block.Next() == nil {
			end = math.MaxInt64
		} else if start.Offset >= end {
			continue
		} else {
			err = skimmer.Skim(end) // whose failure the part meets too
		}
		if !yield(first, func(ctx context.Context) (*reader, error) {
			scanner := csvscan.NewScanner(first.From(start.Offset), layout.Dialect, start)
			r := &reader{ctx: ctx, config: c, header: header, scanner: scanner, end: end, release: func() error { return nil }}
			r.rowFollows = func() bool { return r.findRow(whole, first) }
			return r, nil
		}) {
			break
		}
	}
	return nil
}
