package transduce_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// A folder of daily exports, whose columns move and grow, into typed structs. Bad rows go
// to a rejects file, with their lines.
func Example_nightlyLoad() {
	type order struct {
		ID     int       `csv:"id"`
		Day    time.Time `csv:"day"`
		Amount float64   `csv:"amount"`
		Coupon string    `csv:"coupon,optional"` // which only the later files have
	}
	type reject struct {
		File          string
		Line          int
		Cause, Record string
	}
	rejects := table.WriteStructs[reject](os.Stdout, table.WriteColumns("File", "Line", "Record")).Start() // or rf.ToFile(path, ...).Start()
	defer func() { _ = rejects.Close() }()
	setAside := table.OnError(func(e *source.Error) error {
		return rejects.Step(reject{filepath.Base(e.Name), e.Line, e.Err.Error(), e.Record})
	})
	orders := source.Files("testdata/orders-*.csv*", func(in source.Input) source.Source[order] {
		return table.Structs[order](in, setAside)
	})
	total, err := rf.Reduce(orders, rf.SumBy(func(o order) float64 { return o.Amount }))
	if err != nil {
		log.Fatal(err)
	}
	rejected, err := rejects.Result()
	fmt.Println(total, rejected, err)
	// Output:
	// File,Line,Record
	// orders-01.csv,3,"2,2026-01-01,lots"
	// orders-02.csv,4,7.5;4
	// 42.5 2 <nil>
}

// A log with stack traces, counted by the minute and split into one gzip file for each day.
func Example_splitLog() {
	dir, err := os.MkdirTemp("", "logs")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// A record is a line that begins with its time, and the lines after it that do not.
	records := xf.PartitionBefore(func(line string) bool { return len(line) > 16 && line[4] == '-' && line[10] == 'T' })
	perMinute := rf.CountBy(func(record []string) string { return fmt.Sprintf("%.16s", record[0]) })
	byDay := rf.Route(func(record []string) string { return fmt.Sprintf("%.10s", record[0]) }, func(day string) rf.Reducer[[]string, int] {
		return rf.ToFile(filepath.Join(dir, filepath.Base(day)+".log.gz"), func(w io.Writer) rf.Reducer[[]string, int] {
			return rf.Each(func(record []string) error {
				_, err := fmt.Fprintln(w, strings.Join(record, "\n"))
				return err
			})
		})
	})
	result, err := xf.Transduce(source.Lines(source.File("testdata/app.log")), records, rf.Both(perMinute, byDay))
	fmt.Println(result.A, result.B, err)

	fmt.Println(rf.Reduce(source.Lines(source.File(filepath.Join(dir, "2026-01-31.log.gz"))), rf.Count[string]()))
	// Output:
	// map[2026-01-31T23:59:2 2026-02-01T00:00:1] map[2026-01-31:2 2026-02-01:1] <nil>
	// 4 <nil>
}
