package parquet

import (
	"math"
	"unsafe"

	"github.com/transduce/transduce/source"
)

// A batch of rows has at most so many rows and bytes, which keeps it in the processor's cache.
const batchRows, batchBytes = 256, 16 << 10

// A cursor reads a row group. It takes a window of rows, which is all of them if there is no selection, and reads the wanted ones a batch at a time.
type cursor[T any] struct {
	scan        *scan[T]
	reader      *rowReader
	filters     []filter
	mayHaveRows bool // the conditions on what is not a column are met

	before, window int   // how many rows of the file are before the window, and in it
	left           int64 // how many of the row group are after it
	wanted, given  int   // how many rows of the window are wanted, and how many of those have been given
	finished       bool  // it has read the whole row group

	batch   []T
	next    int   // in batch
	failure error // of the wanted row after the batch
}

func (c *cursor[T]) Next() (zero T, ok bool, err error) {
	if c.next == len(c.batch) {
		if ok, err := c.readBatch(); !ok {
			return zero, false, err
		}
	}
	v := &c.batch[c.next]
	c.Discard(1)
	if len(c.reader.byRow) > 0 {
		if s := c.reader.selection; s != nil {
			err = s.passTo(int(s.wanted[c.given-1]))
		}
		if err == nil {
			err = c.reader.byRow.read(unsafe.Pointer(v), 0)
		}
		if err != nil {
			return zero, false, c.Blame(err)
		}
	}
	return *v, true, nil
}

// Buffered and Discard make a source.BufferedCursor of a cursor.
func (c *cursor[T]) Buffered() []T {
	if len(c.reader.byRow) > 0 {
		return nil
	}
	return c.batch[c.next:]
}

func (c *cursor[T]) Discard(n int) { c.next, c.given = c.next+n, c.given+n }

// readBatch makes a new batch, or reports that there is none.
func (c *cursor[T]) readBatch() (ok bool, err error) {
	for c.given == c.wanted {
		if ok, err := c.nextWindow(); !ok {
			return false, err
		}
	}
	size := unsafe.Sizeof(c.batch[0])
	if c.batch == nil {
		c.batch = make([]T, min(batchRows, 1+batchBytes/max(size, 1)))
	}
	n := 0
	if c.failure == nil {
		c.batch = c.batch[:min(c.wanted-c.given, cap(c.batch))]
		clear(c.batch)
		n, c.failure = c.reader.readBatch(unsafe.Pointer(&c.batch[0]), size, len(c.batch))
	}
	if c.batch, c.next = c.batch[:n], 0; n == 0 {
		c.given++
		return false, c.Blame(c.failure)
	}
	return true, nil
}

// nextWindow moves on to a new window, or reports that there is none.
func (c *cursor[T]) nextWindow() (ok bool, err error) {
	s := c.reader.selection
	if s != nil && c.window > 0 {
		err = s.passTo(c.window)
	}
	c.before, c.window, c.wanted, c.given = c.before+c.window, 0, 0, 0
	if err == nil && c.left == 0 {
		err = c.reader.endGroup()
	}
	if err != nil {
		return false, c.Blame(err)
	} else if c.finished = c.left == 0; c.finished {
		return false, nil
	}
	n := int(min(c.left, math.MaxInt))
	if s == nil {
		c.window, c.wanted = n, n
	} else if err := s.nextWindow(n); err != nil {
		c.before++
		return false, c.Blame(err)
	} else {
		c.window, c.wanted = s.tested, len(s.wanted)
	}
	c.left -= int64(c.window)
	return true, nil
}

// Blame makes a source.Blamer of a cursor.
func (c *cursor[T]) Blame(err error) error {
	row := c.before + c.given
	if s := c.reader.selection; s != nil && c.given > 0 {
		row = c.before + int(s.wanted[c.given-1]) + 1
	}
	return &source.Error{Name: c.scan.input.Name(), Line: row, Err: err}
}

// Close passes c on to another row group, unless it still holds some of this one.
func (c *cursor[T]) Close() error {
	if c.finished {
		c.scan.putCursor(c)
	}
	return nil
}
