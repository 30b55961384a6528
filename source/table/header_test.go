package table_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestATableAboveTheRequiredHeaderIsRefused(t *testing.T) {
	for _, tc := range []struct {
		content string
		skip    int
		want    string
	}{
		{"town,sum\nBern,1\nGraz,2\ntown,total\nRiga,3\n", 3, "{town:Riga total:3}"},
		{"Report\n\ntown;sum\nBern;1,5\n\ntown;total\nRiga;3\n", 5, "{town:Riga total:3}"},
		{"town,sum\n\"Bern\nWest\",\ntown,total\nRiga,3\n", 3, "{town:Riga total:3}"},
		{"town, sum\nBern, 1\ntown, total\nRiga, 3\n", 2, "{town:Riga total:3}"},
		{"sum,,\n1,,\ntotal,,\n3,,\n", 2, "{total:3 column_2: column_3:}"},
		{"sum\n1\ntotal\n3\n", 2, "{total:3}"},
	} {
		t.Run(tc.content, func(t *testing.T) {
			remedy := fmt.Sprintf("SkipLines(%d)", tc.skip)
			namesFirst(t, testkit.Err(everyWay(t, tc.content, table.Require("total"))), remedy)
			namesFirst(t, testkit.Err(everyWay(t, tc.content, table.Require("total"), table.SkipLines(0))), remedy)
			namesFirst(t, testkit.Err(source.Collect(table.Structs[struct{ Total int }](source.Text(tc.content)))), remedy)
			testkit.Equal(t, testkit.Must(everyWay(t, tc.content, table.Require("total"), table.SkipLines(tc.skip))), tc.want)
		})
	}
}

func TestAFirstRowIsNotTakenForAScale(t *testing.T) {
	for _, content := range []string{
		"Ann,34,56\nBob,80,27\n", "Ann,9,5,2\nBob,1,7,3\n", "1.5,2.25,7,31,40\n3,1,4,1,5\n", ",3.5,8\nx,2,1\n",
		"Ann,34\nBob,NA\n", "Ann,NULL,3\nBob,5,7\n", "Ann,1990\nBob,1985\n", "Ann,1990\nCy,\nBob,1985\n", "Ann,0\nBob,5\n", "0\n7\n", "Ann,0,1\nBob,3,2\n", "0,1\n0,2\n",
		"Ann,1,2,3\nBob,5,2,4\n", "a,1,2,3\nb,7,8,9\n", "a,0.1,0.5\nb,0.3,0.2\n", "a,1,2,5,9,11,12,17,20\nb,3,4,8,9,15,22,30,31\n",
	} {
		t.Run(content, func(t *testing.T) {
			namesFirst(t, testkit.Err(rows(content)), "Header")
			testkit.Equal(t, len(testkit.Must(rows(content, table.SkipLines(0)))), strings.Count(content, "\n")-1)
		})
	}
}

func TestAHeaderOfNumbersRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	headers := [][]string{{"n", "2019", "2020"}, {"0", "1", "2"}, {"n", "0.25", "0.5"}, {"n", "3", "7"}}
	field := func() string { return []string{"", "1", "2", "0.5", "2000", "77", "x"}[random.IntN(7)] }
	for i := range 500 {
		header := headers[i%len(headers)]
		want := []table.Row{table.NewRow(header, []string{field(), field(), field()}), table.NewRow(header, []string{field(), field(), field()})}
		testkit.Equal(t, fmt.Sprint(testkit.Must(rows(testkit.Must(written(want))))), fmt.Sprint(want))
	}
	const years = "country,2019,2020\nNorway,5,6\n"
	testkit.Equal(t, testkit.Must(written(testkit.Must(rows(years)))), years)
}

func TestARunOfNULsAboveTheHeaderIsNotCalledUTF16(t *testing.T) {
	for _, count := range []int{2, 5000} {
		for _, opts := range []options{nil, {table.Require("id")}} {
			_, err := everyWay(t, strings.Repeat("\x00", count)+"id,amount\n1,10\n", opts...)
			testkit.Says(t, err, "run of NUL bytes")
			testkit.Equal(t, strings.Contains(err.Error(), "UTF-16"), false)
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

func TestAStoppingOnHeaderIsCalledOnce(t *testing.T) {
	calls := 0
	rows := table.Rows(source.File(testkit.File(t, "in.csv", "a\n1\n")), table.OnHeader(func([]string) error { calls++; return rf.ErrStop }))
	for _, src := range []source.Source[table.Row]{rows, source.FromPush(rows), source.Concat(rows), source.WithContext(t.Context(), rows)} {
		calls = 0
		got := testkit.Must(xf.Fold(t.Context(), src, xf.Identity[table.Row](), rf.Frequencies[table.Row]()))
		testkit.Equal(t, []any{calls, len(got), got == nil}, []any{1, 0, false})
	}
}

func TestOnHeaderSeesATableWithNoRows(t *testing.T) {
	var names []string
	testkit.Must(rows("a;a\n", table.OnHeader(func(header []string) error { names = header; return nil })))
	testkit.Equal(t, names, []string{"a", "a_2"})
}
