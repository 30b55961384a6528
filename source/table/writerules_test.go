package table_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
)

func outputOf[T any](write func(io.Writer) rf.Reducer[T, int], values ...T) string {
	var out strings.Builder
	testkit.Must(rf.Reduce(source.Slice(values), write(&out)))
	return out.String()
}

func structsWith[T any](opts ...table.WriteOption) func(io.Writer) rf.Reducer[T, int] {
	return func(w io.Writer) rf.Reducer[T, int] { return table.WriteStructs[T](w, opts...) }
}

func awkwardText(random *rand.Rand) (s string) {
	pieces := []string{"a", "plain words", "é", " ", "\u00a0", "\t", ",", ";", "§", `"`, "\n", "\r", `\.`, "<", "\xff", "\u2028", "=1"}
	for range random.IntN(4) {
		s += pieces[random.IntN(len(pieces))]
	}
	return s
}

type selfWritten string

func (s *selfWritten) MarshalCSV() (string, error) { return string(*s), nil }

func TestWriteStructsQuotesAsEncodingCSVDoes(t *testing.T) {
	type record struct {
		Text    string
		Method  *selfWritten
		Held    any
		Int     int16
		Float   float64
		Bool    bool
		Time    time.Time
		Bytes   []byte
		Skipped uint8 `csv:",omitempty"`
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, delimiter := range ",;\t §é.-:1eEZ=/" {
		var records []record
		var want strings.Builder
		oracle := csv.NewWriter(&want)
		oracle.Comma = delimiter
		for range 100 {
			a, b, c := awkwardText(random), awkwardText(random), awkwardText(random)
			records = append(records, record{a, new(selfWritten(b)), c, -12, 2.5e-7, true, time.Unix(1, 5e8).UTC(), []byte{0xff}, 0})
			testkit.NoError(t, oracle.Write([]string{a, b, c, "-12", "2.5E-07", "true", "1970-01-01T00:00:01.5Z", "/w==", ""}))
		}
		oracle.Flush()
		_, got, _ := strings.Cut(outputOf(structsWith[record](table.WriteDelimiter(delimiter)), records...), "\n")
		testkit.Equal(t, got, want.String())
	}
}

func TestRulesForWholeRecords(t *testing.T) {
	type pair struct{ A, B string }
	type marked struct {
		A string `csv:"a;"`
		B string `csv:"b\"c"`
	}
	pairs := []pair{{"A", "B"}, {}, {"x;y", `"`}, {"=1", ""}}
	for _, tc := range []struct{ reason, got, want string }{
		{"a row like the header, and an empty one", outputOf(structsWith[pair](), pairs...), "A,B\n\"A\",\"B\"\n\"\",\"\"\nx;y,\"\"\"\"\n=1,\n"},
		{"a delimiter of two bytes", outputOf(structsWith[pair](table.WriteDelimiter('§')), pairs[:2]...), "A§B\n\"A\"§\"B\"\n\"\"§\"\"\n"},
		{"one column", outputOf(structsWith[pair](table.WriteColumns("A")), pairs...), "A\nA\n\"\"\n\"x;y\"\n=1\n"},
		{"a spreadsheet", outputOf(structsWith[pair](table.ForSpreadsheet()), pairs[2:]...), "\uFEFFA,B\n\"x;y\",\"\"\"\"\n'=1,\n"},
		{"a header that is in quotes", outputOf(structsWith[marked](table.ForSpreadsheet()), marked{"a;", `b"c`}), "\uFEFF\"a;\",\"b\"\"c\"\n\"a;\",\"b\"\"c\"\r\n"},
	} {
		if tc.got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.reason, tc.got, tc.want)
		}
	}
}

func TestRowsAsJSONAgreeWithEncodingJSON(t *testing.T) {
	type nested struct {
		Row  table.Row
		Rows []*table.Row
	}
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		text := func() string { return strings.ToValidUTF8(awkwardText(random), "?") }
		made := table.NewRow([]string{text(), text()}, []string{text(), text()})
		var back map[string]string
		testkit.NoError(t, json.Unmarshal(testkit.Must(made.MarshalJSON()), &back))
		testkit.Equal(t, back, made.Map())
		merged := table.Overlay(firstRow("a,b\n\"x\"\"y\",é\n"), made)
		v := nested{merged, []*table.Row{{}, nil, &made}}
		var want strings.Builder
		oracle := json.NewEncoder(&want)
		oracle.SetEscapeHTML(false)
		testkit.NoError(t, oracle.Encode(made))
		testkit.NoError(t, oracle.Encode(v))
		testkit.Equal(t, outputOf(rf.WriteJSONLines[table.Row], made)+outputOf(rf.WriteJSONLines[nested], v), want.String())
	}
}

func allocationsForEach[T any](r rf.Reducer[T, int], v T) float64 {
	acc := r.Start()
	defer func() { testkit.Must(acc.Result()) }()
	return testing.AllocsPerRun(1000, func() { testkit.Must(0, acc.Step(v)) })
}

func TestWritersDoNotAllocateForARow(t *testing.T) {
	type record struct {
		Text  string
		Float *float64
		Time  time.Time
	}
	v, row := record{`a "b", é`, new(1.5), time.Now()}, firstRow("a,b\n\"x,y\",é\n")
	testkit.Equal(t, []float64{
		allocationsForEach(table.WriteStructs[record](io.Discard), v), allocationsForEach(rf.WriteJSONLines[record](io.Discard), v),
		allocationsForEach(table.Write(io.Discard), row), allocationsForEach(rf.WriteJSONLines[table.Row](io.Discard), row),
	}, make([]float64, 4))
}
