package table_test

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

func TestTimeSpellings(t *testing.T) {
	const midnight, noon = "2026-02-01 00:00:00 +0000 UTC", "2026-02-01 12:00:00 +0000 UTC"
	spelled(t, table.Row.Time, map[string]string{
		" 2026-02-01 ": midnight, "2026-02-01T12:00:00Z": noon, "2026-02-01 12:00:00": noon, "2026-02-01T12:00": noon, "20260201T120000Z": noon,
		"2026-02-01 12:00:00.5+01": "2026-02-01 12:00:00.5 +0100 +0100",
		"01/02/2026":               "! TimeLayout", "13/02/2026": "! TimeLayout", "01022026": "! TimeLayout", "2026-02-30": "! TimeLayout", "": "! empty",
	})
	spelled(t, table.Row.Time, map[string]string{"01.02.2026": midnight, "2026-02-01": midnight, "02/01/2026": "! 02.01.2006"}, table.TimeLayout("02.01.2006"))
	spelled(t, table.Row.Time, map[string]string{
		"2026-02-01 12:00 UTC": noon, "2026-02-01 12:00 EST": "! zone", "2026-02-01 12:00 GMT+3": "! zone",
		"2026-02-01 12:00 -0500 EST": "2026-02-01 12:00:00 -0500 -0500",
	}, table.TimeLayout("2006-01-02 15:04 MST", "2006-01-02 15:04 -0700 MST"))
}

type stamp struct{ time.Time }

// groups counts the distinct times that the cells give, in each kind of field.
func groups(cells []string, opts ...table.Option) map[time.Time]int {
	type row struct {
		A time.Time
		B *time.Time
	}
	counts := map[time.Time]int{}
	for _, cell := range cells {
		read := firstRow("a;b\n"+cell+";"+cell+"\n", opts...)
		decoded := testkit.Must(table.Decode[row](read))
		for _, at := range []time.Time{decoded.A, *decoded.B, testkit.Must(read.Time("a"))} {
			counts[at]++
		}
	}
	return counts
}

func TestTimesAreEqualWhenInstantAndOffsetAre(t *testing.T) {
	layouts := table.TimeLayout("02.01.2006 MST -0700", "02.01.2006 MST")
	zero := []string{"2026-01-01T00:00:00Z", "2026-01-01T00:00:00+00:00", "2026-01-01 00:00-0000", "2026-01-01", "01.01.2026 GMT", "01.01.2026 UTC", "01.01.2026 WET +0000"}
	india := []string{"2026-01-01T00:00:00+05:30", "20260101T000000+0530", "01.01.2026 IST +0530", "01.01.2026 SLST +0530"}
	london, kolkata := testkit.Must(time.LoadLocation("Europe/London")), testkit.Must(time.LoadLocation("Asia/Kolkata"))
	midnight := func(in *time.Location) time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, in) }
	fromJSON := testkit.Must(rf.Reduce(source.JSONLines[time.Time](source.Text(`"`+india[0]+`"`)), rf.First[time.Time]()))

	testkit.Equal(t, groups(zero, layouts)[midnight(time.UTC)], 3*len(zero))
	testkit.Equal(t, groups(zero, layouts, table.Location(london))[midnight(london)], 3*len(zero))
	testkit.Equal(t, groups(zero[:3], table.Location(kolkata))[midnight(time.UTC)], 3*3)
	testkit.Equal(t, groups(india, layouts)[fromJSON], 3*len(india))
	testkit.Equal(t, groups(india, layouts, table.Location(london))[fromJSON], 3*len(india))
	testkit.Equal(t, groups(append(india, "2026-01-01"), layouts, table.Location(kolkata))[midnight(kolkata)], 3*(len(india)+1))
	for cell, want := range map[string]time.Time{india[0]: fromJSON, zero[1]: midnight(time.UTC)} {
		embedded := testkit.Must(table.Decode[struct{ V stamp }](firstRow("k,v\na," + cell + "\n")))
		testkit.Equal(t, map[time.Time]bool{want: true}[embedded.V.Time], true)
	}
}

