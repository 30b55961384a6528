// Package codec turns values into bytes and back, exactly: private fields, nil against
// empty, NaN and invalid UTF-8 included. A type for which that cannot be promised is
// refused when its plan is made.
//
// What a pointer points to is copied, so two pointers to one value come back as two values.
// What only has meaning in this process, such as a time zone, is written as a number in a
// [Locals].
package codec

import (
	"encoding/binary"
	"errors"
	"reflect"

	"github.com/transduce/transduce/internal/mem"
)

// A Codec is the plan, made once, for the values of type T.
type Codec[T any] struct{ plan *plan }

// New returns the codec for T, or says which part of T it cannot carry, and what to do.
func New[T any]() (Codec[T], error) {
	t := reflect.TypeFor[T]()
	p, err := planner{}.plan(t, t.String())
	return Codec[T]{p}, err
}

// Write appends *v to w.Bytes.
func (c Codec[T]) Write(w *Writer, v *T) error {
	w.err, w.depth = nil, 0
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
	err    error // the first failure
	depth  int   // of the pointers, slices and maps that are being followed
}

// Uint writes a number in as few bytes as it needs.
func (w *Writer) Uint(n uint64) { w.Bytes = binary.AppendUvarint(w.Bytes, n) }

// String writes s with its length.
func (w *Writer) String(s string) {
	w.Bytes = append(binary.AppendUvarint(w.Bytes, uint64(len(s))), s...)
}

// maxDepth is far more than data has, and far less than overflows a stack.
const maxDepth = 100_000

var errCycle = errors.New("the element refers to itself, or is more than 100,000 pointers deep; map it to a value with no cycle first")

// enter reports whether w may follow one more reference. If so, w.depth must be lowered again.
func (w *Writer) enter() bool {
	if w.depth >= maxDepth && w.err == nil {
		w.err = errCycle
	}
	if w.err != nil {
		return false
	}
	w.depth++
	return true
}

// A Reader is where values are read from. After a failure it gives only zeros.
type Reader struct {
	Bytes  []byte
	Locals *Locals
	err    error // the first failure
}

var errDamaged = errors.New("the bytes of an element are damaged")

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
