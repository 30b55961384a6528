// Package codec turns values into bytes and back, exactly: private fields, nil against
// empty, NaN and invalid UTF-8 included. A type for which that cannot be promised is
// refused when its plan is made.
//
// What a pointer points to is copied, so two pointers to one value come back as two values.
// A [Codec] is for bytes that this process reads back: what many values share, such as a
// time zone, may be written as a number in a [Locals]. A [Stored] is for bytes that leave it.
package codec

import (
	"encoding/binary"
	"errors"
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
)

// A Codec is the plan, made once, for the values of type T.
type Codec[T any] struct{ plan *plan }

// New returns the codec for T, or says which part of T it cannot carry, and what to do.
func New[T any]() (Codec[T], error) {
	t := reflect.TypeFor[T]()
	p, err := planner{known: plans{}, own: registered}.plan(t, t.String())
	return Codec[T]{p}, err
}

// Write appends *v to w.Bytes.
func (c Codec[T]) Write(w *Writer, v *T) error {
	w.err, w.path = nil, w.path[:0]
	c.plan.write(w, mem.To(v))
	return w.err
}

// Read sets *v, which must be zero, from r.Bytes. It keeps no part of those.
func (c Codec[T]) Read(r *Reader, v *T) error {
	r.err = nil
	c.plan.read(r, mem.To(v))
	return r.err
}

// A Writer is where values are written.
type Writer struct {
	Bytes  []byte
	Locals *Locals
	Stored bool // set by a Stored
	// These count what the values hold that their bytes do not show: strings, slices, pointers and
	// maps, which may keep something larger in memory, and the bytes of unused capacity.
	References, Spare int

	err   error       // the first failure
	path  []reference // that are being followed, the outermost first
	inKey bool        // what is being written will be compared with ==
}

// Uint writes a number in as few bytes as it needs.
func (w *Writer) Uint(n uint64) { w.Bytes = binary.AppendUvarint(w.Bytes, n) }

// Bool writes 1 or 0.
func (w *Writer) Bool(b bool) {
	if b {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// Strings writes a list of strings with its length.
func (w *Writer) Strings(list []string) {
	w.Uint(uint64(len(list)))
	for _, s := range list {
		w.String(s)
	}
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// String writes s with its length.
func (w *Writer) String(s string) {
	w.References++
	w.Bytes = append(binary.AppendUvarint(w.Bytes, uint64(len(s))), s...)
}

// maxDepth is far more than data has, and far less than overflows a stack.
const maxDepth = 100_000

var errCycle = errors.New("the element refers to itself, or is more than 100,000 pointers deep; map it to a value with no cycle first")

// A reference is a pointer, a slice or a map.
type reference struct {
	to     mem.Pointer
	length int
	typ    reflect.Type
}

// enter reports whether w may follow ref. If so, leave must be called after that.
func (w *Writer) enter(ref reference) bool {
	// A path round a cycle repeats, so it soon meets the reference that is halfway along it.
	if depth := len(w.path); depth >= maxDepth || depth > 0 && w.path[depth/2] == ref {
		w.fail(errCycle)
	}
	if w.err != nil {
		return false
	}
	w.path = append(w.path, ref)
	return true
}

func (w *Writer) leave() { w.path = w.path[:len(w.path)-1] }

// A Reader is where values are read from. After a failure it gives only zeros.
type Reader struct {
	Bytes  []byte
	Locals *Locals
	Stored bool  // set by a Stored
	err    error // the first failure
}

var errDamaged = errors.New("the bytes are damaged")

// Check fails r unless ok, which says that what was read makes sense. It reports whether r has not failed.
func (r *Reader) Check(ok bool) bool {
	if !ok {
		r.fail(errDamaged)
	}
	return r.err == nil
}

func (r *Reader) fail(err error) {
	if r.Bytes = nil; r.err == nil {
		r.err = err
	}
}

// Uint reads what [Writer.Uint] wrote.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.Bytes)
	if size <= 0 {
		r.fail(errDamaged)
		return 0
	}
	r.Bytes = r.Bytes[size:]
	return n
}

// String reads what [Writer.String] wrote.
func (r *Reader) String() string { return string(r.take(r.Uint())) }

// Bool reads what [Writer.Bool] wrote.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// Count reads the number of things that follow, each of which takes a byte at least.
func (r *Reader) Count() int {
	if n := r.Uint(); r.Check(n <= uint64(len(r.Bytes))) {
		return int(n)
	}
	return 0
}

// Strings reads what [Writer.Strings] wrote.
func (r *Reader) Strings() (list []string) {
	for range r.Count() {
		list = append(list, r.String())
	}
	return list
}

// int reads what binary.AppendVarint wrote.
func (r *Reader) int() int64 {
	zigzag := r.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// take returns the next n bytes, or none if there are fewer.
func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.Bytes)) {
		r.fail(errDamaged)
		return nil
	}
	taken := r.Bytes[:n]
	r.Bytes = r.Bytes[n:]
	return taken
}
