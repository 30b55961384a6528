package parquet_test

import (
	"io"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
)

func refused[T any](t *testing.T, phrases ...string) {
	t.Helper()
	panics(t, func() { parquet.Structs[T](source.Text("")) }, phrases...)
}

func TestTagOptionsThatDoNotSuitPanic(t *testing.T) {
	type (
		micros[V any] struct {
			V V `parquet:",timestamp(microsecond)"`
		}
		nanos[V any] struct {
			V V `parquet:",timestamp(nanosecond)"`
		}
		date[V any] struct {
			V V `parquet:",date"`
		}
		decimal[V any] struct {
			V V `parquet:",decimal(2:18)"`
		}
		list[V any] struct {
			V V `parquet:",list"`
		}
		group struct{ At time.Time }
		tree  struct{ Children []tree }
	)
	refused[micros[int64]](t, "the field V has the tag option timestamp", "does not suit the type int64", "use a time.Time")
	refused[micros[[]*time.Duration]](t, "does not suit the type time.Duration")
	refused[micros[group]](t, "option timestamp")
	refused[nanos[map[string]string]](t, "option timestamp")
	refused[date[int32]](t, "option date", "int32")
	refused[date[[]group]](t, "option date")
	refused[decimal[time.Time]](t, "option decimal")
	refused[decimal[[]byte]](t, "option decimal")
	refused[decimal[int64]](t, "the field V is an integer", "drop the option") // parquet-go would read 12.00 into this as 1200
	refused[list[[]byte]](t, "option list")
	refused[list[map[string]int]](t, "option list")
	refused[tree](t, "holds itself")
	refused[struct {
		V time.Time `parquet:",date,timestamp(microsecond)"`
	}](t, "options date and timestamp(microsecond)", "keep one")
	refused[struct {
		V string `parquet:",decimal(18:2)"`
	}](t, "decimal(scale:precision)")
	refused[struct {
		V group `parquet:",json"`
	}](t, `unknown tag option "json"`)
	refused[struct {
		group `parquet:",optional"`
	}](t, "put the option on its fields")
	refused[struct {
		group `parquet:",date"`
	}](t, "option date")

	panics(t, func() { parquet.Write[micros[int64]](io.Discard) }, "parquet.Write", "option timestamp")
	panics(t, func() { parquet.Write[decimal[float64]](io.Discard) }, "option decimal", "float64")
	holds(t, source.Text(must(written(decimal[string]{"1.25"}))), decimal[float64]{1.25})
}

type stamp struct{ time.Time }

func TestTimestampAppliesToEveryTime(t *testing.T) {
	type row struct {
		Micros stamp             `parquet:",timestamp(microsecond)"`
		Nanos  []stamp           `parquet:",timestamp(nanosecond)"`
		Keys   map[time.Time]int `parquet:",timestamp(microsecond)"`
	}
	old := utc("1500-03-01 01:02:03.000004")
	want := row{stamp{old}, []stamp{{time.Unix(1, 2).UTC()}}, map[time.Time]int{old: 1}}
	file := must(written(want))
	holds(t, source.Text(file), want)
	var units []time.Duration
	_, meta := cutFooter(file)
	for _, e := range meta.Schema {
		if timestamp, ok := e.LogicalType.Value.(*format.TimestampType); ok {
			units = append(units, timestamp.Unit.Value.Duration())
		}
	}
	equal(t, units, []time.Duration{time.Microsecond, time.Nanosecond, time.Microsecond})
}

func TestATimeAsTextIsNotMoved(t *testing.T) {
	at := stamp{time.Date(1930, 1, 1, 0, 0, 0, 0, time.FixedZone("AMT", 19*60+32))}
	_, err := written(struct{ At stamp }{at})
	says(t, err, `column "At"`, "+00:19:32 has seconds", "timestamp(microsecond)")
	type row struct {
		At stamp `parquet:",timestamp(microsecond)"`
	}
	holds(t, source.Text(must(written(row{at}))), row{at})
}

func TestADayWithNoMidnightIsADate(t *testing.T) {
	type row struct {
		Day time.Time `parquet:",date"`
	}
	start := time.Date(2025, 9, 7, 1, 0, 0, 0, must(time.LoadLocation("America/Santiago")))
	holds(t, source.Text(must(written(row{start}))), row{utc("2025-09-07 00:00:00")})
	for _, other := range []time.Time{start.Add(1), start.Add(-time.Hour), start.AddDate(0, 0, 1)} {
		_, err := written(row{other})
		says(t, err, "has a time of day")
	}
}
