package table

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/public"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table/internal/csvlayout"
	"github.com/transduce/transduce/source/table/internal/csvscan"
)

// newSource returns the source that reads a table through the cursors of adapt.
func newSource[T any](fn string, c *config, adapt func(*reader) source.Cursor[T]) source.Source[T] {
	sourceOf := func(open opener) source.Source[T] {
		return source.NewContext(func(ctx context.Context) (source.Cursor[T], error) {
			r, err := open(ctx)
			if err != nil {
				return nil, c.inFile(err)
			}
			return adapt(r), nil
		})
	}
	name, whole := stages.Call(fn, c.input.Name), public.Unwrap(fn, sourceOf(c.openWhole))
	if !c.input.OnDisk {
		return public.Wrap(name, whole)
	}
	pusher := func(open opener) sources.Pusher[T] { return public.Unwrap("", sourceOf(open)).Push }
	whole.Split = func(req sources.Request) (iter.Seq[sources.Part[T]], error) {
		switch file, err := c.split(req); {
		case err != nil:
			return nil, c.inFile(err)
		case file != nil:
			return sources.NumberedParts(file.parts.Len(), func(i int) sources.Pusher[T] { return pusher(file.opener(i)) }), nil
		case c.input.CanCut(req):
			return input.Cut(c.input, req, c.inFile, func(text *input.Reader, yield func(*input.Block, sources.Pusher[T]) bool) error {
				return c.cut(text, func(first *input.Block, open opener) bool { return yield(first, pusher(open)) })
			}), nil
		}
		return sources.OnePart(whole.Push), nil
	}
	return public.Wrap(name, whole)
}

// An opener opens a table, or one part of it.
type opener = func(context.Context) (*reader, error)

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
	r.refusesEmpty = !c.skipEmptyRows && cancel.Of(ctx).IsPairedByPosition()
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
