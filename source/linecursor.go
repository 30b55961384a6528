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

// lineReader is the recipe of every source that makes its elements from lines.
type lineReader[T any] struct {
	config     lineConfig
	newDecoder func() func(line []byte) (T, error) // called for each cursor
}

func lineSource[T any](config lineConfig, newDecoder func() func([]byte) (T, error)) Source[T] {
	r := &lineReader[T]{config, newDecoder}
	return wrap(config.name, input.TextSource(config.input, input.TextFormat[T]{Place: config.inFile, Whole: r.whole, ByOffset: r.byOffset, ByBlock: r.byBlock}))
}

func (r *lineReader[T]) whole(ctx context.Context, text *input.Stream) (sources.Cursor[T], error) {
	return r.cursor(ctx, &lineCursor{scanner: lines.NewScanner(text, r.config.format), skip: r.config.skip}), nil
}

// cursor returns the elements of the lines of c.
func (r *lineReader[T]) cursor(ctx context.Context, c *lineCursor) sources.Cursor[T] {
	c.config = &r.config
	decode, scope := r.newDecoder(), cancel.Of(ctx)
	return sources.Cursor[T]{OnBlame: c.blame, Next: func() (v T, ok bool, err error) {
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
}

type linePart struct {
	of    *lines.Parts
	file  input.View
	index int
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
	if c.config.onError == nil {
		return c.place(err)
	}
	return c.blame(c.config.onError(c.place(err)))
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
