package table_test

import (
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
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

var lastOfJanuary = time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)

func decoded[T any](text string, opts ...table.Option) ([]T, error) {
	return rf.Reduce(table.Structs[T](source.Text(text), opts...), rf.Collect[T]())
}

func decodes[T any](t *testing.T, text string, want ...T) {
	t.Helper()
	got, err := decoded[T](text, table.KeepEmptyRows())
	testkit.NoError(t, err)
	testkit.Equal(t, got, want)
}

func encoded[T any](values ...T) string {
	var out strings.Builder
	testkit.Must(rf.Reduce(source.Slice(values), table.WriteStructs[T](&out)))
	return out.String()
}

// refusal returns the panic of building a source of T, which is never run.
func refusal[T any]() error { return testkit.Panic(func() { table.Structs[T](source.Text("")) }) }

func TestTwoFieldsForOneColumnPanic(t *testing.T) {
	type Billing struct {
		City string `csv:"city"`
	}
	type Shipping Billing
	testkit.Says(t, refusal[struct {
		Billing
		Shipping
	}](), "Billing.City", "Shipping.City", `csv:"ship_,inline"`)
	type mended struct {
		Billing
		Shipping `csv:"ship_,inline"`
	}
	decodes(t, "city,ship_city\nOslo,Lima\n", mended{Billing{"Oslo"}, Shipping{"Lima"}})
}

func TestATaggedUnexportedFieldPanics(t *testing.T) {
	type Inner struct {
		ID   int
		city string `csv:"city"`
	}
	testkit.Says(t, refusal[struct{ Inner }](), "Inner.city", "not exported")
	_ = Inner{}.city
}

func TestAnEmbeddedTimeIsAColumn(t *testing.T) {
	type event struct {
		time.Time
		ID int
	}
	const text = "Time,ID\n2026-01-31T00:00:00Z,7\n"
	got := testkit.Must(decoded[event](text))[0]
	testkit.Equal(t, []any{got.Time, got.ID}, []any{lastOfJanuary, 7})
	testkit.Equal(t, encoded(got), text)
}

func TestAColumnNameMayHoldAComma(t *testing.T) {
	type payment struct {
		Euros int    `csv:"Amount, EUR"`
		Fee   int    `csv:"Fee, EUR,omitempty"`
		Name  string `csv:"'last,first'"`
	}
	decodes(t, `Amount,"Amount, EUR","Fee, EUR",last,"last,first"`+"\n1,2,,a,b\n", payment{2, 0, "b"})
}

// pennies converts itself with the methods of gocsv.
type pennies int

func (p pennies) MarshalCSV() (string, error) { return fmt.Sprintf("%d.%02d", p/100, p%100), nil }

func (p *pennies) UnmarshalCSV(text string) error {
	n, err := strconv.Atoi(strings.Replace(text, ".", "", 1))
	*p = pennies(n)
	return err
}

func TestTheMethodsOfGocsvAreUsed(t *testing.T) {
	type price struct {
		Net pennies
		Tax *pennies
	}
	const text = "Net,Tax\n12.00,0.05\n"
	want := price{1200, new(pennies(5))}
	decodes(t, text, want)
	testkit.Equal(t, encoded(want), text)
}

func TestAnEmbeddedFloatIsWrittenWithoutAnExponent(t *testing.T) {
	type Metres float64
	type Inner struct{ Rate float64 }
	type trip struct {
		Metres
		Inner
	}
	testkit.Equal(t, encoded(trip{1e6, Inner{2e6}}), "Metres,Rate\n1000000,2000000\n")
}

type wordList []string

func (w *wordList) UnmarshalText(text []byte) error {
	*w = strings.Fields(string(text))
	return nil
}

func TestAnUnsupportedFieldPanicsAtOnce(t *testing.T) {
	testkit.Says(t, refusal[struct{ Tags []string }](), "table.Structs", "Tags", "[]string", "UnmarshalText", `csv:"-"`)
	type mended struct {
		Tags  wordList
		Other []string `csv:"-"`
	}
	decodes(t, "Tags,Other\na b,c\n", mended{Tags: wordList{"a", "b"}})
}

