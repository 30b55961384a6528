package codec

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/transduce/transduce/internal/value/zone"
)

// To a Codec a time.Time is then a struct like any other, and keeps even its monotonic reading.
func init() { Register("zone", (*Writer).Location, (*Reader).Location) }

// Location writes a whole time zone, which may be nil. For another process it writes a time in it.
func (w *Writer) Location(location *time.Location) {
	if !w.Stored {
		sharedZones.Write(w, location)
	} else if w.Bool(location != nil); location != nil {
		writeTime(w, time.Date(2000, 1, 1, 0, 0, 0, 0, location))
	}
}

// Location reads what [Writer.Location] wrote. It fails if this machine lacks the zone.
func (r *Reader) Location() *time.Location {
	if !r.Stored {
		return sharedZones.Read(r)
	} else if !r.Bool() {
		return nil
	}
	instant, z := readInstant(r)
	t, exact := z.place(instant)
	if !exact {
		r.fail(fmt.Errorf("the time zone %q is unknown or different here; import time/tzdata, or set TZ if it is Local", z.name))
	}
	return t.Location()
}

// sharedZones holds alike zones once, since time.Parse makes a new one for each +05:30 that it
// reads. Data can name any number of fixed zones. The others come from the time zone database.
var sharedZones = &Shared[time.Location]{
	Describe: func(w *Writer, location *time.Location) {
		at := time.Unix(0, 0).In(location)
		z := zoneOf(at)
		if w.Bool(z.kind == fixedZone); z.kind == fixedZone {
			w.String(z.abbreviation)
			w.Bytes = binary.AppendVarint(w.Bytes, int64(z.offset))
			return
		}
		_, changes := at.ZoneBounds()
		WriteLocal(w, zoneKey{z, changes.UTC(), location == time.Local}, location)
	},
	Build: func(r *Reader) *time.Location {
		if r.Bool() {
			return zone.Fixed(r.String(), int(r.int()))
		}
		return ReadLocal[*time.Location](r)
	},
	Size:         func(*time.Location) int { return 256 },
	KeepOriginal: true, // so that a time comes back == to what it was
}

// A zoneKey is the same for named zones that are alike.
type zoneKey struct {
	storedZone
	changes time.Time
	isLocal bool
}
