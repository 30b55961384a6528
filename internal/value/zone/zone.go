// Package zone puts the times that readers parse in shared zones, so that two of them are == when
// their instants and offsets are equal. Go's == compares the addresses of zones, and [time.Parse] makes
// a new zone for each +05:30, takes the machine's own if the offset fits, and tells Z from +00:00.
package zone

import (
	"reflect"
	"time"
)

// Share returns t with the same instant and offset: in home if that has the offset at that
// instant, and otherwise in UTC or in the one unnamed zone that stored times are read into as well.
func Share(t time.Time, home *time.Location) time.Time {
	if t.Location() == home {
		return t
	}
	_, offset := t.Zone()
	if _, atHome := t.In(home).Zone(); atHome == offset {
		return t.In(home)
	} else if offset == 0 {
		return t.UTC()
	}
	return t.In(Fixed("", offset))
}

// Embedded returns the index of the time.Time that t embeds, if t decodes itself as that time
// would. It returns nil for a type whose own method reads another form or chooses the zone.
// Reflection cannot tell whose method it is, so decode is tried on a spare value.
func Embedded(t reflect.Type, decode func(into reflect.Value, text string) error) (index []int) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	field, ok := t.FieldByName("Time")
	if !ok || !field.Anonymous || field.Type != reflect.TypeFor[time.Time]() {
		return nil
	}
	defer func() { _ = recover() }() // which counts as a refusal
	const sample = "2001-02-03T04:05:06+07:08"
	spare := reflect.New(t).Elem()
	if decode(spare, sample) != nil || spare.FieldByIndex(field.Index).Interface().(time.Time).Format(time.RFC3339) != sample {
		return nil
	}
	return field.Index
}

// ShareAt applies [Share] to the time at an index in v, which is addressable. The index of v itself is empty.
func ShareAt(v reflect.Value, index []int, home *time.Location) {
	if len(index) > 0 {
		if v, _ = v.FieldByIndexErr(index); !v.IsValid() {
			return // behind a nil pointer
		}
	}
	t := v.Addr().Interface().(*time.Time)
	*t = Share(*t, home)
}