func TestRemediesForBadCells(t *testing.T) {
	testkit.Says(t, testkit.Err(decoded[struct{ N int }]("k,N\na,\n")), "text:2", "pointer", "omitempty")
	type mended struct {
		P *int
		O int `csv:",omitempty"`
	}
	decodes(t, "k,P,O\na,,\nb,1,2\n", mended{}, mended{new(1), 2})
	testkit.Is(t, testkit.Err(decoded[struct{ N int8 }]("N\n128\n")), strconv.ErrRange, "text:2", "a type that holds it")
	decodes(t, "N\n128\n", struct{ N int16 }{128})
	type thousands struct{ N int }
	testkit.Says(t, testkit.Err(decoded[thousands]("k;N\na;1.000\n")), "DecimalComma")
	testkit.Equal(t, testkit.Must(decoded[thousands]("k;N\na;1.000\n", table.DecimalComma())), []thousands{{1000}})
}

func TestOptionalAndLine(t *testing.T) {
	type record struct {
		Name string
		Age  int   `csv:"age,optional"`
		Line int64 `csv:",line"`
	}
	decodes(t, "Name,Line\n\"a\nb\",9\nc,9\n", record{"a\nb", 0, 2}, record{"c", 0, 4})
	decodes(t, "age,Name\n3,a\n", record{"a", 3, 2})
	testkit.Says(t, testkit.Err(decoded[record]("age\n3\n")), "Name")
	testkit.Equal(t, encoded(record{"a", 3, 2}), "Name,age\na,3\n")
	testkit.Says(t, refusal[struct {
		N    int
		Line string `csv:",line"`
	}](), "Line", "must be an int")
}

// witness records in witnessed each text that it is asked to decode.
type witness struct{}

var witnessed []string

func (*witness) UnmarshalText(text []byte) error {
	witnessed = append(witnessed, string(text))
	return nil
}

func TestAUsersMethodIsCalledInTurn(t *testing.T) {
	type record struct {
		W witness
		N int
	}
	witnessed = nil
	note := xf.Map(func(r record) int {
		witnessed = append(witnessed, strconv.Itoa(r.N))
		return r.N
	})
	testkit.Must(xf.Into(table.Structs[record](source.Text("W,N\na,1\nb,+2\nc,3\nd,4\ne,bad\n")), xf.Comp(note, xf.Take[int](3))))
	testkit.Equal(t, witnessed, []string{"a", "1", "b", "2", "c", "3"})
}

func TestAFieldNeverGuessesItsColumn(t *testing.T) {
	type optional struct {
		V int `csv:"amount,optional"`
	}
	const alike = "Amount,AMOUNT\n1,2\n"
	testkit.Says(t, testkit.Err(decoded[optional](alike)), ":1:", "could be any of", "spell it exactly")
	testkit.Says(t, testkit.Err(table.Decode[optional](firstRow(alike))), "could be any of")
	testkit.Says(t, testkit.Err(rows(alike, table.Respell("amount", strings.TrimSpace))), "could be any of")
	decodes(t, alike, struct{ AMOUNT int }{2})
}

func TestNamesThatDifferInCaseMayShareAColumn(t *testing.T) {
	type both struct {
		Amount float64
		Raw    string `csv:"amount"`
	}
	decodes(t, "amount,x\n1.50,2\n", both{1.5, "1.50"})
	decodes(t, "amount,Amount\n1.50,2\n", both{2, "1.50"})
}

func TestAnOffsetWithSecondsIsWrittenAsUTC(t *testing.T) {
	noon := time.Date(1970, 1, 1, 12, 0, 0, 0, time.FixedZone("MMT", -2670))
	testkit.Equal(t, encoded(struct{ At time.Time }{noon}), "At\n1970-01-01T12:44:30Z\n")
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

func TestAFieldTakesTheFile(t *testing.T) {
	type row struct {
		File string `csv:",file"`
		Line int    `csv:",line"`
		N    int
	}
	in, want := source.Text("file,n\nother,7\n"), row{"text", 2, 7}
	testkit.Equal(t, testkit.Must(rf.Reduce(table.Structs[row](in), rf.First[row]())), want)
	testkit.Equal(t, testkit.Must(table.Decode[row](testkit.Must(rf.Reduce(table.Rows(in), rf.First[table.Row]())))), want)
	testkit.Says(t, testkit.Panic(func() {
		table.Structs[struct {
			N    int
			File int `csv:",file"`
		}](in)
	}), "must be a string")
}
