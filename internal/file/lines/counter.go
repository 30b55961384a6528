package lines

import (
	"bytes"
	"slices"
)

// A Counter finds the line ends in a text that comes in blocks.
type Counter struct {
	Separator Separator
	tail      []byte // the end of the last block, in which a separator may have begun
}

// Add returns how many separators end in the next block, and the offset in it after the first.
func (c *Counter) Add(block []byte) (count, afterFirst int) {
	sep, text := c.Separator.Bytes, block
	if len(c.tail) > 0 {
		text = slices.Concat(c.tail, block)
	}
	afterLast := 0
	if count = bytes.Count(text, sep); count > 0 {
		afterFirst = c.Separator.Index(text) + len(sep) - len(c.tail)
		if !c.Separator.Overlaps {
			afterLast = bytes.LastIndex(text, sep) + len(sep)
		}
		for i := 0; i < count && c.Separator.Overlaps; i++ {
			afterLast += c.Separator.Index(text[afterLast:]) + len(sep)
		}
	}
	c.tail = bytes.Clone(text[max(afterLast, len(text)-len(sep)+1):])
	return count, afterFirst
}
