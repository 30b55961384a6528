package source

import (
	"io"

	"github.com/transduce/transduce/internal/file/input"
	"github.com/transduce/transduce/internal/file/lines"
)

// split finds the parts of a plain text, below the lines that are skipped.
func (c *lineConfig) split(plain *input.Plain, top input.View) (*lines.Parts, error) {
	skipped := lines.NewBuffer(top.Section(plain.Start, plain.Size), c.format.Limit)
	if _, err := skipped.SkipLines(c.skip, c.format.Separator); err != nil {
		return nil, err
	}
	start := plain.Start + skipped.Offset()
	plain.Advance(start)
	return lines.NewParts(c.format, plain.Cuts(start)), nil
}

func (c *lineConfig) openPart(plain *input.Plain, part *linePart) (*lineCursor, error) {
	text, err := part.of.Reader(part.file, part.index)
	if err != nil {
		return nil, err
	}
	return &lineCursor{config: c, scanner: lines.NewScanner(plain.Metered(text), c.format), part: part}, nil
}

// cut yields a part for each block of text, with the lines that follow the line ends in that block.
func (c *lineConfig) cut(text *input.Reader, yield func(*input.Block, func() *lineCursor) bool) error {
	counter, given := lines.Counter{Separator: c.format.Separator}, 0
	for block := text.Rest(nil).Next(); ; block = block.Next() {
		count, start := counter.Add(block.Data)
		if block.Offset == 0 {
			count, start = count+1, 0
		}
		block.Next() // in which the part's last line ends
		rest, before := block.From(block.Offset+int64(start)), given
		given += count
		if count > 0 && !yield(block, func() *lineCursor {
			scanner := lines.NewScanner(rest, c.format)
			return &lineCursor{config: c, scanner: scanner, skip: min(c.skip-before, count), count: before, stopAt: before + count + 1}
		}) || block.Err == io.EOF {
			return nil
		} else if block.Err != nil { // which no part meets if it lies in a long line that is skipped
			return &Error{Name: c.input.Name, Line: given + 1, Err: block.Err}
		}
	}
}
