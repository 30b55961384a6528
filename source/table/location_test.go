package table_test

import (
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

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
