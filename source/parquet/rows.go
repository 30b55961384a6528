package parquet

import (
	"reflect"
	"unsafe"
)

// A rowReader makes structs from the columns of a row group.
//
// It fills most fields for a batch of rows at a time, column by column, which has no effect that a user
// could see. Lists, maps, and values that need memory or a method of their own are read when the row's turn comes.
type rowReader struct {
	columns   []*column // all of them
	byColumn  []batched
	byRow     structReader
	folders   []member   // of folderReaders that can fill a batch
	selection *selection // nil if every row is wanted
}

type batched struct {
	*column
	offset uintptr
}

// endGroup is called when all the rows that a row group declares have been read.
func (r *rowReader) endGroup() error {
	for _, c := range r.columns {
		if !c.ended() {
			return c.fail(damaged("it has more rows than its row group declares"))
		}
	}
	return nil
}

// readBatch fills the byColumn fields of up to n zeroed structs, and returns how many it has filled. An error belongs
// to the row after those. A batch ends where any page does, so that it is never much larger than the pages are.
func (r *rowReader) readBatch(rows unsafe.Pointer, size uintptr, n int) (_ int, failure error) {
	for _, c := range r.byColumn {
		if err := c.load(); err != nil {
			return 0, err
		}
		n = min(n, c.page.left)
	}
	for _, c := range r.byColumn {
		if done, err := c.fill(unsafe.Add(rows, c.offset), size, n); err != nil {
			n, failure = done, err
		}
	}
	for _, m := range r.folders {
		if err := m.reader.(*folderReader).fillAll(unsafe.Add(rows, m.offset), size, n); err != nil {
			return 0, err
		}
	}
	return n, failure
}

// A reader makes a Go value from the next entries of some columns. An entry is a value or a NULL, with two levels. Its
// definition level counts the optional and repeated elements around it that are present, and its repetition level
// says which list it continues, with 0 for a new row.
type reader interface {
	// read sets the zero value at into. The first entry of each column must have the repetition level rep.
	read(into unsafe.Pointer, rep int32) error
}

type structReader []member

type member struct {
	reader
	offset uintptr
}

func (r structReader) read(into unsafe.Pointer, rep int32) error {
	for _, m := range r {
		if err := m.read(unsafe.Add(into, m.offset), rep); err != nil {
			return err
		}
	}
	return nil
}

// A nest is the columns under an optional or repeated element, and the levels of that. The first column
// says whether it is present and how often, and the others must agree.
type nest struct {
	columns         []*column
	floor, def, rep int32
}

// enter returns the definition level of the next entry. If the element is absent, it skips the entry that each column has for that.
func (n *nest) enter(rep int32) (def int32, err error) {
	if def, err = n.columns[0].peek(rep, n.floor); err != nil || def >= n.def {
		return def, err
	}
	for _, c := range n.columns {
		if own, err := c.peek(rep, def); err != nil {
			return 0, err
		} else if own != def {
			return 0, c.fail(errLevels)
		}
		c.page.skip(1)
	}
	return def, nil
}

// repeats reports whether the element occurs again.
func (n *nest) repeats() (bool, error) {
	c := n.columns[0]
	if c.ended() {
		return false, nil
	} else if err := c.load(); err != nil {
		return false, err
	}
	return c.page.rep[0] >= n.rep, nil
}

// An optionalReader reads a struct that stays nil or zero if its group is NULL.
type optionalReader struct {
	nest
	members  structReader
	pointer  bool
	pointees slab
}

func (r *optionalReader) read(into unsafe.Pointer, rep int32) error {
	if def, err := r.enter(rep); err != nil || def < r.def {
		return err
	}
	if r.pointer {
		pointee := r.pointees.take(1)
		*(*unsafe.Pointer)(into), into = pointee, pointee
	}
	return r.members.read(into, rep)
}

// A presenceReader reads only whether an element is present, from its first column. It is for one that has nothing that a field takes.
type presenceReader struct {
	*column
	def, rep int32 // of the element
	// refusal is the error if the element is present, or nil.
	refusal error
}

func (r *presenceReader) read(_ unsafe.Pointer, rep int32) error {
	if def, err := r.peek(rep, r.floor); err != nil {
		return err
	} else if def >= r.def && r.refusal != nil {
		return r.refusal
	}
	return r.discardInside(r.rep)
}

type listReader struct {
	nest
	elem  reader
	elems slab
}

func (r *listReader) read(into unsafe.Pointer, rep int32) error {
	def, err := r.enter(rep)
	if err != nil || def < r.def-1 { // it is NULL
		return err
	}
	n := 0
	for more := def >= r.def; more; n, rep = n+1, r.rep {
		if err = r.elem.read(r.elems.extend(n), rep); err != nil {
			return err
		} else if more, err = r.repeats(); err != nil {
			return err
		}
	}
	*(*sliceHeader)(into) = sliceHeader{r.elems.take(n), n, n}
	return nil
}

type mapReader struct {
	nest
	typ                reflect.Type
	readKey, readValue reader
	key, value         reflect.Value // pointers to the entry that is being read
}

// read keeps the last value of a key that occurs twice, as Parquet's specification asks.
func (r *mapReader) read(into unsafe.Pointer, rep int32) error {
	def, err := r.enter(rep)
	if err != nil || def < r.def-1 { // it is NULL
		return err
	}
	m, key, value := reflect.MakeMap(r.typ), r.key.Elem(), r.value.Elem()
	for more := def >= r.def; more; rep = r.rep {
		key.SetZero()
		value.SetZero()
		if err = r.readKey.read(r.key.UnsafePointer(), rep); err != nil {
			return err
		} else if err = r.readValue.read(r.value.UnsafePointer(), rep); err != nil {
			return err
		} else if more, err = r.repeats(); err != nil {
			return err
		}
		m.SetMapIndex(key, value)
	}
	reflect.NewAt(r.typ, into).Elem().Set(m)
	return nil
}
