package source

import (
	"errors"
	"io"

	"github.com/transduce/transduce/internal/run"
	"github.com/transduce/transduce/internal/text"
	"github.com/transduce/transduce/rf"
)

// errNoElement is how a decoder passes over a line that is not at fault.
var errNoElement = errors.New("the line holds no element")

// lineReader is the recipe of every source that makes its elements from lines.
type lineReader[T any] struct {
	lineConfig
	decode func(line []byte) (T, error)
}

func lineSource[T any](config lineConfig, decode func([]byte) (T, error)) Source[T] {
	r := &lineReader[T]{config, decode}
	return recipe[T]{open: r.open, split: r.split}.source()
}

func (r *lineReader[T]) open() (run.Cursor[T], error) {
	stream, err := r.Open()
	if err != nil {
		return nil, inFile(r.Name, err)
	}
	return &lineCursor[T]{lineReader: r, scanner: text.NewScanner(stream, r.format), stream: stream}, nil
}

func (r *lineReader[T]) split(n int) ([]rf.Reducible[T], error) {
	file, err := r.Plain()
	if file == nil || err != nil {
		return nil, inFile(r.Name, err)
	}
	layout := text.NewLineParts(file, r.format, n)
	parts := make([]rf.Reducible[T], layout.Len())
	for i := range parts {
		parts[i] = run.Drain[T](func() (run.Cursor[T], error) { return r.openPart(layout, i) })
	}
	return parts, nil
}

func (r *lineReader[T]) openPart(layout *text.LineParts, i int) (run.Cursor[T], error) {
	part, err := layout.OpenPart(i)
	if err != nil {
		return nil, inFile(r.Name, err)
	}
	return &lineCursor[T]{lineReader: r, scanner: text.NewScanner(part, r.format), stream: part, part: part}, nil
}

// lineCursor reads a whole input, or one part of a file.
type lineCursor[T any] struct {
	*lineReader[T]
	scanner *text.Scanner
	stream  io.Closer
	part    *text.Part // nil for a whole input
	halt    *run.Halt
	count   int    // of the lines read
	line    []byte // the last of them
}

func (c *lineCursor[T]) Next() (v T, ok bool, err error) {
	for {
		c.count++
		if c.line, err = c.scanner.Next(); err == nil {
			if c.count == 1 && c.part == nil && !c.Excerpt && text.IsGzip(c.line) {
				return v, false, inFile(c.Name, text.ErrGzip)
			}
			if v, err = c.decode(c.line); err == nil {
				return v, true, nil
			}
		} else if _, long := err.(text.TooLong); !long {
			return v, false, c.end(err)
		}
		if err = c.reject(err); err == nil {
			err = c.halt.Check()
		}
		if err != nil {
			return v, false, err
		}
	}
}

// end returns the outcome of the error that ended the scanner.
func (c *lineCursor[T]) end(err error) error {
	if err != io.EOF {
		return c.Blame(err)
	}
	if c.part != nil {
		c.part.Ended(c.count - 1)
	}
	return nil
}

// reject returns nil if the run goes on past a line that gave no element.
func (c *lineCursor[T]) reject(err error) error {
	if err == errNoElement {
		return nil
	}
	if c.onError == nil {
		return c.place(err)
	}
	return c.Blame(c.onError(c.place(err)))
}

func (c *lineCursor[T]) place(err error) *Error {
	e := &Error{Name: c.Name, Line: c.LinesBefore + c.count, Record: string(c.line), Err: err}
	if c.part != nil {
		before, countErr := c.part.LinesBefore()
		if e.Line += before; countErr != nil {
			e.Line, e.Err = 0, errors.Join(err, countErr)
		}
	}
	return e
}

func (c *lineCursor[T]) Watch(halt *run.Halt)  { c.halt = halt }
func (c *lineCursor[T]) Blame(err error) error { return run.Place(err, c.place) }
func (c *lineCursor[T]) Close() error          { return inFile(c.Name, c.stream.Close()) }
