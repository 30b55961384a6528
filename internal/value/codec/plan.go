package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
)

// A plan writes and reads the values of one type, by their address.
type plan struct {
	write func(w *Writer, p mem.Pointer)
	read  func(r *Reader, p mem.Pointer) // into a zero value
	// shape describes the bytes. It has the names of fields, but not those of types.
	shape string
	// byAddress has the types in such values for which == compares addresses, so that a copy is not == to them.
	byAddress []reflect.Type
}

type plans map[reflect.Type]*plan

type planner struct {
	known   plans // made or being made, so that a type may refer to itself
	own     plans // written by hand
	stored  bool
	anyKeys bool // the keys of the outermost map are not compared with ==
	depth   int  // how many plans are being made
}

// plan returns the plan for t, which is found at path.
//
// A value is copied field by field wherever it can be, since that is exact, and a type's own
// methods may not be. They serve only a type that could not be carried otherwise.
func (all planner) plan(t reflect.Type, path string) (*plan, error) {
	if p := cmp.Or(all.own[t], all.known[t]); p != nil {
		return p, nil
	}
	if all.stored {
		if p, err := storedOnly(t, path); p != nil {
			return p, err
		}
	}
	attempt := all
	attempt.known = maps.Clone(all.known) // the plans inside one that fails must be forgotten
	attempt.depth++
	p := &plan{shape: fmt.Sprint("^", all.depth)} // as the plans inside it see it
	attempt.known[t] = p
	var err error
	if *p, err = attempt.byKind(t, path); err == nil {
		maps.Copy(all.known, attempt.known)
		return p, nil
	}
	if p := byMethods(t); p != nil {
		return p, nil
	}
	return &plan{}, err
}

func (all planner) byKind(t reflect.Type, path string) (plan, error) {
	switch t.Kind() {
	case reflect.Struct:
		if t.PkgPath() != "unique" && t.PkgPath() != "weak" { // whose pointers must not be copied
			return all.ofStruct(t, path)
		}
	case reflect.Array:
		return all.ofArray(t, path)
	case reflect.Slice:
		return all.ofSlice(t, path)
	case reflect.Pointer:
		return all.ofPointer(t, path)
	case reflect.Map:
		return all.ofMap(t, path)
	default:
		if p, ok := scalars[t.Kind()]; ok {
			p.shape = t.Kind().String()
			return p, nil
		}
	}
	return plan{}, fmt.Errorf("%s is of type %v, which cannot be written to disk exactly; use a concrete type of plain data, "+
		"drop that field with a stage first, or give the type that holds it the methods MarshalBinary and UnmarshalBinary, and a name for any embedded field that has them too", path, t)
}

var scalars = map[reflect.Kind]plan{
	reflect.Bool: upTo[uint8](1), reflect.Int: signed[int](), reflect.Int8: signed[int8](), reflect.Int16: signed[int16](),
	reflect.Int32: signed[int32](), reflect.Int64: signed[int64](), reflect.Uint: unsigned[uint](), reflect.Uint8: unsigned[uint8](),
	reflect.Uint16: unsigned[uint16](), reflect.Uint32: unsigned[uint32](), reflect.Uint64: unsigned[uint64](), reflect.Uintptr: unsigned[uintptr](),
	reflect.Float32: unsigned[uint32](), reflect.Float64: eightBytes,
	reflect.Complex64: repeated(new(unsigned[uint32]()), 2, 4), reflect.Complex128: repeated(&eightBytes, 2, 8),
	reflect.String: {
		write: func(w *Writer, p mem.Pointer) { w.String(*mem.As[string](p)) },
		read:  func(r *Reader, p mem.Pointer) { *mem.As[string](p) = r.String() },
	},
}

