package reducers

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"

	"github.com/transduce/transduce/internal/engine/errs"
	"github.com/transduce/transduce/internal/engine/stages"
	"github.com/transduce/transduce/internal/value/mem"
)

// A Writer describes a reducer that writes a record of bytes for each element, and counts them. Under a
// fold the workers encode, and the caller writes the very bytes of a serial run.
type Writer[T any] struct {
	Name string
	To   io.Writer
	// BufferBytes is how much is held back. Each write ends with a record.
	BufferBytes int
	// Begin returns the format of a run, given its first element, or nil at the end of one that has none.
	Begin func(first *T) Format[T]
}

// A Format is how one run of a Writer turns elements into bytes.
type Format[T any] struct {
	// Header, which may be empty, is written before the first record.
	Header []byte
	// NewEncoder returns a func that appends the record of *v, for use by one goroutine. That
	// must not keep v.
	NewEncoder func() func(buf []byte, v *T) ([]byte, error)
	// NewWatcher, which may be nil, returns a func that sees each element that one goroutine has encoded. If that
	// returns a func, the run's own goroutine calls it, provided that the record is written. A fold
	// encodes records that a stop then drops.
	NewWatcher func() func(v *T) (written func())
	// Check, which may be nil, is called before the last write, and can fail the run.
	Check func() error
}

// encoder returns the encoder of one goroutine, which passes on what its watcher returns.
//
//go:noinline
func (f *Format[T]) encoder(onceWritten func(func())) func([]byte, *T) ([]byte, error) {
	encode := f.NewEncoder()
	if f.NewWatcher == nil {
		return encode
	}
	watch := f.NewWatcher()
	return func(buf []byte, v *T) ([]byte, error) {
		buf, err := encode(buf, v)
		if err == nil {
			if written := watch(v); written != nil {
				onceWritten(written)
			}
		}
		return buf, err
	}
}

func callNow(f func()) { f() }

// A notice is what a watcher has returned for a record of a part.
type notice struct {
	record  int
	written func()
}

// FromWriter returns the reducer that w describes.
//
//go:noinline
func FromWriter[T any](w Writer[T]) Reducer[T, int] {
	return New(SharedTraits(w.Name), func(env Env, at *int) States[T, int] {
		total := Share(env, func() *writing[T] { return &writing[T]{writer: &w, at: at, branch: env.branch} })
		switch {
		case env.Part == nil:
			if env.Fold != nil {
				env.Fold.Ordered = true
			}
			return total
		case env.Part.HandOver == nil:
			return &feeding[T, int]{step: unlessStopped(total.branch, total.step)}
		}
		return &feeding[T, int]{step: total.gather(env.Part)}
	})
}

// writing is the states of a Writer.
type writing[T any] struct {
	NoQueue[T]
	writer  *Writer[T]
	at      *int
	branch  *branch
	outputs []output
	encode  []func([]byte, *T) ([]byte, error) // for each slot; nil before its first element
	current T                                  // here, so that taking its address does not allocate
	format  atomic.Pointer[Format[T]]          // the latest, which in a fold is the only one
	bytes   spares[byte]
	ends    spares[int]
}

func (s *writing[T]) Add() error {
	s.outputs = append(mem.Grow(s.outputs), output{to: s.writer.To, limit: s.writer.BufferBytes})
	s.encode = append(mem.Grow(s.encode), nil)
	return nil
}

// begin settles the format of a slot, unless it has one.
func (s *writing[T]) begin(slot int, first *T) {
	if s.encode[slot] == nil {
		format := s.writer.Begin(first)
		s.outputs[slot].buf, s.encode[slot] = slices.Clone(format.Header), format.encoder(callNow)
		s.outputs[slot].check = format.Check
		s.format.Store(&format)
	}
}

func (s *writing[T]) Consumer() stages.Consumer[T] { return stages.Consumer[T]{Step: s.step} }

func (s *writing[T]) step(v T) error {
	slot := *s.at
	if s.current = v; s.encode[slot] == nil {
		s.begin(slot, &s.current)
	}
	out := &s.outputs[slot]
	buf, err := s.encode[slot](out.buf, &s.current)
	if err != nil {
		return err
	}
	if out.buf, out.records = buf, out.records+1; len(buf) < out.limit {
		return nil
	}
	return out.flush()
}

// gather returns the step of a part.
func (s *writing[T]) gather(part *Part) func(T) error {
	var (
		encode  func([]byte, *T) ([]byte, error)
		current T
		bytes   []byte
		ends    []int // of the records in bytes, after a 0
		notices []notice
	)
	queue := part.newQueue(s.branch, func() func(int) error {
		allBytes, allEnds, due, next := bytes, ends, notices, 0
		bytes, ends, notices = nil, nil, nil
		return func(n int) error {
			err := s.outputs[0].addRecords(allBytes, allEnds[next:next+n+1])
			for ; len(due) > 0 && due[0].record < next+n; due = due[1:] {
				due[0].written()
			}
			if next += n; next+1 == len(allEnds) {
				s.bytes.put(allBytes)
				s.ends.put(allEnds)
			}
			return err
		}
	})
	return func(v T) error {
		if current = v; encode == nil {
			// Only the caller knows whether this is the first element of the whole run.
			begin := func() error {
				if !s.branch.hasStopped() {
					s.begin(0, &current)
				}
				return nil
			}
			if s.format.Load() == nil && !part.HandOver(begin, true) {
				return errs.ErrAbandoned
			} else if s.format.Load() == nil {
				return errs.ErrStop
			}
			encode = s.format.Load().encoder(func(written func()) { notices = append(notices, notice{len(ends) - 1, written}) })
		}
		if ends == nil {
			bytes, ends = s.bytes.get(), append(s.ends.get(), 0)
		}
		more, err := encode(bytes, &current)
		if err != nil {
			return err
		}
		size := len(more) - len(bytes)
		bytes, ends = more, append(ends, len(more))
		return part.added(queue, size+8)
	}
}

// Merge has nothing to absorb, since the part's records have been delivered.
func (s *writing[T]) Merge(States[T, int], Targets, func(int)) error { return nil }

// Serialize is never called, since a reducer that cannot combine is refused first.
func (s *writing[T]) Serialize(c StateCodec, _ []int32) { c.Check(false) }

func (s *writing[T]) Result(slot int) (int, error) {
	s.begin(slot, nil)
	return s.outputs[slot].records, s.outputs[slot].finish()
}

func (s *writing[T]) Close(*Resources) error { return nil }

// An output holds records back until they fill its limit.
type output struct {
	to      io.Writer
	limit   int
	buf     []byte
	records int
	check   func() error // may be nil
}

func (o *output) finish() error {
	if o.check != nil {
		if err := o.check(); err != nil {
			return err
		}
	}
	return o.flush()
}

func (o *output) flush() error {
	err := o.write(o.buf)
	o.buf = o.buf[:0]
	return err
}

func (o *output) write(data []byte) error {
	_, err := bytes.NewReader(data).WriteTo(o.to) // which notices a short write
	return err
}

// addRecords adds the records that lie between ends in data. It writes as far as adding them one by one
// would, and copies only the rest.
func (o *output) addRecords(data []byte, ends []int) (err error) {
	from, to := ends[0], ends[len(ends)-1]
	o.records += len(ends) - 1
	written, held := from, len(o.buf)
	for _, end := range ends[1:] {
		if held+end-written >= o.limit {
			written, held = end, 0
		}
	}
	if written > from {
		if err = o.flush(); err == nil {
			err = o.write(data[from:written])
		}
	}
	o.buf = append(o.buf, data[written:to]...)
	return err
}
