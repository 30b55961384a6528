package parquet

import (
	"reflect"
	"sync"
	"time"

	"github.com/transduce/transduce/source/table"
)

// timeIn returns the func that finds the time in a value of type t, which is a time.Time or embeds one.
// It returns nil for any other type.
func timeIn(t reflect.Type) func(reflect.Value) *time.Time {
	if t == timeType {
		return func(v reflect.Value) *time.Time { return v.Addr().Interface().(*time.Time) }
	}
	if t.Kind() == reflect.Struct {
		if field, ok := t.FieldByName("Time"); ok && field.Anonymous && field.Type == timeType && len(field.Index) == 1 {
			return func(v reflect.Value) *time.Time { return v.Field(field.Index[0]).Addr().Interface().(*time.Time) }
		}
	}
	return nil
}

// zones has the *time.Location for each offset that has been read.
var zones sync.Map

// shareZone moves t, which was decoded from text, to the zone that the core's readers give for its offset.
// Times with equal instants and offsets are then ==, and can be the keys of a stored accumulator.
// A zone that a user's method has chosen stays.
func shareZone(t *time.Time, text string) {
	if from := t.Location(); from != time.Local && from.String() != "" || new(time.Time).UnmarshalText([]byte(text)) != nil {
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
