package table_test

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
	"github.com/transduce/transduce/xf/xftest"
)

func written(all []table.Row, opts ...table.WriteOption) (string, error) {
	var out strings.Builder
	_, err := rf.Reduce(source.Slice(all), table.Write(&out, opts...))
	return out.String(), err
}

func TestWriteRoundTrips(t *testing.T) {
	awkward := rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"a", "1", " ", ",", ";", "\t", "|", `""`, "\n", "\r", "\r\n", "\uFEFF", "sep=", "é"}
		return `"` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 3).Draw(t, "pieces"), "") + `"`
	})
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		var content string
		for _, fields := range rapid.SliceOfN(rapid.SliceOfN(awkward, width, width), 2, 14).Draw(t, "rows") {
			content += strings.Join(fields, ",") + "\n"
		}
		want := testkit.Must(rows(content, table.Delimiter(','), table.SkipLines(0)))
		delimiter := table.WriteDelimiter(rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter"))
		got, err := rows(testkit.Must(written(want, delimiter)))
		testkit.NoError(t, err)
		maps := func(all []table.Row) []map[string]string {
			return testkit.Must(xf.Into(source.Slice(all), xf.Map(table.Row.Map)))
		}
		testkit.Equal(t, maps(got), maps(want))
	})
}

func TestWriteLinesUpByName(t *testing.T) {
	all := []table.Row{firstRow("a,b\n1,2\n"), firstRow("B,a\n4,3\n"), firstRow("b\n5\n"), firstRow("c,a\n6,7\n")}
	testkit.Equal(t, testkit.Must(written(all[:3])), "a,b\n1,2\n3,4\n,5\n")
	testkit.Says(t, testkit.Err(written(all)), `"c"`, "WriteColumns")
	testkit.Equal(t, testkit.Must(written(all, table.WriteColumns("c", "a"))), "c,a\n,1\n,3\n\"\",\"\"\n6,7\n")
	testkit.Equal(t, testkit.Must(written(nil, table.WriteColumns("c", "a"))), "c,a\n")
	testkit.Equal(t, testkit.Must(written(nil)), "")
	testkit.Says(t, testkit.Err(written([]table.Row{{}})), "zero Row")
	testkit.NoError(t, xftest.CheckReducer(table.Write(io.Discard), all[:3]))

	r, w := io.Pipe()
	testkit.NoError(t, r.Close())
	testkit.Is(t, testkit.Err(rf.Reduce(source.Slice(all[:1]), table.Write(w))), io.ErrClosedPipe)
	testkit.Is(t, testkit.Err(xf.Fold(t.Context(), source.Slice(all[:3]), xf.Identity[table.Row](), table.Write(w))), io.ErrClosedPipe)
}

func TestForSpreadsheetKeepsTextAsText(t *testing.T) {
	all := testkit.Must(rows("=h,b\n=1+1,-5\n@SUM(A1),+1+1\n =1,-Inf\n\tx,a;=1\n"))
	testkit.Equal(t, testkit.Must(written(all, table.ForSpreadsheet())),
		"\uFEFF'=h,b\n'=1+1,-5\n'@SUM(A1),'+1+1\n' =1,'-Inf\n\"'\tx\",\"a;=1\"\n")
}

func TestWriteStructs(t *testing.T) {
	var out strings.Builder
	testkit.Equal(t, testkit.Must(rf.Reduce(source.Slice(orders), table.WriteStructs[order](&out))), 2)
	testkit.NoError(t, xftest.CheckSource(table.Structs[order](source.Text(out.String())), orders))
	testkit.NoError(t, xftest.CheckReducer(table.WriteStructs[order](io.Discard), orders))

	out.Reset()
	testkit.Must(rf.Reduce(source.Of[order](), table.WriteStructs[order](&out)))
	testkit.Must(rf.Reduce(source.Slice(orders), table.WriteStructs[order](&out, table.WriteColumns("paid", "id"))))
	testkit.Equal(t, out.String(), "id,note,amount,count,sent,Paid,Code,Host\npaid,id\ntrue,1\nfalse,2\n")
}

func TestNumbersAreWrittenAsPeopleReadThem(t *testing.T) {
	type euros float32
	type amounts struct {
		A float64
		B *euros
		C float64 `csv:",omitempty"`
		D string
	}
	var out strings.Builder
	testkit.Must(rf.Reduce(source.Of(amounts{54681458.81, new(euros(1e6)), 0, "1E+06"}, amounts{1e-5, nil, 1e30, ""}), table.WriteStructs[amounts](&out)))
	testkit.Equal(t, out.String(), "A,B,C,D\n54681458.81,1000000,,1E+06\n0.00001,,1E+30,\n")

	refunds := testkit.Must(rows("a;b;c\n-1.234,5;-1 234;+47 22 33\n"))
	testkit.Equal(t, testkit.Must(written(refunds, table.ForSpreadsheet(), table.WriteDelimiter(';'))),
		"\uFEFFa;b;c\n"+`"-1.234,5";"-1 234";"'+47 22 33"`+"\n")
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
