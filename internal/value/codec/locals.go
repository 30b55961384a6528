package codec

import (
	"reflect"

	"github.com/transduce/transduce/internal/value/mem"
)

// Locals numbers the things that many values share, such as time zones and the columns of rows.
// The bytes of a Codec must be read with the Locals that they were written with. The zero value is
// ready to use, by one goroutine.
type Locals struct {
	// Limit is about how many bytes a Codec may keep here for each kind of [Shared] thing.
	// It is taken to be leastLimit at least.
	Limit int

	things    []any
	byKey     map[any]uint64
	described map[description]uint64
	used      map[any]int // by kind
	inlined   int         // how often a thing has been written without a number

	// recent spares describing or building again the things that were last met.
	recent [8]recentThing
	oldest int
}

const leastLimit = 64 << 10

type description struct {
	kind  any // a *Shared
	bytes string
}

type recentThing struct {
	thing  any
	number uint64
	description
}

func (l *Locals) remember(r recentThing) {
	l.recent[l.oldest], l.oldest = r, (l.oldest+1)%len(l.recent)
}

// number returns the number of the first thing that had key, and whether thing is that first.
func (l *Locals) number(key, thing any) (n uint64, isNew bool) {
	if n = l.byKey[key]; n > 0 {
		return n, false
	} else if l.byKey == nil {
		l.byKey = map[any]uint64{}
	}
	l.things = append(l.things, thing)
	l.byKey[key] = uint64(len(l.things))
	return uint64(len(l.things)), true
}

// WriteLocal writes a number for a thing that cannot be described, such as a func, and keeps the
// thing whatever the limit. Things with equal keys are interchangeable. It is not for a Stored.
func WriteLocal(w *Writer, key, thing any) {
	n, _ := w.Locals.number(key, thing)
	w.Uint(n)
}

// ReadLocal reads what [WriteLocal] wrote.
func ReadLocal[V any](r *Reader) V { return thingAt[V](r, r.Uint()) }

func thingAt[V any](r *Reader, number uint64) (thing V) {
	ok := number-1 < uint64(len(r.Locals.things))
	if ok {
		thing, ok = r.Locals.things[number-1].(V)
	}
	r.Check(ok)
	return thing
}

// A Shared writes and reads one kind of thing that many values point to.
//
// A Stored numbers each thing from 1, and describes it after its first number. A Codec keeps things
// in its Locals up to their limit, and writes one more than their number. For any further thing it
// writes 1 and the description, each time. Both write 0 for nil.
type Shared[V any] struct {
	Describe func(*Writer, *V)
	Build    func(*Reader) *V // from a description
	// Size returns about how many bytes a built thing holds, apart from its text.
	Size func(*V) int
	// KeepOriginal makes a Codec keep the thing itself. Otherwise it keeps one that it has built,
	// which holds on to nothing else.
	KeepOriginal bool
	// StoredKey is equal for things that a Stored may describe once.
	StoredKey func(*V) any
}

// Write writes thing, which may be nil.
func (s *Shared[V]) Write(w *Writer, thing *V) {
	if thing == nil {
		w.Uint(0)
		return
	}
	l := w.Locals
	for i := range l.recent {
		if known, _ := l.recent[i].thing.(*V); known == thing {
			w.shared(&l.recent[i])
			return
		}
	}
	met, isNew := recentThing{thing: thing}, false
	if w.Stored {
		met.number, isNew = l.number(s.StoredKey(thing), thing)
	} else {
		met.number, met.bytes = s.keep(w, thing)
	}
	l.remember(met)
	if w.shared(&met); isNew {
		s.Describe(w, thing)
	}
}

func (w *Writer) shared(met *recentThing) {
	if w.Stored {
		w.Uint(met.number)
	} else if w.Uint(met.number + 1); met.number == 0 {
		w.String(met.bytes)
		w.Locals.inlined++
	}
}

// keep returns the number of thing or, if there is no room for it, its description.
func (s *Shared[V]) keep(w *Writer, thing *V) (number uint64, inline string) {
	l, start, inlined := w.Locals, len(w.Bytes), w.Locals.inlined
	s.Describe(w, thing)
	text := w.Bytes[start:]
	w.Bytes = w.Bytes[:start]
	if number = l.described[description{s, string(text)}]; number > 0 {
		return number, ""
	}
	// A thing must not bring in a part for which there was no room.
	used := l.used[s] + s.Size(thing) + 2*len(text)
	if used > max(l.Limit, leastLimit) || l.inlined > inlined {
		return 0, string(text)
	}
	if !s.KeepOriginal {
		thing = s.Build(&Reader{Bytes: text, Locals: l})
	}
	if l.used == nil {
		l.used, l.described = map[any]int{}, map[description]uint64{}
	}
	l.things, l.used[s] = append(l.things, thing), used
	l.described[description{s, string(text)}] = uint64(len(l.things))
	return uint64(len(l.things)), ""
}

// Read reads what Write wrote.
func (s *Shared[V]) Read(r *Reader) *V {
	switch l, number := r.Locals, r.Uint(); {
	case number == 0:
		return nil
	case r.Stored:
		if number == uint64(len(l.things))+1 {
			l.things = append(l.things, s.Build(r))
		}
		return thingAt[*V](r, number)
	case number > 1:
		return thingAt[*V](r, number-1)
	}
	text := r.take(r.Uint())
	for i := range r.Locals.recent {
		if met := &r.Locals.recent[i]; met.kind == s && met.bytes == string(text) {
			return met.thing.(*V)
		}
	}
	rest := r.Bytes
	r.Bytes = text
	thing := s.Build(r)
	if r.err != nil {
		return nil
	}
	r.Bytes = rest
	r.Locals.remember(recentThing{thing: thing, description: description{s, string(text)}})
	return thing
}

// registered has the hand-written plans of a Codec.
var registered = plans{}

// Register sets how a Codec and a Stored write and read the values of type T, which must not be
// the keys of a stored map. It is for init funcs.
func Register[T any](shape string, write func(*Writer, T), read func(*Reader) T) {
	p := handWritten(write, read)
	p.shape, p.byAddress = shape, []reflect.Type{reflect.TypeFor[T]()}
	registered[reflect.TypeFor[T]()], storedOwn[reflect.TypeFor[T]()] = p, p
}

//go:noinline
func handWritten[T any](write func(*Writer, T), read func(*Reader) T) *plan {
	return &plan{
		write: func(w *Writer, p mem.Pointer) { write(w, *mem.As[T](p)) },
		read:  func(r *Reader, p mem.Pointer) { *mem.As[T](p) = read(r) },
	}
}
