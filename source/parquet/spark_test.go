package parquet_test

import (
	"archive/zip"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
)

// notes are what Spark adds to a footer, without the org.apache.spark. at the start of each key.
type notes map[string]string

const sparkSchema = "sql.parquet.row.metadata"

func (n notes) on(file string) source.Input {
	return source.Text(withFooter(file, func(m *format.FileMetaData) {
		for key, value := range n {
			m.KeyValueMetadata = append(m.KeyValueMetadata, format.KeyValue{Key: "org.apache.spark." + key, Value: value})
		}
	}))
}

func utc(text string) time.Time { return must(time.Parse(time.DateTime, text)) }

func TestFilesFromSpark(t *testing.T) {
	files := must(zip.OpenReader(filepath.Join(corpus(t), "..", "spark", "spark.zip")))
	defer func() { must(0, files.Close()) }()
	in := func(folder string) source.Input {
		return source.Text(string(must(fs.ReadFile(files, must(fs.Glob(files, folder+"/*.parquet"))[0]))))
	}
	holds(t, in("interval"), struct{ Took time.Duration }{90 * time.Minute})
	holds(t, in("legacy"), []struct{ Day string }{{"1500-03-01"}, {"2026-03-01"}}...)
}

type intervals[N comparable] struct {
	Plain N
	Group struct{ Waits []N }
	Keys  map[N]N
	Vals  map[N][]*struct{ Wait, Plain N }
	Own   N
	Added N
}

func intervalsOf[N comparable](wait, plain N) intervals[N] {
	return intervals[N]{plain, struct{ Waits []N }{[]N{wait}}, map[N]N{wait: plain}, map[N][]*struct{ Wait, Plain N }{plain: {{wait, plain}}}, wait, plain}
}

func TestSparkIntervalsAtAnyDepth(t *testing.T) {
	schema := notes{sparkSchema: `{"type":"struct","fields":[
		{"name":"Plain","type":"long"},
		{"name":"Group","type":{"type":"struct","fields":[{"name":"Waits","type":{"type":"array","elementType":"interval day to second"}}]}},
		{"name":"Keys","type":{"type":"map","keyType":"interval minute","valueType":"long"}},
		{"name":"Vals","type":{"type":"map","keyType":"long","valueType":{"type":"array","elementType":
			{"type":"struct","fields":[{"name":"Wait","type":"interval hour to minute"},{"name":"Plain","type":"long"}]}}}},
		{"name":"Own","type":{"type":"udt","sqlType":"interval second"}},
		{"name":"array","type":{"type":"array","elementType":"interval second"}},
		{"name":"Months","type":"interval year to month"}]}`}
	const wait = 90 * time.Minute
	counts := intervalsOf(wait.Microseconds(), 7)
	file := must(written(counts))
	holds(t, schema.on(file), intervalsOf(wait, 7))
	holds(t, schema.on(file), counts)

	// In Spark's legacy layout, the repeated level is the element itself.
	var legacy strings.Builder
	type list struct {
		Array []int64 `parquet:"array"`
	}
	must(0, pq.Write(&legacy, []struct {
		List list `parquet:"array"`
	}{{list{[]int64{5}}}}))
	holds(t, schema.on(legacy.String()), struct{ Array []time.Duration }{[]time.Duration{5 * time.Microsecond}})

	months := schema.on(must(written(struct{ Months int32 }{14})))
	_, err := read[struct{ Months time.Duration }](months)
	says(t, err, `column "Months"`, "years or months", "as an int")
	holds(t, months, struct{ Months int }{14})

	_, err = read[intervals[time.Duration]](notes{sparkSchema: `{"fields":[`}.on(file))
	says(t, err, "its unit is unknown", "as an int64")
}

type calendarRow struct {
	Day  time.Time              `parquet:",date"`
	Text string                 `parquet:",date"`
	Days map[string][]time.Time `parquet:",date"`
	At   *time.Time             `parquet:",timestamp(microsecond)"`
}

func calendarRowOf(at time.Time) calendarRow {
	day := at.Truncate(24 * time.Hour)
	return calendarRow{day, day.Format(time.DateOnly), map[string][]time.Time{"k": {day}}, &at}
}

