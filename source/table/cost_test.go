package table_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestALargeHeaderAndRowAreCopiedFewTimes(t *testing.T) {
	const size = 15 << 20
	long := strings.Repeat("x", size)
	in := source.Text("a," + long + "\n1," + long + "\n")
	allocated := testkit.Allocated(func() {
		testkit.Equal(t, testkit.Must(rf.Reduce(table.Rows(in, table.MaxRowBytes(16<<20)), rf.Count[table.Row]())), 1)
	})
	if allocated > 15*size {
		t.Errorf("allocated %d MiB for two lines of %d MiB", allocated>>20, size>>20)
	}
}

func TestFoldReadsTrailingRecordsFewTimes(t *testing.T) {
	for _, top := range []string{"a,b\n1,2\n", "a\n1\n"} {
		for _, filler := range []string{"\n", "#\n", ",,,,\n"} {
			content := top + strings.Repeat(filler, (2<<20)/len(filler))
			src := table.Rows(source.File(testkit.File(t, "in.csv", content)), table.Comment("#"), table.SkipLines(0))
			read := testkit.BytesRead(t, func() {
				testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), src, xf.Identity[table.Row](), rf.Count[table.Row]())), 1)
			})
			if read > 6*len(content) {
				t.Errorf("%q and then %q: read %d bytes of a file of %d", top, filler, read, len(content))
			}
		}
	}
}

func TestAWriterForEachGroupStartsSmall(t *testing.T) {
	const groups = 2000
	row := firstRow("a\n1\n")
	writers := rf.GroupBy(func(i int) int { return i }, rf.On(func(int) table.Row { return row }, table.Write(io.Discard)))
	if each := testkit.Allocated(func() { testkit.Must(rf.Reduce(source.Range(0, groups), writers)) }) / groups; each > 8<<10 {
		t.Errorf("allocated %d bytes for each group of one row", each)
	}
}

type visit struct {
	City, Page string
	Millis     float64
}

// visits returns a file in which a new city begins every 100 rows.
func visits(t *testing.T, n int) source.Input {
	text := []byte("City,Page,Millis\n")
	for i := range n {
		text = fmt.Appendf(text, "city%d,/a/page/%d,%d.5\n", i/100, i, i%1000)
	}
	return source.File(testkit.File(t, "visits.csv", string(text)))
}

func TestStructsAllocateFarLessThanOnceARow(t *testing.T) {
	const n = 20_000
	src := table.Structs[visit](visits(t, n))
	if got := testing.AllocsPerRun(2, func() { testkit.Must(rf.Reduce(src, rf.Count[visit]())) }); got > n/5 {
		t.Errorf("got %.0f allocations for %d rows, want at most %d", got, n, n/5)
	}
}

// holdsAtMost checks how much memory the result of r keeps alive.
func holdsAtMost[T, R any](t *testing.T, limit int, src source.Source[T], r rf.Reducer[T, R]) {
	t.Helper()
	testkit.LiveHeap() // The first collection leaves pooled buffers alive.
	before := testkit.LiveHeap()
	result := testkit.Must(rf.Reduce(src, r))
	testkit.LiveHeap()
	if got := testkit.LiveHeap() - before; got > limit {
		t.Errorf("got %d bytes kept alive, want at most %d", got, limit)
	}
	runtime.KeepAlive(result)
}

func TestKeptStringsKeepLittleAlive(t *testing.T) {
	const cities = 2000
	in := visits(t, 100*cities)
	structs, shared := table.Structs[visit](in), table.Rows(in, table.ShareBlocks())
	city := func(v visit) string { return v.City }
	holdsAtMost(t, 400*cities, structs, rf.On(city, xf.Before(xf.Dedupe[string](), rf.Collect[string]())))
	holdsAtMost(t, 150*cities, structs, rf.GroupBy(city, rf.Count[visit]()))
	holdsAtMost(t, 150*cities, shared, rf.GroupBy(func(r table.Row) string { return r.Get("City") }, rf.Count[table.Row]()))
	type key struct {
		N     int
		Names [1]string
	}
	holdsAtMost(t, 150*cities, structs, rf.GroupBy(func(v visit) key { return key{1, [1]string{v.City}} }, rf.Count[visit]()))
	holdsAtMost(t, 150*cities, shared, rf.CountBy(func(r table.Row) key { return key{1, [1]string{r.Get("City")}} }))
}

func TestAllocationsPerRow(t *testing.T) {
	const n = 40_000
	in := source.Text("id,city,note\n" + strings.Repeat("1234,Oslo,\"quoted, and long enough to matter\"\n", n))
	perRow := func(opts ...table.Option) float64 {
		size := rf.SumBy(func(row table.Row) int { return len(row.Get("note")) + int(testkit.Must(row.Float("id"))) })
		return testing.AllocsPerRun(2, func() { testkit.Must(rf.Reduce(table.Rows(in, opts...), size)) }) / n
	}
	if own, shared := perRow(), perRow(table.ShareBlocks()); own > 1.01 || shared > 0.02 {
		t.Fatalf("%v allocations a row, and %v with ShareBlocks", own, shared)
	}
}
