package table

import (
	"context"
	"math"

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

// split reads the header, and finds the parts. It returns nil if there is no header.
func (c *config) split(plain *input.Plain, text input.View) (*splitFile, error) {
	top := text.Section(plain.Start, plain.Size)
	s := csvscan.NewScanner(top, c.dialect, csvscan.Position{Offset: plain.Start, Line: 1})
	layout, err := csvlayout.Read(s, c.layout)
	if layout == nil {
		return nil, err
	}
	header, err := c.accept(layout)
	if err != nil {
		return nil, err
	}
	first := s.Position()
	plain.Advance(first.Offset)
	return &splitFile{c, header, plain, csvscan.NewParts(layout.Dialect, plain.Cuts(first.Offset), first.Line)}, nil
}

// open opens part i.
func (s *splitFile) open(ctx context.Context, text input.View, i int) (*reader, error) {
	scanner, end, err := s.parts.Open(text, i)
	if err != nil {
		return nil, s.config.inFile(err)
	}
	start := scanner.Position().Offset
	r := &reader{ctx: ctx, config: s.config, header: s.header, scanner: scanner, end: end}
	r.rowFollows = func() bool { return r.findRow(s.parts, text) }
	r.onClose = func() error {
		s.plain.Advance(scanner.Position().Offset - start)
		scanner.Release()
		return nil
	}
	return r, nil
}

// findRow is rowFollows for one of the parts of f.
func (r *reader) findRow(parts *csvscan.Parts, f lines.File) bool {
	offset, ok := r.scanner.Position().Offset, true
	for rows := 0; ok && rows <= r.config.skipFooter; rows++ {
		offset, ok = parts.NextRow(f, offset)
	}
	return ok
}

// cut reads the header of a table that is read from front to back. It then yields a part for each
// block of the text, with the records that start in that block.
func (c *config) cut(text *input.Reader, yield func(*input.Block, func(context.Context) *reader) bool) error {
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
		if !yield(first, func(ctx context.Context) *reader {
			scanner := csvscan.NewScanner(first.From(start.Offset), layout.Dialect, start)
			r := &reader{ctx: ctx, config: c, header: header, scanner: scanner, end: end}
			r.rowFollows = func() bool { return r.findRow(whole, first) }
			r.onClose = func() error { scanner.Release(); return nil }
			return r
		}) {
			break
		}
	}
	return nil
}
