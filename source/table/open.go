package table

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/transduce/transduce/internal/csvlayout"
	"github.com/transduce/transduce/internal/csvscan"
	"github.com/transduce/transduce/internal/errs"
	"github.com/transduce/transduce/internal/input"
	"github.com/transduce/transduce/source"
)

// newSource returns the source that reads a table through the cursors of adapt.
func newSource[T any](c *config, adapt func(*reader) source.Cursor[T]) source.Source[T] {
	sourceOf := func(open func(context.Context) (*reader, error)) source.Source[T] {
		return source.NewContext(func(ctx context.Context) (source.Cursor[T], error) {
			r, err := open(ctx)
			if err != nil {
				return nil, c.inFile(err)
			}
			return adapt(r), nil
		})
	}
	if !c.input.OnDisk {
		return sourceOf(c.openWhole)
	}
	return source.WithSplit(sourceOf(c.openWhole), func(n int) ([]source.Source[T], error) {
		file, err := c.split(n)
		if file == nil || err != nil {
			return nil, c.inFile(err)
		}
		parts := make([]source.Source[T], file.parts.Len())
		for i := range parts {
			parts[i] = sourceOf(func(ctx context.Context) (*reader, error) { return file.open(ctx, i) })
		}
		return parts, nil
	})
}

// A header is what the top of a file says about its rows.
type header struct {
	layout *csvlayout.Layout
	width  int
	cols   *columns
}

// check refuses columns that do not suit the options or the struct, and otherwise asks OnHeader.
func (c *config) check(cols *columns) error {
	for _, rule := range c.respell {
		if err := cols.names.Unambiguous(rule.column); err != nil {
			return err
		}
	}
	if c.checkColumns != nil {
		if err := c.checkColumns(cols); err != nil {
			return err
		}
	}
	if c.onHeader == nil {
		return nil
	}
	return c.onHeader(slices.Clone(cols.names.List))
}

// accept returns the header of a layout, which is nil for an empty file.
func (c *config) accept(layout *csvlayout.Layout) (*header, error) {
	if layout == nil {
		return nil, nil
	}
	cols := columnsOf(layout.Names)
	if err := c.check(cols); err != nil {
		return nil, errs.Place(err, func(err error) *source.Error {
			return &source.Error{Name: c.input.Name, Line: layout.Line, Record: layout.Record, Err: err}
		})
	}
	cols.config, cols.dialect = c, layout.Dialect
	cols.verbatim = layout.Dialect.Rules == 0 && len(c.nulls) == 0
	for _, rule := range c.respell {
		if column := cols.index(rule.column); column >= 0 {
			if cols.respell == nil {
				cols.respell = make([]func(string) string, len(layout.Names.List))
			}
			cols.respell[column] = rule.f
		}
	}
	return &header{layout: layout, width: len(layout.Names.List), cols: cols}, nil
}

func (c *config) openWhole(ctx context.Context) (r *reader, err error) {
	stream, err := c.input.OpenText(ctx)
	if err != nil {
		return nil, err
	}
	r = &reader{ctx: ctx, config: c, end: math.MaxInt64, release: stream.Close, mayBeLive: input.MayBeLive(stream)}
	r.scanner = csvscan.NewScanner(stream, c.dialect, csvscan.Position{Line: 1})
	errs.CloseOnPanic(func() {
		var layout *csvlayout.Layout
		if layout, err = csvlayout.Read(r.scanner, c.layout); err == nil {
			r.header, err = c.accept(layout)
		}
	}, stream.Close)
	if err != nil {
		return nil, errs.WithClose(c.inFile(err), stream.Close())
	}
	return r, nil
}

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
func (c *config) split(n int) (_ *splitFile, err error) {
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
	return &splitFile{c, header, plain, csvscan.NewParts(layout.Dialect, plain.Cuts(first.Offset, n), first.Line)}, nil
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// open returns a reader of part i.
func (s *splitFile) open(ctx context.Context, i int) (*reader, error) {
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
	r.rowFollows = func() bool {
		offset, ok := scanner.Position().Offset, true
		for rows := 0; ok && rows <= s.config.skipFooter; rows++ {
			offset, ok = s.parts.NextRow(f, offset)
		}
		return ok
	}
	r.release = func() (err error) {
		defer errs.CloseInto(&err, f.Close)
		s.plain.Advance(scanner.Position().Offset - start)
		return nil
	}
	return r, nil
}

// locate returns the scanner's error with the name of the input.
func (c *config) locate(e *csvscan.Error) *source.Error {
	return &source.Error{Name: c.input.Name, Line: e.Line, Record: e.Record, Err: e.Err}
}

// inFile gives err, if it is a failure, the name of the input, and its line if it
// is the scanner's.
func (c *config) inFile(err error) error {
	return errs.Place(err, func(err error) *source.Error {
		if e, ok := err.(*csvscan.Error); ok {
			return c.locate(e)
		}
		return &source.Error{Name: c.input.Name, Err: err}
	})
}
