package table

import (
	"context"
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

// newSource returns the source that reads a table through the cursors that adapt makes.
func newSource[T any](fn string, c *config, adapt func(*reader) sources.Cursor[T]) source.Source[T] {
	cursor := func(r *reader, err error) (sources.Cursor[T], error) {
		if err != nil {
			return sources.Cursor[T]{}, err
		}
		cursor := adapt(r)
		cursor.OnBlame, cursor.OnClose, cursor.ReportBad = r.blame, r.onClose, func() { r.reportBad = true }
		return cursor, nil
	}
	return public.Wrap(stages.Call(fn, c.input.Name), input.TextSource(&c.input, &input.TextFormat[T]{
		Place: c.inFile,
		Whole: func(ctx context.Context, text *input.Stream) (sources.Cursor[T], error) {
			return cursor(c.openWhole(ctx, text))
		},
		ByOffset: func(plain *input.Plain, top input.View) (int, func(context.Context, input.View, int) (sources.Cursor[T], error), error) {
			file, err := c.split(plain, top)
			if file == nil {
				return 0, nil, err
			}
			return file.parts.Len(), func(ctx context.Context, text input.View, i int) (sources.Cursor[T], error) {
				return cursor(file.open(ctx, text, i))
			}, nil
		},
		ByBlock: func(text *input.Reader, yield func(*input.Block, input.Opener[T]) bool) error {
			return c.cut(text, func(first *input.Block, open func(context.Context) *reader) bool {
				return yield(first, func(ctx context.Context) (sources.Cursor[T], error) { return cursor(open(ctx), nil) })
			})
		},
	}))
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

func (c *config) openWhole(ctx context.Context, text *input.Stream) (*reader, error) {
	r := &reader{ctx: ctx, config: c, end: math.MaxInt64, mayBeLive: text.MayBeLive}
	if pairing := cancel.Of(ctx).Pairing(); pairing != nil && !c.skipEmptyRows {
		r.pairing = pairing
		r.firstEmpty, _ = pairing.Skipped.Load().(*source.Error)
	}
	r.scanner = csvscan.NewScanner(text, c.dialect, csvscan.Position{Line: 1})
	layout, err := csvlayout.Read(r.scanner, c.layout)
	if err == nil {
		r.header, err = c.accept(layout)
	}
	return r, err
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
