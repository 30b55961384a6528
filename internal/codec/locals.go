package codec

import (
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/mem"
)

// Locals numbers the things that many values share and that stay in this process, such as
// time zones and the columns of rows. Bytes must be read with the Locals that they were
// written with. The zero value is ready to use, by one goroutine.
type Locals struct {
	things  []any
	numbers map[any]uint64 // by the key of each thing
	// recent spares working out a key for the things that were last asked about.
	recent [4]struct {
		thing  any
		number uint64
	}
	oldest int // in recent
}

// WriteLocal writes the number of thing, which may be nil. Things whose keys are equal are
// interchangeable, and only the first is kept. It reports whether thing is that first.
func WriteLocal[V any, K comparable](w *Writer, thing *V, key func(*V) K) (isNew bool) {
	l := w.Locals
	if thing == nil {
		w.Uint(0)
		return false
	}
	for i := range l.recent {
		if known, _ := l.recent[i].thing.(*V); known == thing {
			w.Uint(l.recent[i].number)
			return false
		}
	}
	k := key(thing)
	number := l.numbers[k]
	if isNew = number == 0; isNew {
		if l.numbers == nil {
			l.numbers = map[any]uint64{}
		}
		l.things = append(l.things, thing)
		number = uint64(len(l.things))
		l.numbers[k] = number
	}
	l.recent[l.oldest].thing, l.recent[l.oldest].number = thing, number
	l.oldest = (l.oldest + 1) % len(l.recent)
	w.Uint(number)
	return isNew
}

// ReadLocal reads what [WriteLocal] wrote.
func ReadLocal[V any](r *Reader) *V { return ReadShared[V](r, nil) }

// ReadShared is [ReadLocal] for stored bytes, in which the writer has described each thing
// right after its first number. define reads that description.
func ReadShared[V any](r *Reader, define func(*Reader) *V) *V {
	number := r.Uint()
	if number == 0 {
		return nil
	}
	if define != nil && number == uint64(len(r.Locals.things))+1 {
		r.Locals.things = append(r.Locals.things, define(r))
	}
	if number <= uint64(len(r.Locals.things)) {
		if thing, ok := r.Locals.things[number-1].(*V); ok {
			return thing
		}
	}
	r.fail(errDamaged)
	return nil
}

// registered has the hand-written plans of a Codec.
var registered = plans{}

// Register sets how a Codec writes and reads the values of type T. It is for init funcs.
func Register[T any](write func(*Writer, T), read func(*Reader) T) {
	registered[reflect.TypeFor[T]()] = handWritten(write, read)
}

func handWritten[T any](write func(*Writer, T), read func(*Reader) T) *plan {
	return &plan{
		write: func(w *Writer, p mem.Pointer) { write(w, *mem.As[T](p)) },
		read:  func(r *Reader, p mem.Pointer) { *mem.As[T](p) = read(r) },
	}
}

// A time.Time is then a struct like any other, and keeps even its monotonic reading.
func init() {
	Register(func(w *Writer, zone *time.Location) { WriteLocal(w, zone, keyOfZone) }, ReadLocal[time.Location])
}

// A zoneKey is the same for zones that are alike. It has to be, since time.Parse makes a new
// one for each +05:30 that it reads.
type zoneKey struct {
	name, abbreviation string
	offset             int
	changes            time.Time
	builtIn            bool
}

func keyOfZone(zone *time.Location) zoneKey {
	at := time.Unix(0, 0).In(zone)
	abbreviation, offset := at.Zone()
	_, changes := at.ZoneBounds()
	return zoneKey{zone.String(), abbreviation, offset, changes.UTC(), zone == time.UTC || zone == time.Local}
}
