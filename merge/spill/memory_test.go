package spill_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/merge/spill"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func generated[T any](n int, f func(int) T) source.Source[T] {
	return source.Through(source.Range(0, n), xf.Map(f))
}

// keepsToBudget sorts the n elements of src, and looks at the heap as the last goes in and comes out.
func keepsToBudget[T any](t *testing.T, n, slack int, src source.Source[T]) {
	t.Helper()
	const budget = 1 << 20
	most, seen := 0, 0
	watch := func(T) {
		if seen++; seen%n == 0 {
			most = max(most, testkit.LiveHeap())
		}
	}
	testkit.Must(xf.Transduce(src, xf.Tap(watch), rf.Count[T]()))
	unsorted := most
	scattered := func(v T) (int, error) { watch(v); return seen * 7919 % 1009, nil }
	testkit.Equal(t, testkit.Must(xf.Transduce(spill.SortBy(src, scattered, spill.Memory(budget)), xf.Tap(watch), rf.Count[T]())), n)
	if most-unsorted > budget+slack {
		t.Errorf("the sort held %d bytes, with a budget of %d", most-unsorted, budget)
	}
}

func TestWhatElementsShareIsPartOfTheBudget(t *testing.T) {
	t.Run("JSON rows with optional keys", func(t *testing.T) {
		n := testkit.Size(50_000, 10_000)
		var text strings.Builder
		for i := range n {
			text.WriteString(`{"id":1`)
			for bit := range 16 {
				if i>>bit&1 == 1 {
					fmt.Fprintf(&text, `,"key%d":1`, bit)
				}
			}
			text.WriteString("}\n")
		}
		keepsToBudget(t, n, 0, source.JSONLines[table.Row](source.File(testkit.File(t, "rows.jsonl", text.String()))))
	})
	t.Run("files with one header", func(t *testing.T) {
		n := testkit.Size(2000, 1000)
		dir := t.TempDir()
		for i := range n {
			testkit.Rewrite(t, filepath.Join(dir, strconv.Itoa(i)+".csv"), "a,b,c,d,e,f,g,h,i,j,k,l\n1,2,3,4,5,6,7,8,9,10,11,12\n")
		}
		keepsToBudget(t, n, 0, source.Files(filepath.Join(dir, "*.csv"), func(in source.Input) source.Source[table.Row] {
			return table.Rows(in, table.Respell("a", strings.TrimSpace))
		}))
	})
	t.Run("merged rows", func(t *testing.T) {
		row := table.NewRow([]string{"id"}, []string{"1"})
		keepsToBudget(t, 5000, 0, generated(5000, func(i int) table.Row { return row.With(strconv.Itoa(i), "x") }))
	})
	t.Run("time zones", func(t *testing.T) {
		const n, slack = 100_000, 8 << 20 // for the entries of zones that have been collected, until they are swept
		keepsToBudget(t, n, slack, generated(n, func(i int) time.Time { return time.Unix(0, 0).In(time.FixedZone("", i)) }))
	})
}

func TestLargeElementsAreNotHeldOnceTheyAreWritten(t *testing.T) {
	const n, large = 100, 8 << 20
	base, live := testkit.LiveHeap(), 0
	src := generated(n, func(i int) []byte {
		switch i {
		case 0:
			return make([]byte, large)
		case n - 1:
			live = testkit.LiveHeap() - base
		}
		return make([]byte, 10_000)
	})
	testkit.Equal(t, testkit.Must(rf.Reduce(spill.SortBy(src, inInputOrder, spill.Memory(1<<20)), rf.Count[[]byte]())), n)
	if live > large/2 {
		t.Errorf("%d bytes were live long after an element of %d", live, large)
	}
}

func inInputOrder[T any](T) (int, error) { return 0, nil }

func TestRowsComeBackExactlyWhenTheirColumnsDoNotFit(t *testing.T) {
	var files []source.Source[table.Row]
	for i := range 300 {
		name, zone := "c"+strconv.Itoa(i), time.FixedZone("", 60*i)
		text := name + ";n;at;none;bad\n" + `"a;""b";1,5;31.01.2026;NULL; x ` + "\nc;2;01.02.2026;d\\;e;y\n"
		options := []table.Option{
			table.Delimiter(';'), table.DecimalComma(), table.TimeLayout("02.01.2006"), table.Location(zone), table.Nulls("NULL"),
			table.Backslash(), table.Respell("n", func(s string) string { return strconv.Itoa(i) + s }),
		}
		if i%2 == 0 {
			text, options = name+"|n\n\"a|1.5\n", []table.Option{table.Delimiter('|'), table.NoQuotes()}
		}
		rows := table.Rows(source.File(testkit.File(t, name+".csv", text)), options...)
		files = append(files, rows, source.Through(rows, xf.Map(func(row table.Row) table.Row { return row.With("+"+name, "z") })))
	}
	describe := xf.Map(func(row table.Row) string {
		n, _ := row.Float("n")
		at, _ := row.Time("at")
		_, err := row.Int("bad")
		return fmt.Sprintf("%v %s:%d %v %v %v %q", row, row.File(), row.Line(), n, at, err, err.(*source.Error).Record)
	})
	all := source.Concat(files...)
	want := testkit.Must(xf.Into(all, describe))
	for _, budget := range []int{100_000, 1 << 30} {
		testkit.Equal(t, testkit.Must(xf.Into(spill.SortBy(all, inInputOrder, spill.Memory(budget)), describe)), want)
	}
}

func TestEqualTimesStayEqualWhenTheirZonesDoNotFit(t *testing.T) {
	const zones = 2000
	times := testkit.Must(collect(generated(zones, func(i int) time.Time { return time.Unix(0, 0).In(time.FixedZone("Z"+strconv.Itoa(i%2), i/2)) })))
	times = append(times, time.Unix(0, 0), time.Unix(0, 0).In(testkit.Must(time.LoadLocation("Europe/Oslo"))))
	back := testkit.Must(collect(spill.SortBy(source.Concat(source.Of(times...), source.Of(times...)), inInputOrder, spill.Memory(100_000))))
	for i, at := range times {
		if again := back[len(times)+i]; back[i].String() != at.String() || back[i] != again || (i < 100 || i >= zones) && back[i] != at {
			t.Fatalf("time %d, %v, came back as %v and as %v, or in another copy of its zone", i, at, back[i], again)
		}
	}
}
