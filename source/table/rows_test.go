package table_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type options = []table.Option

func rows(content string, opts ...table.Option) ([]table.Row, error) {
	return rf.Reduce(table.Rows(source.Text(content), opts...), rf.Collect[table.Row]())
}

func firstRow(content string, opts ...table.Option) table.Row {
	return testkit.Must(rows(content, opts...))[0]
}

// inputs returns content as a file, and as a stream that gives a byte at a time.
func inputs(t testing.TB, content string) []source.Input {
	return []source.Input{source.File(testkit.File(t, "in.csv", content)), byteByByte(content)}
}

func byteByByte(content string) source.Input {
	return source.Opener("in.csv", func() (io.ReadCloser, error) {
		return io.NopCloser(iotest.OneByteReader(strings.NewReader(content))), nil
	})
}

func utf16(order unicode.Endianness, bom unicode.BOMPolicy, s string) string {
	return testkit.Must(unicode.UTF16(order, bom).NewEncoder().String(s))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean, want = "id,name\n1,Zoë\n2,Bo\n", "{id:1 name:Zoë}{id:2 name:Bo}"
	required := options{table.Require("ID", "name")}
	for _, tc := range []struct {
		reason, content, want string
		opts                  options
	}{
		{"clean", clean, want, nil},
		{"semicolons", "id;name\n1;Zoë\n2;Bo\n", want, nil},
		{"tabs", "id\tname\n1\tZoë\n2\tBo\n", want, nil},
		{"bars", "id|name\n1|Zoë\n2|Bo\n", want, nil},
		{"a sep line", "sep=:\r\nid:name\r\n1:Zoë\r\n2:Bo\r\n", want, nil},
		{"Delimiter outranks a sep line", "sep=;\n" + clean, want, options{table.Delimiter(',')}},
		{"a delimiter of several bytes", "id§name\n1§\"a§b\"\nç§\n", "{id:1 name:a§b}{id:ç name:}", options{table.Delimiter('§')}},
		{"delimiters inside quotes do not count", "a,\"b;c;d\"\n1,2\n", "{a:1 b;c;d:2}", nil},
		{"a mark before a quote", "\uFEFF\"id\",\"name\"\n1,Zoë\n2,Bo\n", want, nil},
		{"UTF-16LE", utf16(unicode.LittleEndian, unicode.UseBOM, `"id"`+clean[2:]), want, nil},
		{"UTF-16BE", utf16(unicode.BigEndian, unicode.UseBOM, clean), want, nil},
		{"CRLF", "id,name\r\n1,Zoë\r\n2,Bo\r\n", want, nil},
		{"CR and no final end", "id,name\r1,Zoë\r2,Bo", want, nil},
		{"bytes inside quotes", "a,b\r\n\"x\r\ny\rz\n\",\"\"\"q\"\"\"\r\n", "{a:x\r\ny\rz\n b:\"q\"}", nil},
		{"empty rows", "\n;;\n,\nid,name\n\n1,Zoë\n,\n,,,\n  \n2,Bo\n\n,\n", want, nil},
		{"empty rows kept", "a,b\n\n,,\n1,2\n", "{a: b:}{a: b:}{a:1 b:2}", options{table.KeepEmptyRows()}},
		{"a quoted empty row is a row", "a,b\n\"\",\n", "{a: b:}", nil},
		{"one column", "\nn\n1\n\n\n2\n\n\n", "{n:1}{n:}{n:}{n:2}", nil},
		{"one column with comments", "n\n\n#\n\n1\n\n#\n", "{n:}{n:}{n:1}", options{table.Comment("#")}},
		{"one column of decimal commas", "n\n1,5\n", "{n:1,5}", options{table.DecimalComma()}},
		{"repeated and empty names", "n,n,,n_2,n\n1,2,3,4,5\n", "{n:1 n_3:2 column_3:3 n_2:4 n_4:5}", nil},
		{"a delimiter ends every line", "a,\nx,\n", "{a:x column_2:}", nil},
		{"an unnamed last column", "a,b,\nx,y,z\n", "{a:x b:y column_3:z}", nil},
		{"an inch mark", "a,b\n5\" pipe,6\"\n", "{a:5\" pipe b:6\"}", nil},
		{"NoQuotes", "a\tb\n\"x\t\"y\"\n", "{a:\"x b:\"y\"}", options{table.NoQuotes()}},
		{"an empty file", "", "", nil},
		{"only a header", "id,name", "", required},
		{"titles", "Report; 2026, \"final\" | v2\n\"Q3\n\xff\n\n" + clean, want, required},
		{"a padded title", "Report;\nid;name\n1;Zoë\n2;Bo\n", want, required},
		{"a title with the required name", "Name\n\n" + clean, want, options{table.Require("name")}},
		{"Require settles a tie", "a,b;c\n1,5;2\n", "{a,b:1,5 c:2}", options{table.Require("c")}},
		{"a padded title with the required name", "Name,\n" + clean, want, options{table.Require("name")}},
		{"data with the required name", ",name\n0,id\n1,name\n", "{column_1:0 name:id}{column_1:1 name:name}", options{table.Require("name")}},
		{"data with the required name, after a gap", "name,\na,b\nname,c\n", "{name:a column_2:b}{name:name column_2:c}", options{table.Require("name")}},
		{"SkipLines", "\"title\nid,x\n" + clean, want, options{table.SkipLines(2)}},
		{"SkipLines(0) vouches for the header", "a,,\nx,y,z\n", "{a:x column_2:y column_3:z}", options{table.SkipLines(0)}},
		{"comments", "// \"x\nid,name\n//,\"\n1,Zoë\n2,Bo\n//", want, options{table.Comment("//")}},
		{"no header", "\n1;Zoë\n2;Bo\n", want, options{table.Header("id", "name")}},
		{"no header and decimal commas", "1,5;2,5\n", "{a:1,5 b:2,5}", options{table.Header("a", "b")}},
		{"PadRows", "a,b,c\n1\n1,2,3,,\n", "{a:1 b: c:}{a:1 b:2 c:3}", options{table.PadRows()}},
		{"ShareBlocks", clean, want, options{table.ShareBlocks()}},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			for _, in := range inputs(t, tc.content) {
				src := table.Rows(in, tc.opts...)
				all := testkit.Must(rf.Reduce(src, rf.Collect[table.Row]()))
				testkit.Equal(t, testkit.Must(xf.Transduce(source.Slice(all), xf.Map(table.Row.String), rf.Join(""))), tc.want)
				testkit.NoError(t, xftest.CheckSource(src, all, cmp.Transformer("describe", describe)))
			}
		})
	}
	for _, in := range []source.Input{
		source.File(testkit.File(t, "in.csv.gz", testkit.Gzip(clean[:10], clean[10:]))),
		source.Text("id,name\n1,Zo\xeb\n2,Bo\n").Encoding(charmap.Windows1252),
	} {
		testkit.Equal(t, testkit.Must(xf.Transduce(table.Rows(in), xf.Map(table.Row.String), rf.Join(""))), want)
	}
}

