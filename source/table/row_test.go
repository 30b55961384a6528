package table_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf/xftest"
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

// spelled reads a field through Row and through Structs, which must agree.
func spelled[T any](t *testing.T, viaRow func(table.Row, string) (T, error), cases map[string]string, opts ...table.Option) {
	t.Helper()
	type holder struct{ V T }
	for field, want := range cases {
		content := "k,v\n1,\"" + field + "\"\n"
		fromRow, rowErr := viaRow(firstRow(content, opts...), "v")
		fromStruct, structErr := rf.Reduce(table.Structs[holder](source.Text(content), opts...), rf.First[holder]())
		if says, fails := strings.CutPrefix(want, "! "); fails {
			testkit.Says(t, rowErr, `text:2: column "v"`, says)
			testkit.Says(t, structErr, `text:2: column "V"`, says)
		} else if fmt.Sprint(fromRow) != want || fmt.Sprint(fromStruct.V) != want || rowErr != nil || structErr != nil {
			t.Errorf("%q gives %v (%v) and %v (%v), want %s", field, fromRow, rowErr, fromStruct.V, structErr, want)
		}
	}
}

func TestNumberSpellings(t *testing.T) {
	spelled(t, table.Row.Float, map[string]string{
		"1.5": "1.5", " -1.5\u00a0": "-1.5", "+2": "2", ".5": "0.5", "1e3": "1000", "\u22122": "-2", "1.234": "1.234",
		"1,234.5": "1234.5", "1 234.5": "1234.5", "1'234": "1234", "1,234,567": "1.234567e+06", "NaN": "NaN",
		"1,5": "! DecimalComma", "1.234,5": "! DecimalComma", "1,234": "! DecimalComma", "1.234.567": "! DecimalComma",
		"12,34.5": "! DecimalComma", "1 234,5": "! DecimalComma", "": "! empty", "1 2": "! 1 2", "$5": "! $5", "5%": "! 5%",
	})
	spelled(t, table.Row.Float, map[string]string{
		"1,5": "1.5", "1.234,5": "1234.5", "1\u202f234,5": "1234.5", "1.234": "1234", "-0,123": "-0.123", "7": "7",
		"1.5": "! drop the option", "1,234.5": "! drop the option", "0.123": "! drop the option", "1,234,567": "! 1,234,567",
	}, table.DecimalComma())
	spelled(t, table.Row.Int, map[string]string{
		" 42 ": "42", "007": "7", "-3": "-3", "12.0": "12", "1,234,567": "1234567", "9223372036854775807": "9223372036854775807",
		"+1.000": "! DecimalComma", "1234.000": "1234", "1.000": "! DecimalComma", "1,000": "! DecimalComma", "1.5": "! 1.5", "0x10": "! 0x10", " ": "! empty",
		"9223372036854775808": "! 9223372036854775808",
	})
	spelled(t, table.Row.Int, map[string]string{"1.000": "1000", "12,00": "12", "1,5": "! 1,5"}, table.DecimalComma())
}

func TestTimeSpellings(t *testing.T) {
	const midnight, noon = "2026-02-01 00:00:00 +0000 UTC", "2026-02-01 12:00:00 +0000 UTC"
	spelled(t, table.Row.Time, map[string]string{
		" 2026-02-01 ": midnight, "2026-02-01T12:00:00Z": noon, "2026-02-01 12:00:00": noon, "2026-02-01T12:00": noon, "20260201T120000Z": noon,
		"2026-02-01 12:00:00.5+01": "2026-02-01 12:00:00.5 +0100 +0100",
		"01/02/2026":               "! TimeLayout", "13/02/2026": "! TimeLayout", "01022026": "! TimeLayout", "2026-02-30": "! TimeLayout", "": "! empty",
	})
	spelled(t, table.Row.Time, map[string]string{"01.02.2026": midnight, "2026-02-01": midnight, "02/01/2026": "! 02.01.2006"}, table.TimeLayout("02.01.2006"))
	spelled(t, table.Row.Time, map[string]string{
		"2026-02-01 12:00 UTC": noon, "2026-02-01 12:00 EST": "! zone", "2026-02-01 12:00 GMT+3": "! zone",
		"2026-02-01 12:00 -0500 EST": "2026-02-01 12:00:00 -0500 -0500",
	}, table.TimeLayout("2006-01-02 15:04 MST", "2006-01-02 15:04 -0700 MST"))
}

// hex decodes itself, so it must get its field as it is.
type hex int

func (h hex) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%x.", int(h)), nil }
func (h *hex) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text[:len(text)-1]), 16, 0)
	*h = hex(n)
	return err
}

type cents uint16

type order struct {
	ID      cents      `csv:"id"`
	Note    string     `csv:"note"`
	Amount  *float64   `csv:"amount"`
	Count   int        `csv:"count,omitempty"`
	Sent    *time.Time `csv:"sent"`
	Paid    bool
	Code    hex
	Host    netip.Addr
	Ignored string `csv:"-"`
}

var orders = []order{
	{1, " a ", new(1.5), 2, new(time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)), true, 0x10, netip.MustParseAddr("192.0.2.1"), ""},
	{ID: 2},
}

func TestStructs(t *testing.T) {
	const content = "Orders, \"May\n\nextra; ID ;Note;AMOUNT;count;sent;paid;code;host\n" +
		"x; 1 ; a ;1,5;2;2026-02-01; TRUE;10.;192.0.2.1\nx;70000;;;;;false;0.;\nx;2;;;;;false;0.;\n"
	for _, in := range inputs(t, content) {
		skip := table.OnError(func(*source.Error) error { return nil })
		testkit.NoError(t, xftest.CheckSource(table.Structs[order](in, table.DecimalComma(), skip), orders))
		_, err := rf.Reduce(table.Structs[order](in, table.DecimalComma()), rf.Count[order]())
		testkit.Says(t, err, `in.csv:5: column "id"`, "70000")
	}
	testkit.Says(t, testkit.Err(rf.Reduce(table.Structs[order](source.Text("id,note\n")), rf.Count[order]())), `no column "amount"`)

	type odd struct{ C chan int }
	testkit.Says(t, testkit.Panic(func() { table.Structs[odd](source.Text("c\n1\n")) }), "unsupported type")
}
