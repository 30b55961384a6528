package table_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestCancellationIsSeenAmongRecordsThatAreNotRows(t *testing.T) {
	const size = 8 << 20
	for _, top := range []string{"", "a,b\n", "a\n"} {
		for _, filler := range []string{"\n", "#\n", ",\n"} {
			ctx, cancel := context.WithCancel(t.Context())
			var read int64
			in := source.Text(top + strings.Repeat(filler, size/len(filler))).Progress(func(n, _ int64) {
				if read = n; n > 200_000 {
					cancel()
				}
			})
			_, err := xf.TransduceContext(ctx, table.Rows(in, table.Comment("#")), xf.Identity[table.Row](), rf.Count[table.Row]())
			if cancel(); err != context.Canceled || read > 400_000 {
				t.Errorf("%q and then %q: got %v after %d bytes", top, filler, err, read)
			}
		}
	}
}

func TestAHeaderFarDownIsStillFound(t *testing.T) {
	headers := 0
	path := testkit.File(t, "in.csv", strings.Repeat(strings.Repeat(" ", 1023)+"\n", 9<<10)+"a,b\n1,2\n")
	src := table.Rows(source.File(path), table.OnHeader(func([]string) error { headers++; return nil }))
	got := testkit.Must(xf.Fold(t.Context(), src, xf.Map(describe), rf.Collect[string]()))
	testkit.Equal(t, got, []string{`9218: ["1" "2"]`})
	testkit.Equal(t, headers, 1)
}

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

func TestAStoppingOnHeaderIsCalledOnce(t *testing.T) {
	calls := 0
	rows := table.Rows(source.File(testkit.File(t, "in.csv", "a\n1\n")), table.OnHeader(func([]string) error { calls++; return rf.ErrStop }))
	for _, src := range []source.Source[table.Row]{rows, source.FromPush(rows), source.Concat(rows), source.WithContext(t.Context(), rows)} {
		calls = 0
		got := testkit.Must(xf.Fold(t.Context(), src, xf.Identity[table.Row](), rf.Frequencies[table.Row]()))
		testkit.Equal(t, []any{calls, len(got), got == nil}, []any{1, 0, false})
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
