package parquet

import (
	"encoding/base64"
	"errors"
	"time"
)

// Parquet has no type for a duration. pyarrow and Polars write a plain integer, whose unit is only in the
// footer's ARROW:schema. That is a Message of Arrow's Message.fbs, a FlatBuffer, in base64.
const (
	// These are the numbers of fields in Arrow's tables.
	messageHeader  = 2
	schemaFields   = 1
	fieldTypeTag   = 2
	fieldType      = 3
	fieldChildren  = 5
	durationUnitOf = 0

	durationTag = 18 // in the union Type
)

var arrowUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// arrowUnit returns what an integer column counts if Arrow's schema has it as a duration, and otherwise 0.
func (f *footer) arrowUnit(leaf *element) (time.Duration, error) {
	text, ok := f.lookup("ARROW:schema")
	if !ok {
		return 0, nil
	}
	var units []time.Duration
	err := decoding("ARROW:schema", func() error {
		message, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return err
		} else if le.Uint32(message) == 0xffffffff { // a marker that older writers lack
			message = message[4:]
		}
		root := flatTable{message[4:], 0}.follow(0) // after the length
		budget := 2 * len(f.meta.Schema)
		if units = appendUnits(nil, root.table(messageHeader), schemaFields, &budget); len(units) != len(f.leaves) || budget < 0 {
			return errors.New("it does not have the file's columns")
		}
		return nil
	})
	if err != nil {
		return 0, unknownUnit(err)
	}
	return units[leaf.index], nil
}

// appendUnits appends a unit, or 0, for each leaf under a list of Arrow's fields. It looks at no more than budget fields.
func appendUnits(units []time.Duration, parent flatTable, list int, budget *int) []time.Duration {
	fields := parent.table(list)
	for i := 0; i < fields.length() && *budget >= 0; i++ {
		*budget--
		switch field := fields.follow(4 + 4*i); {
		case field.offset(fieldChildren) != 0 && field.table(fieldChildren).length() > 0:
			units = appendUnits(units, field, fieldChildren, budget)
		case field.byteOr(fieldTypeTag, 0) == durationTag:
			units = append(units, arrowUnits[field.table(fieldType).byteOr(durationUnitOf, 1)])
		default:
			units = append(units, 0)
		}
	}
	return units
}

// A flatTable is a table or a vector in a FlatBuffer. Its methods panic if that is damaged.
type flatTable struct {
	data []byte
	at   int
}

// offset returns where a field is in t, or 0 if it is left out.
func (t flatTable) offset(field int) int {
	vtable := t.data[t.at-int(int32(le.Uint32(t.data[t.at:]))):]
	if entry := 4 + 2*field; entry < int(le.Uint16(vtable)) {
		return int(le.Uint16(vtable[entry:]))
	}
	return 0
}

// follow returns what the reference at an offset in t points to.
func (t flatTable) follow(offset int) flatTable {
	return flatTable{t.data, t.at + offset + int(le.Uint32(t.data[t.at+offset:]))}
}

func (t flatTable) table(field int) flatTable { return t.follow(t.offset(field)) }

func (t flatTable) length() int { return int(le.Uint32(t.data[t.at:])) }

// byteOr returns the lowest byte of a number, or its default.
func (t flatTable) byteOr(field int, fallback byte) byte {
	if offset := t.offset(field); offset != 0 {
		return t.data[t.at+offset]
	}
	return fallback
}
