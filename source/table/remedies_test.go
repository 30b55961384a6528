package table_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

// firstOption matches an option that a message names.
var firstOption = regexp.MustCompile(`\b(?:Decimal(?:Point|Comma)|Skip(?:Footer|Lines)|Require|(?:Quoted)?Backslash|NoQuotes|PadRows|OnError|Header|Comment|` +
	`Delimiter|TimeLayout|Respell|Nulls|Location|TrimSpace|MaxRowBytes)\b.*`)

func namesFirst(t *testing.T, err error, want string) {
	t.Helper()
	if got := firstOption.FindString(fmt.Sprint(err)); !strings.HasPrefix(got, want) {
		t.Fatalf("got error %v, want one whose first remedy is %s", err, want)
	}
}

// everyWay returns the rows of content as text. They must be the same when it is read a byte
// at a time, and when it is folded.
func everyWay(t *testing.T, content string, opts ...table.Option) (string, error) {
	t.Helper()
	show, join, in := xf.Map(table.Row.String), rf.Join(""), inputs(t, content)
	want, wantErr := xf.Transduce(table.Rows(in[0], opts...), show, join)
	got, err := xf.Transduce(table.Rows(in[1], opts...), show, join)
	testkit.Equal(t, got, want)
	testkit.Equal(t, strings.TrimPrefix(fmt.Sprint(wantErr), strings.TrimSuffix(in[0].Name(), "in.csv")), fmt.Sprint(err))
	for _, parts := range []int{2, 5, 100} {
		got, err := xf.Fold(t.Context(), table.Rows(in[0], opts...), show, join, xf.Parts(parts))
		testkit.Equal(t, fmt.Sprint(got, err), fmt.Sprint(want, wantErr))
	}
	return want, wantErr
}

