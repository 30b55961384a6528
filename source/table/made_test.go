package table_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

func TestNewRowKeepsAnyText(t *testing.T) {
	fields := []string{`"a""`, "", "b,c\n", strings.Repeat("x", 300)}
	row := table.NewRow([]string{"n", "n", "", "z"}, fields)
	testkit.Equal(t, row.Fields(), fields)
	testkit.Equal(t, row.Header(), []string{"n", "n_2", "column_3", "z"})
	testkit.Equal(t, testkit.Must(rows(testkit.Must(written([]table.Row{row, row}))))[1].Fields(), fields)
	testkit.Says(t, testkit.Panic(func() { table.NewRow([]string{"a"}, nil) }), "table.NewRow: there are 1 names and 0 fields")
}

func TestWithKeepsThePlaceOfItsRow(t *testing.T) {
	row := firstRow("\na;b\n1,5;2\n", table.DecimalComma()).With("B", "x").With("c", "2.5")
	testkit.Equal(t, []any{row.String(), row.File(), row.Line()}, []any{"{a:1,5 b:x c:2.5}", "text", 3})
	testkit.Says(t, testkit.Err(row.Int("b")), `text:3: column "B"`)
	type parsed struct {
		A, C float64
		D    int `csv:",optional"`
		Line int `csv:",line"`
	}
	testkit.Equal(t, testkit.Must(table.Decode[parsed](row)), parsed{1.5, 2.5, 0, 3})
	testkit.Says(t, testkit.Err(table.Decode[parsed](table.Overlay(row, firstRow("c\nbad\n")))), `text:2: column "C"`)
	testkit.Says(t, testkit.Err(table.Decode[parsed](firstRow("a\n1\n"))), `text:2: there is no column "C"`)
	testkit.Equal(t, table.Row{}.With("a", "1").String(), "{a:1}")
}

func TestRowsFromJSON(t *testing.T) {
	src := source.JSONLines[table.Row](source.Text("{\"b\":true,\"a\":1}\n{\"a\":\"x\"}\n"))
	_, err := xf.Into(src, xf.TryMap(func(row table.Row) (int64, error) { return row.Int("a") }))
	testkit.Says(t, err, `text:2: column "a"`)
	testkit.Equal(t, testkit.Must(xf.Into(src, xf.Map(table.Row.String))), []string{"{b:true a:1}", "{a:x}"})
	var row table.Row
	testkit.Says(t, json.Unmarshal([]byte(`{"a":[1]}`), &row), `"a" is an object or an array`)
	testkit.Says(t, json.Unmarshal([]byte(`[{}]`), &row), "JSONArray")
	testkit.Says(t, row.UnmarshalJSON([]byte(`{"a":1`)), "EOF")
}

func TestWhatCouldBeMisreadRoundTrips(t *testing.T) {
	for _, header := range [][]string{{"a", "b"}, {"a;x", "b"}, {"a,x", " b"}, {"1.5", "2.5"}, {"# a", " b"}, {"n"}} {
		same := table.NewRow(header, header)
		once := testkit.Must(rows(testkit.Must(written([]table.Row{same, same}))))
		twice := testkit.Must(rows(testkit.Must(written(once)))) // which copies rows where it can
		testkit.Equal(t, len(twice), 2)
		testkit.Equal(t, twice[1].Map(), same.Map())
	}
	shouting := testkit.Must(rows("A,B\n1,2\na,b\n", table.Rename(strings.ToLower)))
	testkit.Equal(t, testkit.Must(written(shouting)), "a,b\n1,2\n\"a\",\"b\"\n")
}

func TestForSpreadsheetCoversEveryStartOfAFormula(t *testing.T) {
	for _, field := range []string{"＝1", "＋1", "－1", "＠A", "\n=1", "\nx", "\x00=1"} {
		out := testkit.Must(written([]table.Row{table.NewRow([]string{"a", "b"}, []string{"x", field})}, table.ForSpreadsheet()))
		testkit.Equal(t, firstRow(out).Get("b"), "'"+field)
	}
}