func TestEqualTimesAreOneKey(t *testing.T) {
	type row struct{ At time.Time }
	const india, oslo = "2026-01-01T00:00:00+05:30\n", "01.01.2026 CET +0100\n"
	rows := table.Structs[row](source.Text("at\n"+india+oslo+india+oslo), table.TimeLayout("02.01.2006 MST -0700"))
	counts := rf.Frequencies[row]()
	first := counts.Start()
	testkit.NoError(t, rows.Reduce(first.Step))
	second := testkit.Must(counts.Resume(testkit.Must(first.MarshalBinary())))
	testkit.NoError(t, rows.Reduce(second.Step))
	testkit.Equal(t, fmt.Sprint(testkit.Must(second.Result())), "map[{2026-01-01 00:00:00 +0530 +0530}:4 {2026-01-01 00:00:00 +0100 +0100}:4]")
}

func TestATimeThatTheClocksSkipMovesForward(t *testing.T) {
	for _, tc := range []struct{ place, layout, field, want string }{
		{"America/Santiago", "", "2025-09-07", "2025-09-07T01:00:00-03:00"},
		{"America/Santiago", "", "7 Sep 2025", "2025-09-07T01:00:00-03:00"},
		{"America/Santiago", "02.01.2006", "07.09.2025", "2025-09-07T01:00:00-03:00"},
		{"America/Santiago", "", "2025-09-07T00:59:59.5", "2025-09-07T01:59:59.5-03:00"},
		{"America/Santiago", "", "2025-09-06 23:59", "2025-09-06T23:59:00-04:00"},
		{"America/Santiago", "", "2025-09-07 01:00", "2025-09-07T01:00:00-03:00"},
		{"America/Santiago", "", "2025-09-07 00:30-03", "2025-09-07T00:30:00-03:00"},
		{"America/Santiago", "", "2025-09-07 00:30Z", "2025-09-07T00:30:00Z"},
		{"America/New_York", "", "2026-03-08 02:30:00", "2026-03-08T03:30:00-04:00"},
		{"America/New_York", "", "2100-03-14 02:30", "2100-03-14T03:30:00-04:00"},
		{"America/New_York", "1/2/06 3:04 PM", "3/8/26 2:30 AM", "2026-03-08T03:30:00-04:00"},
		{"America/New_York", "2006-01-02 15:04 MST", "2026-03-08 02:30 EDT", "2026-03-08T01:30:00-05:00"},
		{"Europe/Berlin", "", "2026-03-29 02:30", "2026-03-29T03:30:00+02:00"},
		{"Asia/Beirut", "", "2025-03-30", "2025-03-30T01:00:00+03:00"},
		{"Australia/Lord_Howe", "", "2025-10-05 02:15", "2025-10-05T02:45:00+11:00"},
		{"Pacific/Apia", "", "2011-12-30 00:00", "2011-12-31T00:00:00+14:00"},
	} {
		t.Run(tc.place+" "+tc.field, func(t *testing.T) {
			content, opts := "k,at\n1,"+tc.field+"\n", options{table.Location(testkit.Must(time.LoadLocation(tc.place)))}
			if tc.layout != "" {
				opts = append(opts, table.TimeLayout(tc.layout))
			}
			row := firstRow(content, opts...)
			for _, got := range []time.Time{
				testkit.Must(row.Time("at")),
				*testkit.Must(table.Decode[struct{ At *time.Time }](row)).At,
				testkit.Must(source.Collect(table.Structs[struct{ At time.Time }](source.Text(content+"2,2026-01-01\n"), opts...)))[0].At,
			} {
				testkit.Equal(t, got.Format(time.RFC3339Nano), tc.want)
			}
		})
	}
}

func TestTimesWithOneMeaning(t *testing.T) {
	const midnight, seven = "2026-01-31 00:00:00 +0000 UTC", "2026-01-31 10:00:00 +0300 +0300"
	spelled(t, table.Row.Time, map[string]string{
		"2026/01/31": midnight, "31 Jan 2026": midnight, "31-JAN-2026": midnight, "January 31, 2026": midnight, "2026/1/31 00:00": midnight,
	})
	spelled(t, table.Row.Time, map[string]string{
		"2026-01-31 10:00:00 UTC+03:00": seven, "2026-01-31 10:00:00 GMT+03:00": seven, "2026-01-31 10:00:00 +0300 UTC": seven,
	}, table.TimeLayout("2006-01-02 15:04:05 MST-07:00", "2006-01-02 15:04:05 -0700 MST"))
}