func TestTheFirstRemedyForAFileIsRight(t *testing.T) {
	for _, tc := range []struct {
		reason, content, remedy string
		follow                  options
		want                    string
	}{
		{"a footer", "day,amount\n2024-02-01,-10.00\n\n(1 rows affected)\n", "SkipFooter(1)", options{table.SkipFooter(1)}, "{day:2024-02-01 amount:-10.00}"},
		{"a footer of two lines", "a,b,c\n1,2,3\nSource: the office\n\nPrinted on Monday, late\n\n", "SkipFooter(2)", options{table.SkipFooter(2)}, "{a:1 b:2 c:3}"},
		{"a short last row", "a,b\n1,2\n3\n", "PadRows", options{table.PadRows()}, "{a:1 b:2}{a:3 b:}"},
		{"short rows of text", "name,city,note\nAnn,Oslo\nBo,Lima\n", "PadRows", options{table.PadRows()}, "{name:Ann city:Oslo note:}{name:Bo city:Lima note:}"},
		{"a title wider than the table", "Run 7,saved Monday, 3 May\nx,y\n1,2\n", "SkipLines(1)", options{table.SkipLines(1)}, "{x:1 y:2}"},
		{"a title", "\nReport\n\nx,y\n1,2\n", "Require", options{table.Require("x")}, "{x:1 y:2}"},
		{"escaped quotes", "id,note\n1,\"say \\\"hi\\\"\"\n", "QuotedBackslash", options{table.QuotedBackslash()}, `{id:1 note:say "hi"}`},
		{"Spark", "id,note\n" + `1,"a \"b\" c"` + "\n" + `2,LAB\nina` + "\n" + `3,"x,y\\z"` + "\n", "QuotedBackslash", options{table.QuotedBackslash()},
			`{id:1 note:a "b" c}{id:2 note:LAB\nina}{id:3 note:x,y\z}`},
		{"an escaped quote before a delimiter", "a,b\n" + `C:\,"5\", x"` + "\n", "QuotedBackslash", options{table.QuotedBackslash()}, `{a:C:\ b:5", x}`},
		{"an escaped quote last", "a,b\n" + `"5\"",x\` + "\n" + `"\\","\n"` + "\n", "QuotedBackslash", options{table.QuotedBackslash()}, `{a:5" b:x\}{a:\ b:\n}`},
		{"escapes outside quotes", "a,b\n" + `5\"\,x,"y"` + "\n", "Backslash", options{table.Backslash()}, `{a:5",x b:y}`},
		{"an escaped delimiter", "id\tnote\n1\ta\\\tb\\\nc\\\\\n2\t\\N\n", "Backslash", options{table.Backslash()}, "{id:1 note:a\tb\nc\\}{id:2 note:}"},
		{"an inch mark first", "a,b\n1,\"x\n", "NoQuotes", options{table.NoQuotes()}, `{a:1 b:"x}`},
		{"two stray quotes", "a,b,c\n1,\"x,2\n3,y,4\n5,z,6\"\n", "NoQuotes", options{table.NoQuotes()}, `{a:1 b:"x c:2}{a:3 b:y c:4}{a:5 b:z c:6"}`},
		{"a space after a quote", "a,b\n\"x\" ,\"y\" \n", "TrimSpace", options{table.TrimSpace()}, "{a:x b:y}"},
		{"a space before a quote", "a,b\n1, \"x, y\"\n", "TrimSpace", options{table.TrimSpace()}, "{a:1 b:x, y}"},
		{"row names", "x\ty\nr1\ta\t5\nr2\tb\t6\n", `Header("row", "x", "y") and SkipLines(1)`, options{table.Header("row", "x", "y"), table.SkipLines(1)}, "{row:r1 x:a y:5}{row:r2 x:b y:6}"},
		{"numbers for a header", "1.5,2.5\n3.5,4.5\n", "Header", options{table.Header("a", "b")}, "{a:1.5 b:2.5}{a:3.5 b:4.5}"},
		{"a date for a header", "1,Ann,2020-01-02\n2,Bob,2020-01-03\n", "Header", options{table.Header("a", "b", "c")}, "{a:1 b:Ann c:2020-01-02}{a:2 b:Bob c:2020-01-03}"},
		{"a name and an age for a header", "Ann;34\nBob;27\n", "Header", options{table.Header("a", "b")}, "{a:Ann b:34}{a:Bob b:27}"},
		{"numbers that happen to rise", "Q1,,-8.41,2.77,00031\nQ2,x,3.5,1.25,00007\n", "Header", options{table.Header("a", "b", "c", "d", "e")},
			"{a:Q1 b: c:-8.41 d:2.77 e:00031}{a:Q2 b:x c:3.5 d:1.25 e:00007}"},
		{"one row and no header", "7,8.5\n", "Header", options{table.Header("a", "b")}, "{a:7 b:8.5}"},
		{"a comment", "# monthly means, in ppm\nyear,ppm\n2001,370.1\n", `Comment("#")`, options{table.Comment("#")}, "{year:2001 ppm:370.1}"},
		{"a comment above text", "# staff, by city\nname,city\nAnn,Oslo\n", `Comment("#")`, options{table.Comment("#")}, "{name:Ann city:Oslo}"},
		{"comments of one column", "// made today\n// by hand\nn\n1\n", `Comment("//")`, options{table.Comment("//")}, "{n:1}"},
		{"two delimiters that fit", "id;last, first, mi\n1;Smith, J, K\n", "Delimiter", options{table.Delimiter(';')}, "{id:1 last, first, mi:Smith, J, K}"},
		{"a tab among commas", "id\ta,b,c\n1\t2,3,4\n", "Delimiter", options{table.Delimiter('\t')}, "{id:1 a,b,c:2,3,4}"},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			namesFirst(t, testkit.Err(everyWay(t, tc.content)), tc.remedy)
			testkit.Equal(t, testkit.Must(everyWay(t, tc.content, tc.follow...)), tc.want)
		})
	}
}

