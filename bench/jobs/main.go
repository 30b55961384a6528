// Command jobs does one whole job of the benchmarks, as a user's program would,
// and writes its answer as CSV.
//
//	jobs NAME INPUT OUTPUT
package main

import (
	"bufio"
	"errors"
	"io"
	"log"
	"os"
)

// A job reads the file at path, and writes its answer to out.
type job func(path string, out io.Writer) error

var jobs = map[string]job{
	"City/ours": cityByStructs, "City/ours-measured": cityMeasured, "City/ours-checked": cityChecked, "City/ours-rows": cityByRows, "City/encoding-csv": cityByCSV,
	"Stations/ours": stations, "Stations/encoding-csv": stationsByCSV,
	"ManyKeys/ours": manyKeys, "ManyKeys/encoding-csv": manyKeysByCSV,
	"Filter/ours": filter, "Filter/encoding-csv": filterByCSV,
	"Nested/ours-serial": nested(0), "Nested/ours-2workers": nested(2), "Nested/ours-16workers": nested(16), "Nested/ours-64workers": nested(64),
	"SortText/ours": sortBy(user), "SortInt/ours": sortBy(amount), "JoinOneKey/ours": joinOneKey,
}

func main() {
	if len(os.Args) != 4 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: jobs NAME INPUT OUTPUT")
	}
	file, err := os.Create(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	out := bufio.NewWriterSize(file, 64<<10)
	if err := errors.Join(jobs[os.Args[1]](os.Args[2], out), out.Flush(), file.Close()); err != nil {
		log.Fatal(err)
	}
}
