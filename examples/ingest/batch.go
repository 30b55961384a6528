package main

import (
	"slices"
	"strings"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/xf"
)

const (
	// maxBatchBytes is the size at which a batch is full, however few its rows.
	maxBatchBytes = 4 << 20
	// cellBytes and placeBytes are the sizes of those types.
	cellBytes, placeBytes = 8, 16
)

// A batch is rows that are ready to insert. It has its own copy of their text, so
// its size is all the memory that it keeps alive.
type batch struct {
	names        []string // of the columns
	origins      []origin // one for each name
	fileA, fileB string
	places       []place         // one for each row
	cells        []cell          // row after row
	text         strings.Builder // of the cells, end to end
}

// A place is the lines of A and of B that a row came from, with 0 for a file that has no part in it.
type place struct{ a, b int }

// failAt returns err at the line that a cell came from.
func (b *batch) failAt(row, column int, err error) error {
	at := b.places[row]
	if at.a == 0 || b.origins[column].a < 0 && at.b > 0 {
		return &source.Error{Name: b.fileB, Line: at.b, Err: err}
	}
	return &source.Error{Name: b.fileA, Line: at.a, Err: err}
}

// A cell is a range in the text of its batch, or else null.
type cell struct{ start, end int32 }

var null = cell{-1, -1}

// row returns the cells of row i, one for each name.
func (b *batch) row(i int) []cell { return b.cells[i*len(b.names):][:len(b.names)] }

// value returns what a cell puts in a column, with ok false for NULL.
func (b *batch) value(c cell, into column) (text string, ok bool) {
	if c == null || c.start == c.end && !into.isText {
		return "", false
	}
	return b.text.String()[c.start:c.end], true
}

// add appends a row. A field that it lacks is NULL, and so is one among nulls.
func (b *batch) add(p *pair, origins []origin, nulls []string) {
	b.places = append(b.places, place{p.Left.Line(), p.Right.Line()})
	if b.fileA == "" {
		b.fileA = p.Left.File()
	}
	if b.fileB == "" {
		b.fileB = p.Right.File()
	}
	for _, from := range origins {
		c := null
		if value, ok := from.field(p); ok && !slices.Contains(nulls, value) {
			c = cell{int32(b.text.Len()), int32(b.text.Len() + len(value))}
			b.text.WriteString(value)
		}
		b.cells = append(b.cells, c)
	}
}

func (b *batch) size() int { return b.text.Len() + cellBytes*len(b.cells) + placeBytes*len(b.places) }

// successor returns an empty batch with room for a little more than b holds.
func (b *batch) successor() *batch {
	next := &batch{places: make([]place, 0, len(b.places)), cells: make([]cell, 0, len(b.cells))}
	next.text.Grow(min(b.text.Len(), maxBatchBytes) * 9 / 8)
	return next
}

// batches gathers rows into batches of at most o.batch rows and about maxBatchBytes,
// and holds one of those. The last may have no rows, so that a file with only a header
// still gives its columns.
func batches(cols *columns, o options) xf.Pullable[pair, *batch] {
	return xf.New(func() xf.Machine[pair, *batch] {
		filling := new(batch)
		return xf.Machine[pair, *batch]{
			Step: func(p pair) (full *batch, ok bool, err error) {
				filling.add(&p, cols.origins, o.nulls)
				if len(filling.places) < o.batch && filling.size() < maxBatchBytes {
					return nil, false, nil
				}
				full, filling = filling, filling.successor()
				full.names, full.origins = cols.names, cols.origins
				return full, true, nil
			},
			Flush: func() (*batch, bool, error) {
				filling.names, filling.origins = cols.names, cols.origins
				return filling, len(cols.names) > 0, nil
			},
		}
	})
}