func TestWhatHasOneMeaningNeedsNoOption(t *testing.T) {
	for _, tc := range []struct {
		reason, content, want string
		opts                  options
	}{
		{"only one delimiter fits", "Artikel;Preis (netto, EUR, je Stk)\nA;1,5\n", "{Artikel:A Preis (netto, EUR, je Stk):1,5}", nil},
		{"commas of prose beside a tab", "id\tlast, first, mi\n1\tSmith, J, K\n", "{id:1 last, first, mi:Smith, J, K}", nil},
		{"a semicolon in every row", "id,name,lat;lon\n1,Bo,5;6\n", "{id:1 name:Bo lat;lon:5;6}", nil},
		{"spaces after commas", "id, name\n1, Bo\n2, \"Lee, Ann\"\n3,\" x\"\n", "{id:1 name:Bo}{id:2 name:Lee, Ann}{id:3 name: x}", nil},
		{"spaces around bars", "id | name\n1  | Bo \n", "{id:1 name:Bo}", nil},
		{"spaces under Require", "id, \"last, first\"\n1, Bo\n", "{id:1 last, first:Bo}", options{table.Require("id")}},
		{"Delimiter keeps the spaces", "id, name\n1, Bo\n", "{id:1  name: Bo}", options{table.Delimiter(',')}},
		{"a space after only some", "a, b,c\n1, 2,3\n", "{a:1  b: 2 c:3}", nil},
		{"joined files", "city,n\nOslo,1\n\ufeffcity,n\nLima,2\ncity,n\r\nPune,3\n", "{city:Oslo n:1}{city:Lima n:2}{city:Pune n:3}", nil},
		{"joined quoted files", "\"a,x\",\"b\"\r\n1,2\r\n\ufeff\"a,x\",\"b\"\r\n\"a,x\",\"b\"\r\n3,4\r\n", "{a,x:1 b:2}{a,x:3 b:4}", nil},
		{"a word that is also the header", "name\nname\n\ufeffname\nx\n", "{name:name}{name:x}", nil},
		{"years", "country,2019,2020\nNorway,5,6\n", "{country:Norway 2019:5 2020:6}", nil},
		{"only years", "2019,2020\n5,6\n", "{2019:5 2020:6}", nil},
		{"pandas", ",0,1\n0,5,6\n", "{column_1:0 0:5 1:6}", nil},
		{"pandas with no index", "0,1\n5,6\n", "{0:5 1:6}", nil},
		{"quantiles", "name,0.25,0.5\nx,1.3,2.5\n", "{name:x 0.25:1.3 0.5:2.5}", nil},
		{"even steps", "dose,10,20,30\nx,1.5,9,2\n", "{dose:x 10:1.5 20:9 30:2}", nil},
		{"doubling", "threads,1,2,4\nx,90,50,31\n", "{threads:x 1:90 2:50 4:31}", nil},
		{"years above a gap", "country,2019\nAruba,\nNorway,5\n", "{country:Aruba 2019:}{country:Norway 2019:5}", nil},
		{"a long scale", "n,1,2,5,9,11,12,17,20\nx,0,5,0,0,0,0,0,0\n", "{n:x 1:0 2:5 5:0 9:0 11:0 12:0 17:0 20:0}", nil},
		{"a title padded twice", "Report,,\nMade:,today,\na,b,c\n1,2,3\n", "{a:1 b:2 c:3}", options{table.Require("a")}},
		{"titles with commas", "Sales, by town\nMonday, 3 May\na,b\n1,2\n", "{a:1 b:2}", options{table.Require("a")}},
		{"titles above one column", "Sales\nby town\na\n1\n", "{a:1}", options{table.Require("a")}},
		{"a summary of another width", "account,7\nmonth,May\na,b,c\n1,2,3\n", "{a:1 b:2 c:3}", options{table.Require("a")}},
		{"days", "city,2020-01-01\nOslo,5\n", "{city:Oslo 2020-01-01:5}", nil},
		{"a name over a number", "7,n\n1,2\n", "{7:1 n:2}", nil},
		{"a hash in the header", "#id,name\n1,Bo\n", "{#id:1 name:Bo}", nil},
		{"numpy", "# x,y\n1,2\n3,4\n", "{# x:1 y:2}{# x:3 y:4}", nil},
		{"a footer of one column", "n\n1\n\n2\n\ntotal\n\n", "{n:1}{n:}{n:2}", options{table.SkipFooter(1)}},
		{"a footer that is all", "a,b\n1,2\n", "", options{table.SkipFooter(3)}},
		{"a footer after empty rows", "a,b\n1,2\n\nsum,\"2\n\n", "{a:1 b:2}{a: b:}", options{table.SkipFooter(1), table.KeepEmptyRows()}},
		{"runs of spaces", " a  b \n1 \"x  y\"  \n   \n 2 \"\"", "{a:1 b:x  y}{a:2 b:}", options{table.Delimiter(' '), table.TrimSpace()}},
		{"escapes", "a,b\n\\t\\n\\0,\"\\\\\"\"\"\n", "{a:\t\n\x00 b:\\\"}", options{table.Backslash()}},
		{"Rename comes first", "Old,b\n1,2\n", "{new:1 b:2}", options{table.Require("new"), table.Rename(strings.ToLower), table.Rename(strings.NewReplacer("old", "new").Replace)}},
	} {
		t.Run(tc.reason, func(t *testing.T) { testkit.Equal(t, testkit.Must(everyWay(t, tc.content, tc.opts...)), tc.want) })
	}
}

