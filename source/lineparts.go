package source

import (
	"context"
	"io"
	"iter"

	"github.com/transduce/transduce/internal/engine/cancel"
	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
)

// split returns the parts of a file of lines.
func (r *lineReader[T]) split(req sources.Request) (iter.Seq[sources.Part[T]], error) {
	in := r.config.input
	place := func(err error) error { return inFile(in.Name, err) }
	plain, err := in.Plain()
	switch {
	case err != nil:
		return nil, place(err)
	case plain != nil:
		start, err := r.config.afterSkipped(req.Scope, plain)
		if err != nil {
			return nil, req.Scope.CauseOf(place(err))
		}
		return r.splitPlain(plain, start, req), nil
	case in.CanCut(req):
		return input.Cut(in, req, place, r.cut), nil
	}
	return sources.OnePart(r.pusher(r.openWhole)), nil
}

// afterSkipped returns the offset of the first line of plain that is not skipped.
func (c *lineConfig) afterSkipped(scope *cancel.Scope, plain *input.Plain) (_ int64, err error) {
	if c.skip == 0 {
		return plain.Start, nil
	}
	ctx, release := scope.Context()
	defer release()
	file, err := plain.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer errs.CloseInto(&err, file.Close)
	text := lines.NewBuffer(file.Section(plain.Start, plain.Size), c.format.Limit)
	_, err = text.SkipLines(c.skip, c.format.Separator)
	return plain.Start + text.Offset(), err
}

func (r *lineReader[T]) pusher(open func(context.Context) (*lineCursor, error)) sources.Pusher[T] {
	return unwrap("", r.source(open)).Push
}

func (r *lineReader[T]) splitPlain(plain *input.Plain, start int64, req sources.Request) iter.Seq[sources.Part[T]] {
	plain.Advance(start)
	layout := lines.NewParts(r.config.format, plain.Cuts(start, req))
	return sources.NumberedParts(layout.Len(), func(i int) sources.Pusher[T] {
		return r.pusher(func(ctx context.Context) (*lineCursor, error) {
			file, err := plain.Open(ctx)
			if err != nil {
				return nil, err
			}
			text, err := layout.Reader(file, i)
			if err != nil {
				return nil, errs.WithClose(err, file.Close())
			}
			scanner := lines.NewScanner(plain.Metered(text), r.config.format)
			return &lineCursor{config: &r.config, scanner: scanner, stream: file, part: &linePart{layout, file, i}}, nil
		})
	})
}

// cut yields a part for each block of text, with the lines that follow the line ends in that block.
func (r *lineReader[T]) cut(text *input.Reader, yield func(*input.Block, sources.Pusher[T]) bool) error {
	counter, given := lines.Counter{Separator: r.config.format.Separator}, 0
	for block := text.Rest(nil).Next(); ; block = block.Next() {
		count, start := counter.Add(block.Data)
		if block.Offset == 0 {
			count, start = count+1, 0
		}
		block.Next() // in which the part's last line ends
		rest, before := block.From(block.Offset+int64(start)), given
		given += count
		if count > 0 && !yield(block, r.pusher(func(context.Context) (*lineCursor, error) {
			scanner := lines.NewScanner(rest, r.config.format)
			return &lineCursor{
				config: &r.config, scanner: scanner, stream: io.NopCloser(nil),
				skip: min(r.config.skip-before, count), count: before, stopAt: before + count + 1,
			}, nil
		})) || block.Err == io.EOF {
			return nil
		} else if block.Err != nil { // which no part meets if it lies in a long line that is skipped
			return &Error{Name: r.config.input.Name, Line: given + 1, Err: block.Err}
		}
	}
}
