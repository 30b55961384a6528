package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"github.com/transduce/transduce/internal/value/memo"
	"github.com/transduce/transduce/internal/value/zone"
)

func init() {
	p := handWritten(writeTime, readTime)
	p.shape = "time"
	storedOwn[reflect.TypeFor[time.Time]()] = p
}

// The kinds of a stored zone.
const (
	utcZone = iota
	fixedZone
	namedZone
)

// A storedZone is a time's location, as it is stored.
type storedZone struct {
	kind         uint64
	offset       int    // at that time
	abbreviation string // at that time
	name         string
}

func zoneOf(t time.Time) (z storedZone) {
	if t.Location() == time.UTC {
		return storedZone{kind: utcZone}
	}
	z.abbreviation, z.offset = t.Zone()
	z.kind, z.name = namedZone, t.Location().String()
	if from, to := t.ZoneBounds(); t.Location() == time.Local {
		z.name = "Local"
	} else if from.IsZero() && to.IsZero() && z.name == z.abbreviation {
		z.kind, z.name = fixedZone, ""
	}
	return z
}

// locations has each named zone that has been loaded.
var locations memo.Map[string, *time.Location]

// place returns t in z. If this machine lacks that zone or has other rules for it, the
// clock still reads as it did, in a fixed zone.
func (z storedZone) place(t time.Time) (_ time.Time, exact bool) {
	switch z.kind {
	case utcZone:
		return t.UTC(), true
	case namedZone:
		if location, err := locations.Get(z.name, func() (*time.Location, error) { return time.LoadLocation(z.name) }); err == nil {
			there := t.In(location)
			if abbreviation, offset := there.Zone(); abbreviation == z.abbreviation && offset == z.offset {
				return there, true
			}
		}
	}
	return t.In(zone.Fixed(z.abbreviation, z.offset)), z.kind == fixedZone
}

func writeTime(w *Writer, t time.Time) {
	z := zoneOf(t)
	if w.inKey {
		if back, _ := z.place(time.Unix(t.Unix(), int64(t.Nanosecond()))); back != t { // as a map compares keys
			w.fail(fmt.Errorf("the map key %v would not equal its copy, since == compares the addresses of time zones; use its UTC() as the key, or format it", t))
		}
	}
	w.Bytes = binary.AppendVarint(w.Bytes, t.Unix())
	w.Uint(uint64(t.Nanosecond()))
	if w.Uint(z.kind); z.kind != utcZone {
		w.Bytes = binary.AppendVarint(w.Bytes, int64(z.offset))
		w.String(z.abbreviation)
		w.String(z.name)
	}
}

func readTime(r *Reader) time.Time {
	instant, z := readInstant(r)
	t, _ := z.place(instant)
	return t
}

func readInstant(r *Reader) (time.Time, storedZone) {
	seconds, nanos, z := r.int(), r.Uint(), storedZone{kind: r.Uint()}
	if r.Check(nanos < 1e9 && z.kind <= namedZone) && z.kind != utcZone {
		z.offset, z.abbreviation, z.name = int(r.int()), r.String(), r.String()
	}
	return time.Unix(seconds, int64(nanos)), z
}
