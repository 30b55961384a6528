package source

import (
	"context"
	"fmt"
	"io"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
	"github.com/transduce/transduce/internal/json/decode"
	"github.com/transduce/transduce/internal/json/scan"
)

// JSONArray returns the elements of in, which is one JSON array of any size. Each is decoded as a line of
// [JSONLines] is, and only one is held. [MaxLineBytes] limits an element, [OnError] can skip one, [SkipLines]
// skips lines before the array, and [Separator] has no effect. An array that is cut short is a failure.
// xf.Fold reads it on one core.
func JSONArray[T any](in Input, opts ...Option) Source[T] {
	return scanned[T](newLineConfig("source.JSONArray", in, opts), scan.NewArrayScanner)
}

// scanned returns the values that a scanner finds in the input, decoded.
func scanned[T any](config *lineConfig, newScanner func(io.Reader, int) *scan.ArrayScanner) Source[T] {
	newDecoder := decode.For[T]()
	return wrap(config.name, input.TextSource(&config.input, &input.TextFormat[T]{Place: config.inFile, Whole: func(ctx context.Context, text *input.Stream) (sources.Cursor[T], error) {
		c := &arrayCursor[T]{ctx: ctx, config: config, decode: newDecoder(), skip: config.skip, scanner: newScanner(text, config.format.Limit)}
		return sources.Cursor[T]{Next: c.Next, OnBlame: c.Blame, ReportBad: func() { c.reportBad = true }}, nil
	}}))
}

type arrayCursor[T any] struct {
	ctx     context.Context
	config  *lineConfig
	decode  func([]byte) (T, error)
	skip    int // how many lines are still to be skipped
	scanner *scan.ArrayScanner
	element []byte // the last one read
	line    int    // on which it begins

	reportBad bool // see sources.Cursor
}

func (c *arrayCursor[T]) Next() (v T, ok bool, err error) {
	if c.skip > 0 {
		c.line, err = c.scanner.SkipLines(c.skip)
		c.skip, err = 0, c.Blame(err)
	}
	for err == nil {
		c.element, c.line, err = c.scanner.Next()
		limit, long := err.(lines.TooLong)
		switch {
		case err == io.EOF:
			return v, false, nil
		case long:
			err = fmt.Errorf("the element is longer than %d bytes; raise the limit with the option MaxLineBytes", int(limit))
		case err != nil:
			return v, false, c.Blame(err)
		default:
			if v, err = c.decode(c.element); err == nil {
				return v, true, nil
			}
			err = withValueHint(err, c.element)
		}
		if err = sources.Reject(c.place(err), c.config.onError, c.reportBad, c.place); err == nil {
			err = cancel.Err(c.ctx)
		}
	}
	return v, false, err
}

func (c *arrayCursor[T]) place(err error) *Error {
	return &Error{Name: c.config.input.Name, Line: c.line, Record: string(c.element), Err: err}
}

func (c *arrayCursor[T]) Blame(err error) error { return errs.Place(err, c.place) }
