package table_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/transduce/transduce/internal/testkit"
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
