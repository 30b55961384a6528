package parquet

import (
	"reflect"
	"sync"
	"time"

	"github.com/transduce/transduce/source/table"
)

// timeIn returns where the time is in a value of type t, if that is a time.Time or embeds one.
func timeIn(t reflect.Type) (offset uintptr, ok bool) {
	if t == timeType || t.Kind() != reflect.Struct {
		return 0, t == timeType
	}
	field, ok := t.FieldByName("Time")
	return field.Offset, ok && field.Anonymous && field.Type == timeType && len(field.Index) == 1
}

// zones has the *time.Location for each offset that has been read.
var zones sync.Map

// shareZone moves t, which was decoded from text, to the zone that the core's readers give for its offset.
// Times with equal instants and offsets are then ==, and can be the keys of a stored accumulator.
// A zone that a user's method has chosen stays.
func shareZone(t *time.Time, text []byte) {
	if from := t.Location(); from != time.Local && from.String() != "" || new(time.Time).UnmarshalText(text) != nil {
		return
	}
	_, offset := t.Zone()
	zone, ok := zones.Load(offset)
	if !ok {
		// Only the core has those zones, and a row is its public way to one.
		read, err := table.NewRow([]string{"at"}, []string{t.Format(time.RFC3339)}).Time("at")
		if _, got := read.Zone(); err != nil || got != offset {
			return
		}
		zone, _ = zones.LoadOrStore(offset, read.Location())
	}
	*t = t.In(zone.(*time.Location))
}