func TestTheFirstRemedyForAFieldIsRight(t *testing.T) {
	replacing := func(pairs ...string) table.Option { return table.Respell("v", strings.NewReplacer(pairs...).Replace) }
	whole := func(row table.Row) (any, error) { return row.Int("v") }
	float := func(row table.Row) (any, error) { return row.Float("v") }
	when := func(row table.Row) (any, error) {
		at, err := row.Time("v")
		return at.UTC().Format(time.DateTime), err
	}
	newYork, zoned := testkit.Must(time.LoadLocation("America/New_York")), table.TimeLayout("2006-01-02 15:04 MST")
	for _, tc := range []struct {
		field         string
		read          func(table.Row) (any, error)
		remedy        string
		given, follow options
		want          any
	}{
		{"2,000", whole, "DecimalPoint", nil, options{table.DecimalPoint()}, int64(2000)},
		{"2.000", whole, "DecimalComma", nil, options{table.DecimalComma()}, int64(2000)},
		{"1,5", float, "DecimalComma", options{table.DecimalPoint()}, options{table.DecimalComma()}, 1.5},
		{"1,234.5", float, "DecimalComma, and use DecimalPoint", options{table.DecimalComma()}, options{table.DecimalPoint()}, 1234.5},
		{"$1,234.50", float, `Respell("v", strings.NewReplacer("$", "").Replace)`, nil, options{replacing("$", "")}, 1234.5},
		{"(33.52)", float, `Respell("v", strings.NewReplacer("(", "-", ")", "").Replace)`, nil, options{replacing("(", "-", ")", "")}, -33.52},
		{"0.54%", float, `Respell("v", strings.NewReplacer("%", "").Replace)`, nil, options{replacing("%", "")}, 0.54},
		{"3-", float, "Respell", nil, options{table.Respell("v", func(s string) string { return "-" + strings.TrimSuffix(s, "-") })}, -3.0},
		{"R$ 2,000", whole, `Respell("v", strings.NewReplacer("R$", "").Replace), with DecimalPoint`, nil, options{replacing("R$", ""), table.DecimalPoint()}, int64(2000)},
		{"1.234,5 EUR", float, `Respell("v", strings.NewReplacer("EUR", "").Replace), with DecimalComma`, nil, options{replacing("EUR", ""), table.DecimalComma()}, 1234.5},
		{"31/01/2026", when, `TimeLayout("02/01/2006") for day first`, nil, options{table.TimeLayout("02/01/2006")}, "2026-01-31 00:00:00"},
		{"1/31/26 3:04 PM", when, `TimeLayout("1/2/06 3:04 PM") for month first`, nil, options{table.TimeLayout("1/2/06 3:04 PM")}, "2026-01-31 15:04:00"},
		{"01.02.2026", when, `TimeLayout("02.01.2006") for day first, or TimeLayout("01.02.2006") for month first`, nil, options{table.TimeLayout("02.01.2006")}, "2026-02-01 00:00:00"},
		{"2026-01-31 10:00 EST", when, "Location", options{zoned}, options{zoned, table.Location(newYork)}, "2026-01-31 15:00:00"},
		{"1769817600", when, `Respell("v", func(s string) string { if n, err := strconv.ParseInt(s, 10, 64); err == nil { s = time.Unix(n, 0).UTC().Format(time.RFC3339Nano) }; return s })`, nil,
			options{table.Respell("v", func(s string) string {
				if n, err := strconv.ParseInt(s, 10, 64); err == nil {
					s = time.Unix(n, 0).UTC().Format(time.RFC3339Nano)
				}
				return s
			})}, "2026-01-31 00:00:00"},
	} {
		t.Run(tc.field, func(t *testing.T) {
			content := "k,v\n1,\"" + tc.field + "\"\n"
			namesFirst(t, testkit.Err(tc.read(firstRow(content, tc.given...))), tc.remedy)
			testkit.Equal(t, testkit.Must(tc.read(firstRow(content, tc.follow...))), tc.want)
			testkit.Equal(t, firstRow(content, tc.follow...).Get("v"), tc.field)
		})
	}
}

func TestANumberThatIsTooLargeNamesATypeThatHoldsIt(t *testing.T) {
	testkit.Says(t, testkit.Err(firstRow("k,v\n1,1e999\n").Float("v")), "; read it as text")
	narrow := firstRow("k,v\n1,1e99\n")
	testkit.Says(t, testkit.Err(table.Decode[struct{ V float32 }](narrow)), "; read it as a float64")
	testkit.Equal(t, testkit.Must(narrow.Float("v")), 1e99)
}

