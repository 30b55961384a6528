package table_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

func TestRow(t *testing.T) {
	row := firstRow(" Amount ,ID,id\n5,\"<1>\",2\n")
	testkit.Equal(t, []string{row.Get("amount"), row.Get("ID"), row.Get("id"), row.At(2)}, []string{"5", "<1>", "2", "2"})
	_, found := row.Lookup("none")
	testkit.Equal(t, found, false)
	testkit.Equal(t, row.Map(), map[string]string{" Amount ": "5", "ID": "<1>", "id": "2"})
	testkit.Equal(t, string(testkit.Must(json.Marshal(row))), `{" Amount ":"5","ID":"\u003c1\u003e","id":"2"}`)
	testkit.Says(t, testkit.Err(row.Int("none")), `text:2: there is no column "none"`)

	row.Header()[0], row.Fields()[0] = "changed", "changed"
	testkit.Equal(t, row.String(), "{ Amount :5 ID:<1> id:2}")

	var zero table.Row
	testkit.Equal(t, fmt.Sprint(zero, zero.Len(), zero.Get("a"), zero.Header()), "{} 0[]")
	testkit.Says(t, testkit.Err(zero.Int("a")), "no column")
}

func TestOverlay(t *testing.T) {
	a, b := firstRow("id,x\n1,1.5\n"), firstRow("\ny;ID\n2,5;bad\n", table.DecimalComma())
	merged := table.Overlay(a, b)
	testkit.Equal(t, merged.String(), "{id:bad x:1.5 y:2,5}")
	testkit.Equal(t, []float64{testkit.Must(merged.Float("x")), testkit.Must(merged.Float("y"))}, []float64{1.5, 2.5})
	testkit.Says(t, testkit.Err(merged.Int("id")), `text:3: column "ID"`)
	testkit.Equal(t, []any{merged.File(), merged.Line(), table.Row{}.File()}, []any{"text", 2, ""})

	testkit.Equal(t, table.Overlay(firstRow("z,y\n7,8\n"), merged).String(), "{z:7 y:2,5 id:bad x:1.5}")
	testkit.Equal(t, table.Overlay(table.Overlay(table.Row{}, merged), table.Overlay(a, table.Row{})).String(), "{id:1 x:1.5 y:2,5}")
	testkit.Equal(t, table.Overlay(firstRow("n\n1\n"), firstRow("N,n\n2,3\n")).String(), "{n:3 N:2}")
}

func TestMergingAgainAndAgainHoldsNoChain(t *testing.T) {
	rows := []table.Row{firstRow("a,b\n1,2\n"), firstRow("b,c\n3,4\n"), firstRow("c,a\n5,6\n")}
	before := testkit.LiveHeap()
	var merged, overlaid table.Row
	for i := range 30_000 {
		merged, overlaid = table.Merge(merged, rows[i%len(rows)]), table.Overlay(overlaid, rows[i%len(rows)])
	}
	if grown := testkit.LiveHeap() - before; grown > 1<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	testkit.Equal(t, fmt.Sprint(overlaid, rows[0]), "{a:6 b:3 c:5} {a:1 b:2}")
	testkit.Equal(t, merged.String(), `{a:ambiguous("1", "6") b:ambiguous("2", "3") c:ambiguous("4", "5")}`)
}

func TestSpacesAreAnEmptyValueExceptInText(t *testing.T) {
	type blanks struct {
		Text   string
		Number *int
		Flag   bool `csv:",omitempty"`
		Day    *time.Time
	}
	got := testkit.Must(rf.Reduce(table.Structs[blanks](source.Text("text,number,flag,day\n , , , \n")), rf.Collect[blanks]()))
	testkit.Equal(t, got, []blanks{{Text: " "}})
}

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
