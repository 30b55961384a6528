package source

import (
	"context"
	"io"

	"github.com/transduce/transduce/internal/engine/sources"
	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
)

// byOffset is that of input.TextFormat.
func (r *lineReader[T]) byOffset(plain *input.Plain, top input.View) (int, func(context.Context, input.View, int) (sources.Cursor[T], error), error) {
	skipped := lines.NewBuffer(top.Section(plain.Start, plain.Size), r.config.format.Limit)
	if _, err := skipped.SkipLines(r.config.skip, r.config.format.Separator); err != nil {
		return 0, nil, err
	}
	start := plain.Start + skipped.Offset()
	plain.Advance(start)
	layout := lines.NewParts(r.config.format, plain.Cuts(start))
	return layout.Len(), func(ctx context.Context, file input.View, i int) (sources.Cursor[T], error) {
		text, err := layout.Reader(file, i)
		if err != nil {
			return sources.Cursor[T]{}, err
		}
		return r.cursor(ctx, &lineCursor{scanner: lines.NewScanner(plain.Metered(text), r.config.format), part: &linePart{layout, file, i}}), nil
	}, nil
}

// byBlock yields a part for each block of text, with the lines that follow the line ends in that block.
func (r *lineReader[T]) byBlock(text *input.Reader, yield func(*input.Block, input.Opener[T]) bool) error {
	counter, given := lines.Counter{Separator: r.config.format.Separator}, 0
	for block := text.Rest(nil).Next(); ; block = block.Next() {
		count, start := counter.Add(block.Data)
		if block.Offset == 0 {
			count, start = count+1, 0
		}
		block.Next() // in which the part's last line ends
		rest, before := block.From(block.Offset+int64(start)), given
		given += count
		if count > 0 && !yield(block, func(ctx context.Context) (sources.Cursor[T], error) {
			scanner := lines.NewScanner(rest, r.config.format)
			return r.cursor(ctx, &lineCursor{scanner: scanner, skip: min(r.config.skip-before, count), count: before, stopAt: before + count + 1}), nil
		}) || block.Err == io.EOF {
			return nil
		} else if block.Err != nil { // which no part meets if it lies in a long line that is skipped
			return &Error{Name: r.config.input.Name, Line: given + 1, Err: block.Err}
		}
	}
}
