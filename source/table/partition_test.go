package table_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/samber/lo"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func under(folder, text string) source.Input {
	name := folder + "/part.csv"
	return source.FS(fstest.MapFS{name: {Data: []byte(text)}}, name)
}

func TestAFieldWithNoColumnTakesItsFolder(t *testing.T) {
	type sale struct {
		ID     int
		Month  string
		Number int `csv:"month"`
		City   *string
		Shop   *int
		Day    time.Time `csv:"day,optional"`
	}
	in := under("id=9/month=06/city=a%2Fb+c/shop=__HIVE_DEFAULT_PARTITION__/day=2026-06-01", "id\n1\n\"2\"\n")
	day := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	want := []sale{{1, "06", 6, new("a/b+c"), nil, day}, {2, "06", 6, new("a/b+c"), nil, day}}
	testkit.NoError(t, xftest.CheckSource(table.Structs[sale](in), want))

	merged := xf.TryMap(func(row table.Row) (sale, error) {
		return table.Decode[sale](table.Merge(table.NewRow([]string{"x"}, []string{"1"}), row))
	})
	testkit.Equal(t, testkit.Must(xf.Into(table.Rows(in), merged)), want)
}

func TestAFolderThatDoesNotSuitItsField(t *testing.T) {
	type row struct{ ID, Month int }
	read := func(folder string, opts ...table.Option) ([]row, error) {
		return source.Collect(table.Structs[row](under(folder, "id\n1\n"), append(opts, table.OnError(func(*source.Error) error { return nil }))...))
	}
	for folder, remedy := range map[string]string{"month=M06": "Respell", "month=__HIVE_DEFAULT_PARTITION__": "use a pointer"} {
		if _, err := read(folder); err == nil || !strings.Contains(err.Error(), "the folder "+folder+": ") || !strings.Contains(err.Error(), remedy) {
			t.Errorf("got %v", err)
		}
	}
	testkit.Equal(t, testkit.Must(read("month=M06", table.Respell("month", strings.NewReplacer("M", "").Replace))), []row{{1, 6}})
}

// DuckDB and pyarrow move the key into the folder's name, so a row with only NULLs besides is written as an empty one.
func TestAnEmptyRowInAPartitionIsNotLost(t *testing.T) {
	type row struct {
		City   string
		Amount string
	}
	skipBad, noHeader := table.OnError(func(*source.Error) error { return nil }), table.Header("amount")
	for _, tc := range []struct {
		text          string
		opts          options
		line          string // of the refusal, if there is one
		kept, skipped []string
	}{
		{"amount,coupon\n,\n", nil, "2", []string{""}, nil},
		{"amount,coupon\r\n1,a\r\n,\r\n3,c\r\n", options{skipBad}, "3", []string{"1", "", "3"}, []string{"1", "3"}},
		{"amount\n\n1\n\n\n", nil, "4", []string{"", "1", "", ""}, []string{"", "1"}},
		{"\n", options{noHeader}, "1", []string{""}, nil},
		{"\n1\n\n2\n", options{noHeader}, "", []string{"", "1", "", "2"}, []string{"1", "", "2"}},
	} {
		t.Logf("%q", tc.text)
		read := func(opts ...table.Option) source.Source[row] {
			return table.Structs[row](under("city=Lima", tc.text), append(opts, tc.opts...)...)
		}
		inLima := func(amounts []string) []row {
			return lo.Map(amounts, func(amount string, _ int) row { return row{"Lima", amount} })
		}
		testkit.NoError(t, xftest.CheckSource(read(table.KeepEmptyRows()), inLima(tc.kept)))
		testkit.NoError(t, xftest.CheckSource(read(table.SkipEmptyRows()), inLima(tc.skipped)))
		if tc.line == "" {
			testkit.NoError(t, xftest.CheckSource(read(), inLima(tc.kept)))
			continue
		}
		failures := []error{testkit.Err(source.Collect(source.Checked(read(), nil))), testkit.Err(source.Collect(table.Rows(under("city=Lima", tc.text), tc.opts...)))}
		for _, parts := range []int{1, 2, 5, 100} {
			failures = append(failures, testkit.Err(xf.Fold(t.Context(), read(), xf.Identity[row](), rf.Count[row](), xf.Parts(parts))))
		}
		for _, err := range failures {
			testkit.Says(t, err, "part.csv:"+tc.line+": ", "the option KeepEmptyRows", "SkipEmptyRows")
		}
	}
	for _, report := range []string{"amount,coupon\n1,a\n,\nTotal,1\n,\n", "amount\n1\n\n(1 rows)\n\n"} {
		rows := table.Structs[row](under("city=Lima", report), table.SkipFooter(1))
		testkit.Equal(t, testkit.Must(xf.Fold(t.Context(), rows, xf.Identity[row](), rf.Collect[row](), xf.Parts(100))), []row{{"Lima", "1"}})
	}
	testkit.NoError(t, xftest.CheckSource(table.Structs[row](under("city=Lima", "amount,coupon\n\n1,a\n\n")), []row{{"Lima", "1"}}))
}

func TestAColumnThatOnlySomeFilesHaveNamesItsRemedy(t *testing.T) {
	old := under("year=2025", "amount\n1\n")
	testkit.Says(t, testkit.Err(source.Collect(table.Structs[struct{ Amount, Coupon string }](old))), "add the tag option optional")
	type row struct {
		Amount string
		Coupon string `csv:",optional"`
	}
	testkit.Equal(t, testkit.Must(source.Collect(table.Structs[row](old))), []row{{Amount: "1"}})
}