func describe(row table.Row) string { return fmt.Sprintf("%d: %q", row.Line(), row.Fields()) }

func TestFaultsNameLineCauseAndRemedy(t *testing.T) {
	skip := table.OnError(func(*source.Error) error { return nil }) // which must not hide these
	for _, tc := range []struct {
		reason, content string
		line            int
		says            string
		opts            options
	}{
		{"a tie", "a,b;c\n", 1, `"," or ";"; choose with the option Delimiter`, options{skip}},
		{"a workbook", "PK\x03\x04" + strings.Repeat("\x00", 26) + "[Content_Types].xml\n", 0, ".xlsx", nil},
		{"UTF-16 with no mark and no header", "\x00a\x00,\x00b\x00\n", 1, "UTF-16", options{table.Header("x", "y")}},
		{"a title", "Report\na,b\n1,2\n", 1, "line 2 like the header; name a column with the option Require", options{skip}},
		{"a title above semicolons", "\nReport\nfor May\n\na;b\n1;2\n", 2, "line 5 like the header", options{skip}},
		{"a padded title", "Report,,\n,,\na,2025,2026\nx,1,2\n", 1, "SkipLines", options{skip}},
		{"a padded title of two cells", "Made:,today,,\na,b,c,d\n", 1, "SkipLines", options{skip}},
		{"a title with a comma", "Report, May\na;b\n1;2\n", 1, "SkipLines", options{skip, table.PadRows()}},
		{"a title with a quote", "\"Q3\" report\na,b\n", 1, "SkipLines", options{skip}},
		{"two titles with commas", "a, b\nc, d\nx,y,z\n", 3, "SkipLines", nil},
		{"a missing column", "Report\nid,total\n1,2\n", 2, `no column "amount"; the columns are "id", "total"`, options{table.Require("id", "amount")}},
		{"an ambiguous column", "AB,Ab\n1,2\n", 1, "spell it exactly", options{table.Require("ab")}},
		{"a required column of an empty file", "", 1, "empty", options{table.Require("id")}},
		{"a short row", "a,b\n\"x\ny\",1\n2\n", 4, "1 fields and the header has 2; use the option PadRows", nil},
		{"a long row", "a,b\n1,2,3\n", 2, "3 fields", options{table.PadRows()}},
		{"a trailing delimiter", "a,b\n1,2,\n", 2, "PadRows", nil},
		{"an unclosed quote", "a,b\n\"1\n\",\"x\n2,y\n", 3, "not closed; if \" is not a quote in this file, use the option NoQuotes", nil},
		{"a quote closed by a later row", "a,b\n1,\"x\n2,\"y\"\n", 2, "not closed", nil},
		{"text after a quote", "a,b\n1,\"x\" \n", 2, "NoQuotes", nil},
		{"a quote past the limit", "a,b\n\"1\n\",\"x" + strings.Repeat("\n2,y", 100), 3, "not closed within 20 bytes", options{skip, table.MaxRowBytes(20)}},
		{"a row past the limit", "a,b\n1,234\n1,2345\n", 3, "MaxRowBytes", options{skip, table.MaxRowBytes(5)}},
		{"too many columns", strings.Repeat("a,", 65536) + "a\n", 1, "more than 65536 columns", options{skip}},
		{"too many fields", "a,b\n" + strings.Repeat("1,", 70000), 2, "more than 65536 columns", options{skip}},
		{"not UTF-8", "a,b\n1,Zo\xeb\n", 2, "Encoding(", nil},
		{"a header that is not UTF-8", "Gr\xf6\xdfe,b\n", 1, "Encoding(", options{table.Require("Größe")}},
		{"UTF-16 with no mark", utf16(unicode.LittleEndian, unicode.IgnoreBOM, "a,b\n1,2\n"), 1, "Encoding", options{skip}},
		{"gzip under another name", testkit.Gzip("a,b\n"), 0, "Gzip()", options{skip}},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			for _, in := range inputs(t, tc.content) {
				src, count := table.Rows(in, tc.opts...), rf.Count[table.Row]()
				for _, err := range []error{
					testkit.Err(rf.Reduce(src, count)),
					testkit.Err(xf.Fold(t.Context(), src, xf.Identity[table.Row](), count, xf.Parts(3))),
				} {
					testkit.Says(t, err, "in.csv", tc.says)
					placed, ok := errors.AsType[*source.Error](err)
					if !ok || placed.Line != tc.line {
						t.Fatalf("got %v, want a failure on line %d", placed, tc.line)
					}
				}
			}
		})
	}
	testkit.Equal(t, firstRow(strings.Repeat("a,", 65535)+"a\n"+strings.Repeat("1,", 65535)+"2").Get("a_65536"), "2")
}

