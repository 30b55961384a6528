package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"
)

// rows are some rows that have been split into columns.
type rows struct {
	columns []entries
	size    int   // of the values in bytes, with one for each NULL
	sizes   []int // of each row; a row group does not keep these
}

// add appends the struct at row.
func (r *rows) add(p *plan, row unsafe.Pointer) error {
	before := r.size
	err := p.split(r, row, 0)
	if err == nil && r.size-before > maxRowBytes {
		err = errors.New("a row is over the limit of 512 MiB; split its values among several rows")
	}
	if err != nil {
		return fmt.Errorf("parquet.Write: %w", err)
	}
	r.sizes = append(r.sizes, r.size-before)
	return nil
}

func (r *rows) reset() {
	for i := range r.columns {
		c := &r.columns[i]
		c.rep, c.def, c.values = emptied(c.rep), emptied(c.def), emptied(c.values)
	}
	r.size, r.sizes = 0, r.sizes[:0]
}

// emptied returns buf to be filled again, unless it is large and was mostly unused. Otherwise each column would keep
// the most that it ever held.
func emptied(buf []byte) []byte {
	if cap(buf) > max(2*len(buf), pageBytes) {
		return nil
	}
	return buf[:0]
}

// entries are those of one column, for some whole rows. It has no levels of a kind that could only be 0.
type entries struct {
	rep, def []uint8
	values   []byte // see cutValue; a NULL has none
}

func (e *entries) appendLevels(leaf *element, rep, def uint8) {
	if leaf.def > 0 {
		e.def = append(e.def, def)
		if leaf.rep > 0 {
			e.rep = append(e.rep, rep)
		}
	}
}

func (e *entries) append(more *entries) {
	e.rep, e.def, e.values = append(e.rep, more.rep...), append(e.def, more.def...), append(e.values, more.values...)
}

// cutLevels removes the levels of the first n rows and returns them, with the number of values that those rows have.
func (e *entries) cutLevels(leaf *element, n int) (head entries, values int) {
	if leaf.def == 0 {
		return head, n
	}
	count := n
	if leaf.rep > 0 {
		for count = 0; count < len(e.rep) && (n > 0 || e.rep[count] > 0); count++ {
			if e.rep[count] == 0 {
				n--
			}
		}
		head.rep, e.rep = e.rep[:count], e.rep[count:]
	}
	head.def, e.def = e.def[:count], e.def[count:]
	return head, bytes.Count(head.def, []byte{uint8(leaf.def)})
}

// cutValues is cutValue for n values.
func cutValues(data []byte, width, n int) (head, rest []byte) {
	rest = data[n*width:]
	for ; width == 0 && n > 0; n-- {
		_, rest = cutValue(rest, 0)
	}
	return data[:len(data)-len(rest)], rest
}
