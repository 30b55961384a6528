package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/parquet"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func groupSizes(file string) (rows []int64) {
	_, meta := cutFooter(file)
	for _, group := range meta.RowGroups {
		rows = append(rows, group.NumRows)
	}
	return rows
}

func TestTheFileIsTheSameForAnyNumberOfWorkers(t *testing.T) {
	type row struct {
		ID     int
		City   *string
		List   []int
		Labels map[int]bool
	}
	const n = 270_000
	build := xf.Keep(func(i int) (row, bool) { // which makes the parts uneven
		r := row{ID: i, List: []int{i, 1, 2}[:i%4]}
		if i%5 == 0 {
			r.City, r.Labels = new(fmt.Sprint("city", i%7)), map[int]bool{i: true, -1: false, i + 1: true}
		}
		return r, i%1000 > 0
	})
	var serial strings.Builder
	equal(t, must(xf.Transduce(source.Range(0, n), build, parquet.Write[row](&serial))), n-n/1000)
	equal(t, groupSizes(serial.String()), []int64{131072, 131072, n - n/1000 - 2*131072})
	equal(t, asJSON(must(read[row](source.Text(serial.String())))), asJSON(must(xf.Transduce(source.Range(0, n), build, rf.Collect[row]()))))

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, workers := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(workers)
		var folded, again strings.Builder
		must(xf.Fold(t.Context(), source.Range(0, n), build, parquet.Write[row](&folded)))
		must(xf.Fold(t.Context(), parquet.Structs[row](source.Text(folded.String())), xf.Identity[row](), parquet.Write[row](&again)))
		if folded.String() != serial.String() || again.String() != serial.String() {
			t.Errorf("the file from %d workers differs", workers)
		}
	}
}

func TestLargeRowsMakeShorterRowGroups(t *testing.T) {
	type row struct{ Blob []byte }
	rows := slices.Repeat([]row{{make([]byte, 1<<20)}}, 40)
	var file strings.Builder
	must(xf.Fold(t.Context(), source.Slice(rows), xf.Identity[row](), parquet.Write[row](&file)))
	equal(t, groupSizes(file.String()), []int64{32, 8})
	if !slices.EqualFunc(must(read[row](source.Text(file.String()))), rows, func(a, b row) bool { return bytes.Equal(a.Blob, b.Blob) }) {
		t.Error("the rows differ")
	}
	if !testing.Short() {
		_, err := written(row{make([]byte, 512<<20)})
		says(t, err, "over the limit of 512 MiB")
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestEachWayThatAWriteEnds(t *testing.T) {
	type row struct {
		Price string `parquet:",decimal(2:9)"`
	}
	good := strings.Repeat("1.25\n", 300_000)
	prices, out := table.Structs[row](source.File(saved(t, "price\n"+good+"1.255\n"+good))), filepath.Join(t.TempDir(), "out.parquet")

	_, err := xf.Fold(t.Context(), prices, xf.Identity[row](), rf.ToFile(out, parquet.Write[row]))
	says(t, err, `:300002: parquet.Write: column "Price"`)
	if _, err := os.Stat(out); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a failed run left a file: %v", err)
	}
	if _, err = xf.Fold(t.Context(), prices, xf.Identity[row](), parquet.Write[row](failingWriter{})); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the failure of the writer", err)
	}

	must(xf.Fold(t.Context(), prices, xf.Identity[row](), rf.InOrder(xf.Before(xf.Take[row](300_000), rf.ToFile(out, parquet.Write[row])))))
	equal(t, must(rf.Reduce(parquet.Structs[row](source.File(out)), rf.Frequencies[row]())), map[row]int{{"1.25"}: 300_000})
	must(xf.Fold(t.Context(), prices, xf.Filter(func(row) bool { return false }), rf.ToFile(out, parquet.Write[row])))
	holds[row](t, source.File(out))
	equal(t, duckdb(t, fmt.Sprintf("SELECT count(Price) n FROM '%s'", out)), "n\n0\n")
}

func TestDictionariesAreUsedWhereTheyPay(t *testing.T) {
	var file strings.Builder
	must(rf.Reduce(sales(50_000), parquet.Write[sale](&file)))
	_, meta := cutFooter(file.String())
	var used []bool
	for _, column := range meta.RowGroups[0].Columns {
		used = append(used, slices.Contains(column.MetaData.Encoding, format.RLEDictionary))
	}
	equal(t, used, []bool{false, true, true, false})
}

func TestDuckDBSkipsNoRowGroupWrongly(t *testing.T) {
	type row struct {
		U     uint32
		F     float64
		S     string
		Maybe *int
	}
	path := saved(t, must(written(row{1, math.NaN(), "z", nil}, row{math.MaxUint32, -1, "é", new(1)})))
	for _, condition := range []string{"U > 4000000000", "U = 1", "F < 0", "F = 'NaN'", "S > 'z'", "S = 'z'", "Maybe IS NULL", "Maybe IS NOT NULL"} {
		equal(t, duckdb(t, fmt.Sprintf("SELECT count(*) n FROM '%s' WHERE %s", path, condition)), "n\n1\n")
	}
}

func TestRowsAreSafeToKeepAndToChange(t *testing.T) {
	type row struct {
		Unique, Repeated []byte // in plain pages, and in a dictionary
		Text             string
		Pointer          *int
		List             []int
	}
	build := func(i int) row {
		return row{fmt.Appendf(nil, "%0*d", 20+i%2*80, i), []byte("the same"), fmt.Sprintf("%020d", i), new(i % 2), []int{i % 2}}
	}
	const n = 30_000 // for several pages, which are read into one buffer
	var file strings.Builder
	must(xf.Transduce(source.Range(0, n), xf.Map(build), parquet.Write[row](&file)))
	for i, got := range must(read[row](source.Text(file.String()))) {
		if asJSON(got) != asJSON(build(i)) {
			t.Fatalf("row %d is %+v", i, got)
		}
		clear(append(got.Unique, 1))
		clear(append(got.List, 1))
		clear(got.Repeated)
		*got.Pointer = -1
	}
}

func TestARowCostsNoAllocation(t *testing.T) {
	type row struct {
		ID     int
		City   string
		Amount float64
	}
	const n = 100_000
	rows, file := must(xf.Transduce(sales(n), xf.Map(func(s sale) row { return row{s.ID, s.City, s.Amount} }), rf.Collect[row]())), ""
	writing := testing.AllocsPerRun(1, func() { file = must(written(rows...)) })
	reading := testing.AllocsPerRun(1, func() { must(rf.Reduce(parquet.Structs[row](source.Text(file)), rf.Count[row]())) })
	if reading > n/100 || writing > n/4 { // which allows for the race detector, under which a sync.Pool drops things
		t.Errorf("%d rows took %v allocations to write, and %v to read", n, writing, reading)
	}
}