func TestOnErrorGetsEachBadRow(t *testing.T) {
	var bad []string
	got := testkit.Must(rows("a,b\n1\n2,ok\n3,\"stray\n4,\"ok\"\n5,\xff\n6,\"open\n7,ok\n", table.OnError(func(e *source.Error) error {
		bad = append(bad, fmt.Sprint(e.Line, " ", e.Record))
		return nil
	})))
	testkit.Equal(t, bad, []string{"2 1", "4 3,\"stray", "6 5,\xff", "7 6,\"open"})
	testkit.Equal(t, testkit.Must(xf.Into(source.Slice(got), xf.Map(table.Row.Line))), []int{3, 5, 8})
}

func TestBrokenLastRowIsNeverDelivered(t *testing.T) {
	var content strings.Builder
	for i := range 300 {
		fmt.Fprintf(&content, "%d,whole\n", i*i)
	}
	zipped := testkit.Gzip("a,b\n" + content.String())
	for size := range len(zipped) {
		got, err := testkit.Pull[table.Row](table.Rows(source.Text(zipped[:size]).Gzip()).Pull())
		testkit.Is(t, err, io.ErrUnexpectedEOF)
		testkit.Equal(t, slices.ContainsFunc(got, func(row table.Row) bool { return row.Get("b") != "whole" }), false)
	}
	for _, opts := range []options{nil, {table.Require("a")}, {table.Header("a", "b")}} {
		for _, start := range []string{"", "a,", "a,b\n1,\"x\n", "a,b\n1,wh"} {
			in := source.Reader(io.MultiReader(strings.NewReader(start), iotest.ErrReader(testkit.ErrBoom)))
			got, err := testkit.Pull[table.Row](table.Rows(in, opts...).Pull())
			testkit.Is(t, err, testkit.ErrBoom)
			testkit.Equal(t, slices.ContainsFunc(got, func(row table.Row) bool { return row.Line() > 1 }), false)
		}
	}
}