func TestWordsForNoValue(t *testing.T) {
	type record struct {
		Country string
		N       *int
		Day     *time.Time
		Paid    bool `csv:",omitempty"`
	}
	read := func(content string, opts ...table.Option) ([]record, error) {
		return rf.Reduce(table.Structs[record](source.Text("country,n,day,paid\n"+content), opts...), rf.Collect[record]())
	}
	testkit.Equal(t, testkit.Must(read("NA,NA,N/A,NULL\nx,\\N,#N/A,yes\ny,1,,N\n")), []record{{Country: "NA"}, {Country: "x", Paid: true}, {Country: "y", N: new(1)}})
	namesFirst(t, testkit.Err(read("-,-,,\n")), `Nulls("-")`)
	testkit.Equal(t, testkit.Must(read("-,-,,\n", table.Nulls("-"))), []record{{}})
	namesFirst(t, testkit.Err(read("ja,1,,ja\n")), "Respell")
	ja := strings.NewReplacer("ja", "true", "1", "2").Replace
	testkit.Equal(t, testkit.Must(read("ja,1,,ja\n", table.Respell("paid", ja), table.Respell("country", ja), table.Respell("n", ja))), []record{{"ja", new(2), nil, true}})
	namesFirst(t, testkit.Err(firstRow("k,v\n1,NA\n").Int("v")), `Nulls("NA")`)
}

func TestAStrayQuoteCostsOneRowWhateverFollows(t *testing.T) {
	var rejected []int
	skip := table.OnError(func(e *source.Error) error { rejected = append(rejected, e.Line); return nil })
	count := func(rest string) (int, error) {
		src := table.Rows(source.File(testkit.File(t, "in.csv", "a,b\n1,\"stray\n"+rest)), skip, table.MaxRowBytes(1000))
		return xf.Fold(t.Context(), src, xf.Identity[table.Row](), rf.Count[table.Row](), xf.Parts(4))
	}
	for _, n := range []int{200, 5000} {
		rejected = nil
		testkit.Equal(t, testkit.Must(count(strings.Repeat("2,y\n", n))), n)
		testkit.Equal(t, rejected, []int{2})
	}
	namesFirst(t, testkit.Err(count(strings.Repeat("a long text\n", 500)+"\"\n")), "MaxRowBytes")
}

func TestTrimmingWithOtherOptions(t *testing.T) {
	many := strings.Repeat("x, 1\n , \n", 40)
	for _, tc := range []struct {
		reason, content string
		opts            options
		want            string
	}{
		{"an empty row below a footer", "a, b\nx, 1\nTotal, 1\n , \n", options{table.TrimSpace(), table.SkipFooter(1)}, "{a:x b:1}"},
		{"empty rows among others", "a, b\n" + many, nil, strings.Repeat("{a:x b:1}", 40)},
		{"an empty row that is kept", "a,b\n ,\t\nx,1\n", options{table.TrimSpace(), table.KeepEmptyRows()}, "{a: b:}{a:x b:1}"},
		{"spaces in one column", "a\nx\n \ny\n \n", options{table.TrimSpace()}, "{a:x}{a:}{a:y}"},
		{"escaped blanks", "a,b,c\nx\\  ,y\\\t,z\\\\ \n", options{table.TrimSpace(), table.Backslash()}, "{a:x  b:y\t c:z\\}"},
	} {
		if got, err := everyWay(t, tc.content, tc.opts...); got != tc.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", tc.reason, got, err, tc.want)
		}
	}
}

func TestTheRemedyForARespelledColumnAddsToItsFunc(t *testing.T) {
	type row struct{ V float64 }
	read := func(f func(string) string) (row, error) {
		return rf.Reduce(table.Structs[row](source.Text("k,v\na,($3.50)\n"), table.Respell("v", f)), rf.First[row]())
	}
	noDollar, noBrackets := strings.NewReplacer("$", "").Replace, strings.NewReplacer("(", "-", ")", "").Replace
	testkit.Says(t, testkit.Err(read(noDollar)), `after its Respell, "(3.50)"`, `also apply (strings.NewReplacer("(", "-", ")", "").Replace)`)
	testkit.Equal(t, testkit.Must(read(func(s string) string { return noBrackets(noDollar(s)) })), row{-3.5})
}