func int96File(at time.Time) string {
	const day = 24 * time.Hour
	start := at.Truncate(day)
	nanos := at.Sub(start)
	var file strings.Builder
	must(0, pq.Write(&file, []struct{ At deprecated.Int96 }{{deprecated.Int96{
		uint32(nanos), uint32(nanos >> 32), uint32(2440588 + start.Unix()/int64(day/time.Second)),
	}}}))
	return file.String()
}

var legacyInUTC = notes{"version": "4.1.2", "legacyDateTime": "", "legacyINT96": "", "timeZone": "UTC"}

func TestSparksLegacyCalendarIsConverted(t *testing.T) {
	for stored, meant := range map[string]string{
		"0000-12-30 00:00:00": "0001-01-01 00:00:00", "0250-06-01 12:00:00": "0250-06-01 12:00:00", "1200-03-07 01:02:03.5": "1200-02-29 01:02:03.5",
		"1500-03-09 23:59:59": "1500-02-28 23:59:59", "1500-03-11 00:00:00": "1500-03-01 00:00:00", "1582-10-14 23:59:59": "1582-10-04 23:59:59",
		"1582-10-15 00:00:00": "1582-10-15 00:00:00", "2026-03-01 10:00:00": "2026-03-01 10:00:00",
	} {
		holds(t, legacyInUTC.on(must(written(calendarRowOf(utc(stored))))), calendarRowOf(utc(meant)))
		holds(t, legacyInUTC.on(int96File(utc(stored))), struct{ At time.Time }{utc(meant)})
	}
	_, err := read[calendarRow](legacyInUTC.on(must(written(calendarRowOf(utc("1500-03-10 00:00:00"))))))
	says(t, err, `column "Day"`, "29 February 1500", "CORRECTED")
}

func TestWhichFilesHaveSparksLegacyCalendar(t *testing.T) {
	stored, meant := utc("1500-03-11 00:00:00"), utc("1500-03-01 00:00:00")
	file := must(written(calendarRowOf(stored)))
	for _, c := range []struct {
		notes
		dates, int96 time.Time
	}{
		{notes{}, stored, stored},
		{notes{"version": "3.1.0", sparkSchema: "{}"}, stored, stored},
		{notes{"version": "10.0.0"}, stored, stored},
		{notes{"version": "3.5.1", "legacyDateTime": ""}, meant, stored},
		{notes{"version": "3.5.1", "legacyINT96": ""}, stored, meant},
		{notes{"version": "3.0.3"}, stored, meant},
		{notes{"version": "2.4.8"}, meant, meant},
		{notes{sparkSchema: "{}"}, meant, meant},
	} {
		c.notes["timeZone"] = "UTC"
		holds(t, c.on(file), calendarRowOf(c.dates))
		holds(t, c.on(int96File(stored)), struct{ At time.Time }{c.int96})
	}
	withNoZone := withFooter(file, func(m *format.FileMetaData) {
		m.Schema[len(m.Schema)-1].LogicalType.Value.(*format.TimestampType).IsAdjustedToUTC = false
	})
	holds(t, legacyInUTC.on(withNoZone), struct{ Day, At time.Time }{meant, stored})
}

func TestLegacyTimesOfAnotherZoneAreRefusedBefore1900(t *testing.T) {
	unknown, elsewhere := maps.Clone(legacyInUTC), maps.Clone(legacyInUTC)
	delete(unknown, "timeZone")
	elsewhere["timeZone"] = "America/Los_Angeles"
	first := utc("1900-01-01 00:00:00")
	early := first.Add(-time.Second)
	for _, legacy := range []notes{unknown, elsewhere} {
		holds(t, legacy.on(must(written(calendarRowOf(first)))), calendarRowOf(first))
		dated := legacy.on(must(written(calendarRowOf(early))))
		holds(t, dated, struct{ Text string }{"1899-12-31"})
		for _, in := range []source.Input{dated, legacy.on(int96File(early))} {
			_, err := read[struct{ At time.Time }](in)
			says(t, err, `column "At"`, "before 1900", "CORRECTED")
		}
	}
}