func TestEndlessQuoteIsRefused(t *testing.T) {
	const limit = 64 << 20
	endless := &testkit.Endless{Start: "a,b\n1,2\n3,\""}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := rf.Reduce(table.Rows(source.Reader(endless)), rf.Count[table.Row]())
	runtime.ReadMemStats(&after)
	testkit.Says(t, err, "reader:3:", "MaxRowBytes")
	if allocated := after.TotalAlloc - before.TotalAlloc; endless.Given > limit+1<<20 || allocated > limit*8/5 {
		t.Fatalf("read %d bytes and allocated %d in all", endless.Given, allocated)
	}
}

func TestLaterFailureGetsTheRowsPosition(t *testing.T) {
	src := table.Rows(source.Text("a,b\n\n1,\"x\ny\"\n"))
	fail := xf.Check(func(table.Row) error { return testkit.ErrBoom })
	for _, err := range []error{testkit.Err(xf.Into(src, fail)), testkit.Err(testkit.Pull[table.Row](source.Through(src, fail).Pull()))} {
		placed, _ := errors.AsType[*source.Error](err)
		if want := (source.Error{Name: "text", Line: 3, Record: "1,\"x\ny\"", Err: testkit.ErrBoom}); *placed != want {
			t.Fatalf("got %#v, want %#v", *placed, want)
		}
	}
}

func TestTableClosesOnEveryExit(t *testing.T) {
	path := testkit.File(t, "in.csv", "a,b\n1,2\nragged\n3,4\n")
	testkit.EveryExit(t, func() int { return testkit.Holding(path) }, func(trip func() error) error {
		src := source.Through(table.Rows(source.File(path),
			table.OnHeader(func([]string) error { return trip() }),
			table.OnError(func(*source.Error) error { return trip() }),
		), xf.Check(func(table.Row) error { return trip() }))
		return errors.Join(
			testkit.Err(rf.Reduce(src, rf.Count[table.Row]())),
			testkit.Err(testkit.Pull[table.Row](src.Pull())),
			testkit.Err(xf.Fold(context.Background(), src, xf.Identity[table.Row](), rf.Count[table.Row](), xf.Parts(3))),
		)
	})
}

func TestBadArgumentsPanicByName(t *testing.T) {
	testkit.Misuses(t, map[string]func(){
		"table.Rows: zero-value Input": func() { table.Rows(source.Input{}) },
		"table.Delimiter":              func() { table.Delimiter('"') },
		"table.Header":                 func() { table.Header() },
		"table.TimeLayout":             func() { table.TimeLayout("dd.MM.yyyy") },
		"more than one field": func() {
			table.Structs[struct {
				A, B string `csv:"x"`
			}](source.Text(""))
		},
		"is not exported": func() {
			table.Structs[struct {
				A, b string `csv:",omitempty"`
			}](source.Text(""))
		},
		"table.Comment":                func() { table.Comment("") },
		"table.Structs: int is not":    func() { table.Structs[int](source.Text("")) },
		"table.WriteColumns":           func() { table.WriteColumns("a", "a") },
		"table.WriteStructs: there is": func() { table.WriteStructs[order](io.Discard, table.WriteColumns("nope")) },
		"table.Row.At: index 0":        func() { table.Row{}.At(0) },
	})
}
