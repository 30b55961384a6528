package parquet

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

var errLevels = damaged("its levels do not fit the schema or the other columns")

func errNull(s *shape) error {
	return fmt.Errorf(`it is NULL; use a *%v, or read NULL as zero with the tag parquet:",optional"`, s.typ)
}

// A column reads the values of one leaf of the schema into Go values.
type column struct {
	*shape
	floor    int32 // the least definition level that an entry can have when it is read
	convert  converter
	copy     copier // nil if two rows must not have copies of one Go value
	pointees slab

	pages        pageReader
	page         page
	dictionaries int // how many pages has read
	// dictionary has the Go value of each entry of the chunk's dictionary. It is nil if there is no copier, or if
	// some entry cannot be converted, which is an error only for a row that has it.
	dictionary unsafe.Pointer
	converted  reflect.Value // the slice that dictionary points to
}

func (c *column) fail(err error) error { return inColumn(c.pages.leaf.path(), err) }

// ended reports whether all the entries of the column chunk have been used.
func (c *column) ended() bool { return c.page.left == 0 && c.pages.left == 0 }

// load makes sure that the page has an entry left.
func (c *column) load() error {
	if c.page.left > 0 {
		return nil
	}
	return c.nextPage()
}

func (c *column) nextPage() (err error) {
	for c.page.left == 0 {
		if c.ended() {
			return c.fail(damaged("it has fewer rows than its row group declares"))
		} else if c.page, err = c.pages.next(); err != nil {
			return c.fail(err)
		} else if c.page.newDictionary {
			if c.dictionaries++; c.copy != nil {
				c.convertDictionary()
			}
		}
	}
	return nil
}

func (c *column) convertDictionary() {
	entries := c.pages.dictionary
	if !c.converted.IsValid() || c.converted.Len() < len(entries) {
		c.converted = reflect.MakeSlice(reflect.SliceOf(c.typ), len(entries), len(entries))
	}
	c.dictionary = c.converted.UnsafePointer()
	for i, size := 0, c.typ.Size(); i < len(entries) && c.dictionary != nil; i++ {
		if c.convert(nth(c.dictionary, size, i), entries[i]) != nil {
			c.dictionary = nil
		}
	}
}

// peek returns the definition level of the next entry. That must be at least floor, and its repetition level must be rep.
func (c *column) peek(rep, floor int32) (def int32, err error) {
	if err := c.load(); err != nil {
		return 0, err
	}
	if def = c.pages.leaf.def; c.page.def != nil {
		def = c.page.def[0]
	}
	if def < floor || c.page.rep != nil && c.page.rep[0] != rep {
		return 0, c.fail(errLevels)
	}
	return def, nil
}

func (c *column) read(into unsafe.Pointer, rep int32) error {
	_, err := c.peek(rep, c.floor)
	if err == nil {
		_, err = c.fill(into, 0, 1)
	}
	return err
}

// discard passes over n entries that the page must have, and converts nothing.
func (c *column) discard(n int) {
	values, leaf := n, c.pages.leaf
	if c.page.def != nil {
		for _, def := range c.page.def[:n] {
			if def < leaf.def {
				values--
			}
		}
	}
	if c.page.skip(n); c.page.indices != nil {
		c.page.indices = c.page.indices[values:]
	} else {
		_, c.page.plain = cutValues(c.page.plain, leaf.width, values)
	}
}

// discardInside passes over the next entry, and those after it that are inside the same occurrence of an element with the repetition level rep.
func (c *column) discardInside(rep int32) error {
	for first := true; first || c.pages.leaf.rep > rep && !c.ended(); first = false {
		if err := c.load(); err != nil {
			return err
		} else if !first && c.page.rep[0] <= rep {
			break
		}
		c.discard(1)
	}
	return nil
}

// discardRows passes over the entries of n rows.
func (c *column) discardRows(n int) (err error) {
	for n > 0 && err == nil {
		if c.pages.leaf.rep > 0 {
			n, err = n-1, c.discardInside(0)
		} else if err = c.load(); err == nil {
			some := min(n, c.page.left)
			c.discard(some)
			n -= some
		}
	}
	return err
}

// fill sets n zero values that are stride bytes apart, from entries that the page must have. It returns how many it has set.
func (c *column) fill(into unsafe.Pointer, stride uintptr, n int) (done int, err error) {
	for done < n {
		run, isNull := c.page.run(n-done, c.pages.leaf.def)
		if !isNull {
			run, err = c.fillValues(nth(into, stride, done), stride, run)
		} else if !c.optional && !c.nullable() {
			run, err = 0, errNull(c.shape)
		}
		if done += run; err != nil {
			return done, c.fail(err)
		}
		c.page.skip(run)
	}
	return n, nil
}

// fillValues is fill for entries that are not NULL.
func (c *column) fillValues(into unsafe.Pointer, stride uintptr, n int) (int, error) {
	if c.pointer {
		first := c.pointees.take(n)
		for i := range n {
			*(*unsafe.Pointer)(nth(into, stride, i)) = nth(first, c.pointees.size, i)
		}
		into, stride = first, c.pointees.size
	} else if c.sqlNull {
		for i := range n {
			*(*bool)(unsafe.Add(nth(into, stride, i), c.validOffset)) = true
		}
	}
	if c.page.indices == nil {
		return c.fillPlain(into, stride, n)
	}
	indices := c.page.indices[:n]
	c.page.indices = c.page.indices[n:]
	if c.dictionary != nil {
		c.copy(into, stride, c.dictionary, indices)
		return n, nil
	}
	for i, index := range indices {
		if err := c.convert(nth(into, stride, i), c.pages.dictionary[index]); err != nil {
			return i, err
		}
	}
	return n, nil
}

// fillPlain converts n values in the plain encoding. Those of a fixed width have a loop of their own, which is faster.
func (c *column) fillPlain(into unsafe.Pointer, stride uintptr, n int) (int, error) {
	if width := c.pages.leaf.width; width > 0 {
		first := unsafe.Pointer(unsafe.SliceData(c.page.plain[:n*width]))
		for i := range n {
			if err := c.convert(nth(into, stride, i), unsafe.Slice((*byte)(nth(first, uintptr(width), i)), width)); err != nil {
				return i, err
			}
		}
		c.page.plain = c.page.plain[n*width:]
		return n, nil
	}
	for i := range n {
		var value []byte
		value, c.page.plain = cutValue(c.page.plain, 0)
		if err := c.convert(nth(into, stride, i), value); err != nil {
			return i, err
		}
	}
	return n, nil
}

// A copier sets values that are stride bytes apart to some elements of an array.
type copier func(into unsafe.Pointer, stride uintptr, from unsafe.Pointer, indices []int32)

// copierOf returns the copier of t, or nil if a copy of a t may share memory that can be changed, or a user's method makes it.
func copierOf(t reflect.Type) copier {
	switch {
	case t == timeType:
		return copyValues[time.Time]
	case hasMethods(t, unmarshalerType) || isBytes(t):
		return nil
	case t.Kind() == reflect.String:
		return copyValues[string]
	case t.Size() == 1:
		return copyValues[uint8]
	case t.Size() == 2:
		return copyValues[uint16]
	case t.Size() == 4:
		return copyValues[uint32]
	}
	return copyValues[uint64]
}

func copyValues[V any](into unsafe.Pointer, stride uintptr, from unsafe.Pointer, indices []int32) {
	var v V
	for i, index := range indices {
		*(*V)(nth(into, stride, i)) = *(*V)(nth(from, unsafe.Sizeof(v), int(index)))
	}
}
