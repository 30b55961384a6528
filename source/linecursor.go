package source

import (
	"context"
	"errors"
	"io"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
)

// errNoElement is how a decoder passes over a line that is not at fault.
var errNoElement = errors.New("the line holds no element")

// lineSource returns the source that makes its elements from lines. It calls newDecoder for each cursor.
func lineSource[T any](config *lineConfig, newDecoder func() func([]byte) (T, error)) Source[T] {
	cursor := func(ctx context.Context, c *lineCursor, err error) (sources.Cursor[T], error) {
		if err != nil {
			return sources.Cursor[T]{}, err
		}
		return decodeLines(cancel.Of(ctx), c, newDecoder()), nil
	}
	return wrap(config.name, input.TextSource(&config.input, &input.TextFormat[T]{
		Place: config.inFile,
		Whole: func(ctx context.Context, text *input.Stream) (sources.Cursor[T], error) {
			return cursor(ctx, config.openWhole(text), nil)
		},
		ByOffset: func(plain *input.Plain, top input.View) (int, func(context.Context, input.View, int) (sources.Cursor[T], error), error) {
			parts, err := config.split(plain, top)
			if err != nil {
				return 0, nil, err
			}
			return parts.Len(), func(ctx context.Context, file input.View, i int) (sources.Cursor[T], error) {
				c, err := config.openPart(plain, &linePart{parts, file, i})
				return cursor(ctx, c, err)
			}, nil
		},
		ByBlock: func(text *input.Reader, yield func(*input.Block, input.Opener[T]) bool) error {
			return config.cut(text, func(first *input.Block, open func() *lineCursor) bool {
				return yield(first, func(ctx context.Context) (sources.Cursor[T], error) { return cursor(ctx, open(), nil) })
			})
		},
	}))
}

//go:noinline
func (c *lineConfig) openWhole(text *input.Stream) *lineCursor {
	return &lineCursor{config: c, scanner: lines.NewScanner(text, c.format), skip: c.skip}
}

// decodeLines returns the elements of the lines of c.
//
//go:noinline
func decodeLines[T any](scope *cancel.Scope, c *lineCursor, decode func([]byte) (T, error)) sources.Cursor[T] {
	return sources.Cursor[T]{OnBlame: c.blame, OnClose: c.close, ReportBad: func() { c.reportBad = true }, Next: func() (v T, ok bool, err error) {
		if c.skip > 0 {
			if err := c.skipLines(); err != nil {
				return v, false, err
			}
		}
		for {
			if c.count++; c.count == c.stopAt {
				return v, false, nil
			}
			if c.line, err = c.scanner.Next(); err == nil {
				if v, err = decode(c.line); err == nil {
					return v, true, nil
				}
			} else if _, long := err.(lines.TooLong); !long {
				return v, false, c.end(err)
			}
			if err = c.reject(err); err == nil {
				err = scope.Check()
			}
			if err != nil {
				return v, false, err
			}
		}
	}}
}

// lineCursor reads a whole input, or one part of a file.
type lineCursor struct {
	config  *lineConfig
	scanner *lines.Scanner
	part    *linePart // set for a part of a plain file
	skip    int       // how many lines are still to be skipped, if it is positive
	count   int       // of the lines read
	line    []byte    // the last of them
	stopAt  int       // the count at which another part goes on; 0 if the scanner ends by itself

	reportBad bool // see sources.Cursor
}

type linePart struct {
	of    *lines.Parts
	file  input.View
	index int
}

func (c *lineCursor) close() error {
	if !c.config.borrowed { // or else the last line stays valid
		c.scanner.Release()
	}
	return nil
}

func (c *lineCursor) skipLines() error {
	skipped, err := c.scanner.Skip(c.skip)
	if c.count, c.skip = c.count+skipped, 0; err != nil {
		c.count++ // the line that could not be read
	}
	return c.blame(err)
}

// end returns the outcome of the error that ended the scanner.
func (c *lineCursor) end(err error) error {
	if err != io.EOF {
		return c.blame(err)
	}
	if c.part != nil {
		c.part.of.Ended(c.part.index, c.count-1)
	}
	return nil
}

// reject returns nil if the run goes on past a line that gave no element.
func (c *lineCursor) reject(err error) error {
	if err == errNoElement {
		return nil
	}
	if c.config.explain != nil {
		err = c.config.explain(c.line, err)
	}
	return sources.Reject(c.place(err), c.config.onError, c.reportBad, c.place)
}

func (c *lineCursor) place(err error) *Error {
	e := &Error{Name: c.config.input.Name, Line: c.config.input.LinesBefore + c.count, Record: string(c.line), Err: err}
	if c.part != nil {
		before, countErr := c.part.of.LinesBefore(c.part.file, c.part.index)
		if e.Line += c.config.skip + before; countErr != nil {
			e.Line, e.Err = 0, errors.Join(err, countErr)
		}
	}
	return e
}

func (c *lineCursor) blame(err error) error { return errs.Place(err, c.place) }
