package parquet

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Spark notes in the footer what Parquet's types do not say.
const (
	sparkSchemaKey      = "org.apache.spark.sql.parquet.row.metadata"
	sparkVersionKey     = "org.apache.spark.version"
	sparkZoneKey        = "org.apache.spark.timeZone"
	sparkLegacyKey      = "org.apache.spark.legacyDateTime"
	sparkLegacyInt96Key = "org.apache.spark.legacyINT96"
)

// A sparkType is a type in Spark's schema, which is JSON.
type sparkType struct {
	name                            string // of a type that has no parts
	Fields                          []sparkField
	ElementType, KeyType, ValueType *sparkType
	SQLType                         *sparkType // in which a user-defined type is stored
}

type sparkField struct {
	Name string
	Type *sparkType
}

func (t *sparkType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.name)
	}
	type parts sparkType // which lacks this method
	err := json.Unmarshal(text, (*parts)(t))
	if t.SQLType != nil {
		*t = *t.SQLType
	}
	return err
}

// find returns the type of e in the schema t. That is nil if another program has added e, and kept the footer's notes.
func (t *sparkType) find(e *element) *sparkType {
	if e.parent == nil {
		return t
	}
	switch outer := t.find(e.parent); {
	case outer == nil:
		return nil
	case outer.Fields != nil:
		if i := slices.IndexFunc(outer.Fields, func(f sparkField) bool { return f.Name == e.name }); i >= 0 {
			return outer.Fields[i].Type
		}
		return nil
	case e.repeated && e.name != "array": // it only wraps the entries, unless it is the element of a legacy list
		return outer
	case outer.ElementType != nil:
		return outer.ElementType
	case e == e.parent.children[0]:
		return outer.KeyType
	default:
		return outer.ValueType
	}
}

// sparkUnit returns what an integer column counts if Spark has written an interval to it, and otherwise 0.
func (f *footer) sparkUnit(leaf *element) (time.Duration, error) {
	text, ok := f.lookup(sparkSchemaKey)
	if !ok {
		return 0, nil
	}
	var schema sparkType
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return 0, unknownUnit(damaged("%s: %v", sparkSchemaKey, err))
	}
	switch t := schema.find(leaf); {
	case t == nil || !strings.HasPrefix(t.name, "interval "):
		return 0, nil
	case strings.Contains(t.name, "year") || strings.Contains(t.name, "month"):
		return 0, errors.New("it is an interval of years or months, which have no fixed length; read the number of months as an int")
	}
	return time.Microsecond, nil
}

// hasLegacyCalendar reports whether Spark has written values in its legacy calendar, which is Julian before 15 October 1582.
// Versions from the given one do so only on request, and then the footer has key. The oldest do not name their version.
func (f *footer) hasLegacyCalendar(key, since string) bool {
	_, requested := f.lookup(key)
	_, bySpark := f.lookup(sparkSchemaKey)
	version, named := f.lookup(sparkVersionKey)
	return requested || (bySpark || named) && slices.Compare(majorMinor(version), majorMinor(since)) < 0
}

func majorMinor(version string) []int {
	numbers := make([]int, 2)
	_, _ = fmt.Sscanf(version, "%d.%d", &numbers[0], &numbers[1]) // a missing number stays 0
	return numbers
}

// A calendar takes a time as it is stored, in UTC, and returns the one that the file's writer meant. A nil calendar
// stands for Parquet's own, which is Gregorian for all years, as Go's is.
type calendar func(time.Time) (time.Time, error)

func (f *footer) dateCalendar() calendar {
	if f.hasLegacyCalendar(sparkLegacyKey, "3.0") {
		return fromJulian
	}
	return nil
}

// timeCalendar is for instants. Spark leaves a timestamp without a zone as it is.
func (f *footer) timeCalendar(isInt96 bool) calendar {
	key, since := sparkLegacyKey, "3.0"
	if isInt96 {
		key, since = sparkLegacyInt96Key, "3.1"
	}
	if !f.hasLegacyCalendar(key, since) {
		return nil
	} else if zone, _ := f.lookup(sparkZoneKey); slices.Contains([]string{"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}, zone) {
		return fromJulian
	}
	// Before 1900, such a time is also off by an amount that depends on the rules for that zone in the writer's Java.
	return func(t time.Time) (time.Time, error) {
		if t.Year() < 1900 {
			return t, fmt.Errorf("it has a time before 1900 in Spark's legacy calendar, whose meaning depends on the writer's time zone; %s", rewriteInSpark)
		}
		return t, nil
	}
}

const rewriteInSpark = "read the file in Spark 3.1 or later and write it again, with spark.sql.parquet.datetimeRebaseModeInWrite " +
	"and spark.sql.parquet.int96RebaseModeInWrite set to CORRECTED"

var firstGregorianDay = time.Date(1582, time.October, 15, 0, 0, 0, 0, time.UTC)

// fromJulian returns the time that has the date and the clock which t has in Spark's legacy calendar.
func fromJulian(t time.Time) (time.Time, error) {
	if !t.Before(firstGregorianDay) {
		return t, nil
	}
	// The Julian calendar repeats every 4 years. From its 1 January 1904 it has the same months as Go's, so count
	// whole cycles to there, and let Go find the date.
	const cycle = (4*365 + 1) * secondsPerDay
	start := time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC).Unix()
	seconds := t.Unix() - (start + 13*secondsPerDay) // by which it was then behind
	cycles := (cycle - 1 - seconds) / cycle
	like := time.Unix(start+seconds+cycles*cycle, int64(t.Nanosecond())).UTC()
	meant := like.AddDate(-4*int(cycles), 0, 0)
	if meant.Day() != like.Day() {
		return t, fmt.Errorf("it has 29 February %d in Spark's legacy calendar, a day that a time.Time lacks; to make it 1 March, %s", meant.Year(), rewriteInSpark)
	}
	return meant, nil
}