type natural interface {
	uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

func unsigned[N natural]() plan { return upTo(^N(0)) }

//go:noinline
func upTo[N natural](most N) plan {
	return plan{
		write: func(w *Writer, p mem.Pointer) { w.Uint(uint64(*mem.As[N](p))) },
		read: func(r *Reader, p mem.Pointer) {
			if n := r.Uint(); n <= uint64(most) {
				*mem.As[N](p) = N(n)
			} else {
				r.fail(errRange)
			}
		},
	}
}

var errRange = errors.New("a number does not fit its type; an int from a 64-bit machine must be read on one")

//go:noinline
func signed[N int | int8 | int16 | int32 | int64]() plan {
	return plan{
		write: func(w *Writer, p mem.Pointer) { w.Bytes = binary.AppendVarint(w.Bytes, int64(*mem.As[N](p))) },
		read: func(r *Reader, p mem.Pointer) {
			if n := r.int(); int64(N(n)) == n {
				*mem.As[N](p) = N(n)
			} else {
				r.fail(errRange)
			}
		},
	}
}

var eightBytes = plan{
	write: func(w *Writer, p mem.Pointer) {
		w.Bytes = binary.LittleEndian.AppendUint64(w.Bytes, *mem.As[uint64](p))
	},
	read: func(r *Reader, p mem.Pointer) {
		if b := r.take(8); b != nil {
			*mem.As[uint64](p) = binary.LittleEndian.Uint64(b)
		}
	},
}

// repeated returns the plan for n values of the given size, one after another.
//
//go:noinline
func repeated(each *plan, n int, size uintptr) plan {
	return plan{
		write: func(w *Writer, p mem.Pointer) { each.writeMany(w, p, n, size) },
		read:  func(r *Reader, p mem.Pointer) { each.readMany(r, p, n, size) },
		shape: fmt.Sprintf("[%d]%s", n, each.shape), byAddress: each.byAddress,
	}
}

func (each *plan) writeMany(w *Writer, first mem.Pointer, n int, size uintptr) {
	for i := 0; i < n && size > 0; i++ {
		each.write(w, first.Add(uintptr(i)*size))
	}
}

func (each *plan) readMany(r *Reader, first mem.Pointer, n int, size uintptr) {
	for i := 0; i < n && size > 0; i++ {
		each.read(r, first.Add(uintptr(i)*size))
	}
}

func (all planner) ofArray(t reflect.Type, path string) (plan, error) {
	if t.Len() == 0 { // as in the field [0]func() that keeps a struct from being compared
		return repeated(&plan{}, 0, 0), nil
	}
	each, err := all.plan(t.Elem(), path+"[i]")
	return repeated(each, t.Len(), t.Elem().Size()), err
}

func (all planner) ofStruct(t reflect.Type, path string) (plan, error) {
	type field struct {
		*plan
		offset uintptr
	}
	var fields []field
	var byAddress []reflect.Type
	shape := ""
	for f := range t.Fields() {
		p, err := all.plan(f.Type, path+"."+f.Name)
		if err != nil {
			return plan{}, err
		}
		if f.Type.Size() > 0 {
			fields = append(fields, field{p, f.Offset})
			shape, byAddress = shape+f.Name+" "+p.shape+";", append(byAddress, p.byAddress...)
		}
	}
	return plan{
		write: func(w *Writer, p mem.Pointer) {
			for _, f := range fields {
				f.write(w, p.Add(f.offset))
			}
		},
		read: func(r *Reader, p mem.Pointer) {
			for _, f := range fields {
				f.read(r, p.Add(f.offset))
			}
		},
		shape: "{" + shape + "}", byAddress: byAddress,
	}, nil
}

func (all planner) ofPointer(t reflect.Type, path string) (plan, error) {
	elem := t.Elem()
	target, err := all.plan(elem, path)
	return plan{
		write: func(w *Writer, p mem.Pointer) {
			if to := *mem.As[mem.Pointer](p); w.begin(reference{to, 0, t}) {
				target.write(w, to)
				w.leave()
			}
		},
		read: func(r *Reader, p mem.Pointer) {
			if r.Uint() != 0 {
				to := mem.New(elem)
				*mem.As[mem.Pointer](p) = to
				target.read(r, to)
			}
		},
		shape: "*" + target.shape, byAddress: []reflect.Type{t},
	}, err
}

// begin writes the length of a pointer, slice or map: 0 for nil, and otherwise one more. It
// reports whether to write what is inside, as enter does.
func (w *Writer) begin(ref reference) bool {
	if ref.to.IsNil() {
		w.Uint(0)
		return false
	}
	w.References++
	w.Uint(uint64(ref.length) + 1)
	return w.enter(ref)
}

// length reads what begin wrote, for elements of the given size in memory. One that has any
// size takes a byte at least, so a damaged length allocates nothing.
func (r *Reader) length(size uintptr) (n int, ok bool) {
	count := r.Uint()
	if count > math.MaxInt || count > 0 && size > 0 && count-1 > uint64(len(r.Bytes)) {
		r.fail(errDamaged)
		return 0, false
	}
	return int(count - 1), count > 0
}

//go:noinline
func (all planner) ofSlice(t reflect.Type, path string) (plan, error) {
	if t.Elem().Kind() == reflect.Uint8 {
		return ofBytes, nil
	}
	size := t.Elem().Size()
	each, err := all.plan(t.Elem(), path+"[i]")
	return plan{
		write: func(w *Writer, p mem.Pointer) {
			if v := p.Value(t); w.begin(reference{mem.Of(v), v.Len(), t}) {
				w.Spare += (v.Cap() - v.Len()) * int(size)
				each.writeMany(w, mem.Of(v), v.Len(), size)
				w.leave()
			}
		},
		read: func(r *Reader, p mem.Pointer) {
			if n, ok := r.length(size); ok {
				v := reflect.MakeSlice(t, n, n)
				p.Value(t).Set(v)
				each.readMany(r, mem.Of(v), n, size)
			}
		},
		shape: "[]" + each.shape,
	}, err
}

var ofBytes = plan{
	shape: "[]uint8",
	write: func(w *Writer, p mem.Pointer) {
		if b := *mem.As[[]byte](p); w.begin(reference{to: *mem.As[mem.Pointer](p), length: len(b)}) {
			w.Bytes, w.Spare = append(w.Bytes, b...), w.Spare+cap(b)-len(b)
			w.leave()
		}
	},
	read: func(r *Reader, p mem.Pointer) {
		if n, ok := r.length(1); ok {
			*mem.As[[]byte](p) = append([]byte{}, r.take(uint64(n))...)
		}
	},
}

// mapRoom is how many entries a map is taken to have been made for, since Go does not tell. Its table may be half empty even then.
const mapRoom = 1024

//go:noinline
func (all planner) ofMap(t reflect.Type, path string) (plan, error) {
	keys, err := all.ofKey(t.Key(), "a key of "+path)
	if err != nil {
		return plan{}, err
	}
	values, err := all.plan(t.Elem(), path+"[key]")
	return plan{
		write: func(w *Writer, p mem.Pointer) {
			if v := p.Value(t); w.begin(reference{mem.Of(v), v.Len(), t}) {
				w.Spare += max(mapRoom-v.Len(), 0) * 2 * int(1+t.Key().Size()+t.Elem().Size())
				key, value := mem.New(t.Key()), mem.New(t.Elem())
				for entries := v.MapRange(); entries.Next(); {
					key.Value(t.Key()).SetIterKey(entries)
					value.Value(t.Elem()).SetIterValue(entries)
					keys.write(w, key)
					values.write(w, value)
				}
				w.leave()
			}
		},
		read: func(r *Reader, p mem.Pointer) {
			if n, ok := r.length(t.Key().Size()); ok && r.Check(t.Key().Size() > 0 || n <= 1) {
				v := reflect.MakeMapWithSize(t, n)
				p.Value(t).Set(v)
				for range n {
					key, value := mem.New(t.Key()), mem.New(t.Elem())
					keys.read(r, key)
					values.read(r, value)
					v.SetMapIndex(key.Value(t.Key()), value.Value(t.Elem()))
				}
			}
		},
		shape: "map[" + keys.shape + "]" + values.shape, byAddress: keys.byAddress,
	}, err
}
