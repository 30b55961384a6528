package table_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
	"github.com/transduce/transduce/source"
	"github.com/transduce/transduce/source/table"
	"github.com/transduce/transduce/xf"
)

var corpus = []string{
	"a,b\n1,2\n", "a,b\r\n\"x\r\ny\",\"\"\"\"\r\n\r\n,\r\n3,4", "a,b\n5\" pipe,\"x\n1,2\n\"\n3,4\n", "a\n\n\n1\n#\n\n2\n\n",
	"a,b\r1,\"x\r2,\"y\"\r3,\"open\r4,5\r", "a;b\n\"" + strings.Repeat("1;2\n", 40) + "\";\xff\n1§2\n", "sep=|\nT\na|b\n1|2|\n",
	"a,b\n" + strings.Repeat(strings.Repeat(`"x,""y""",z,`, 11)+"\r\n"+strings.Repeat("x", 250)+`,"é"`+"\n", 2),
}

var loneCR = regexp.MustCompile(`\r([^\n]|$)`)

// FuzzAgainstEncodingCSV compares fields and lines wherever both define them.
func FuzzAgainstEncodingCSV(f *testing.F) {
	for _, content := range corpus {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !utf8.ValidString(body) || loneCR.MatchString(body) {
			return
		}
		oracle := csv.NewReader(strings.NewReader("\n" + body)) // with a line for our header
		oracle.FieldsPerRecord = -1
		var want []string
		width := 2
		for {
			fields, err := oracle.Read()
			if err == io.EOF {
				break
			} else if err != nil {
				return
			}
			line, _ := oracle.FieldPos(0)
			want, width = appendFilled(want, line, fields), max(width, len(fields))
		}
		if width > 1000 {
			return
		}
		header := strings.Join(lo.Times(width, strconv.Itoa), ",") + "\n"
		for _, in := range []source.Input{source.Text(header + body), byteByByte(header + body)} {
			var got []string
			for row, err := range table.Rows(in, table.SkipLines(0), table.PadRows()).All() {
				testkit.NoError(t, err)
				got = appendFilled(got, row.Line(), lo.Map(row.Fields(), func(s string, _ int) string { return strings.ReplaceAll(s, "\r\n", "\n") }))
			}
			testkit.Equal(t, got, want)
		}
	})
}

// appendFilled describes a record without its padding, unless it is blank.
func appendFilled(all []string, line int, fields []string) []string {
	if strings.TrimSpace(strings.Join(fields, "")) == "" {
		return all
	}
	return append(all, fmt.Sprintf("%d %q", line, lo.DropRightWhile(fields, func(s string) bool { return s == "" })))
}

// foldedAgainstSerial compares rows, lines, rejects and the failure. Each bit of
// choice turns on an option.
func foldedAgainstSerial(t testkit.T, path, content string, parts int, choice uint16) {
	t.Helper()
	testkit.Rewrite(t, path, content)
	var mu sync.Mutex
	var rejects []string
	opts := lo.Filter(options{
		table.OnError(func(e *source.Error) error {
			mu.Lock()
			defer mu.Unlock()
			rejects = append(rejects, e.Error()+e.Record)
			return nil
		}),
		table.PadRows(), table.SkipLines(0), table.Comment("#"), table.KeepEmptyRows(), table.NoQuotes(), table.ShareBlocks(),
		table.Require("a"), table.Header("a", "b"), table.Delimiter('§'), table.MaxRowBytes(30), table.QuotedBackslash(),
	}, func(_ table.Option, i int) bool { return choice>>i&1 == 1 })
	outcome := func(got []string, err error) []string {
		defer func() { rejects = nil }()
		if err != nil {
			return []string{err.Error()}
		}
		slices.Sort(rejects)
		return slices.Concat(got, rejects)
	}
	src := table.Rows(source.File(path), opts...)
	serial := outcome(xf.Into(src, xf.Map(describe)))
	testkit.Equal(t, outcome(xf.Fold(context.Background(), src, xf.Map(describe), rf.Collect[string](), xf.Parts(parts))), serial)
}

func FuzzFoldedAgainstSerial(f *testing.F) {
	for i, content := range corpus {
		for parts := range uint8(12) {
			f.Add(content, parts*parts, uint16(1|1<<(i+int(parts))%2047))
		}
	}
	f.Add("a\n"+strings.Repeat("0", 62)+`,"0`, uint8(5), uint16(1<<10|1)) // a quote that opens past the limit
	path := testkit.File(f, "fuzz.csv", "")
	f.Fuzz(func(t *testing.T, content string, parts uint8, choice uint16) {
		foldedAgainstSerial(t, path, content, int(parts)+1, choice)
	})
}

func TestFoldedRowsEqualSerial(t *testing.T) {
	path := testkit.File(t, "random.csv", "")
	pieces := []string{"1,2\n", "1,2\r\n", "x", ",", "\n", "\r", `"`, `""`, "\"1,2\n\",", "5\" pipe,1\n", "#", strings.Repeat("3,4\r\n", 900)}
	rapid.Check(t, func(t *rapid.T) {
		content := rapid.SampledFrom([]string{"a,b\n", "a\n", "\uFEFFTitle\r\na,b\r\n"}).Draw(t, "top") +
			strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 5, 40).Draw(t, "pieces"), "")
		foldedAgainstSerial(t, path, content, rapid.IntRange(1, 60).Draw(t, "parts"), rapid.Uint16Range(0, 255).Draw(t, "options")|5)
	})
}

// Read a byte at a time, every row goes through the full scanner, and never
// through the short cut that settles 64 bytes at once.
func TestRowsDoNotDependOnHowReadsAreCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string { return strings.Repeat("x", random.IntN(1+random.IntN(150))) }
	fields := []func() string{
		text, text,
		func() string { return `"` + text() + `"` },
		func() string { return `"` + text() + `,""` + text() + `é"""` },
	}
	var content strings.Builder
	for range 5000 {
		row := strings.Join(lo.Times(3, func(int) string { return fields[random.IntN(len(fields))]() }), ",")
		if at := random.IntN(4*len(row) + 1); at <= len(row) {
			row = row[:at] + []string{`"`, `"`, `""`, ",", "\n", "\xff"}[random.IntN(6)] + row[at:]
		}
		content.WriteString(row + []string{"\n", "\r\n", "\r"}[random.IntN(3)])
	}
	// A row of odd length, 64 times, has each of its bytes at the edge of a block.
	for _, row := range []string{`"a"b,cc,d`, `a"b",cc,d`, `"a""",b,c`, `"a",b,"c"`, `"a,b",c,d`, `a"b,c",d,ee`} {
		content.WriteString(strings.Repeat(row+"\r\n", 64))
	}
	read := func(in source.Input) (events []string) {
		note := table.OnError(func(e *source.Error) error {
			events = append(events, fmt.Sprint(e.Line, e.Err, e.Record))
			return nil
		})
		for row := range table.Rows(in, table.Header("a", "b", "c"), table.Delimiter(','), note).MustSeq() {
			events = append(events, describe(row))
		}
		return events
	}
	testkit.Equal(t, read(source.Text(content.String())), read(byteByByte(content.String())))
}

func TestPartsCountTheLinesOfQuotedCRLF(t *testing.T) {
	content := "a,b\r\n" + strings.Repeat("\"x\",y\r\n", 30_000) // of odd length, so that a CRLF straddles blocks
	foldedAgainstSerial(t, testkit.File(t, "in.csv", ""), content, 3, 0)
}

func TestRowsOfEveryLength(t *testing.T) {
	want := lo.Times(600, func(n int) []string { return []string{strings.Repeat("x", n/2), "y", strings.Repeat("z", n-n/2)} })
	content := "a,b,c\n" + strings.Join(lo.Map(want, func(fields []string, _ int) string { return strings.Join(fields, ",") }), "\n")
	for _, opts := range []options{nil, {table.ShareBlocks()}} {
		rows := testkit.Must(rf.Reduce(table.Rows(source.Text(content), opts...), rf.Collect[table.Row]()))
		testkit.Equal(t, testkit.Must(xf.Into(source.Slice(rows), xf.Map(table.Row.Fields))), want)
	}
}

func TestTableSplitsAndReportsProgress(t *testing.T) {
	content := "a,b\n" + strings.Repeat("1,\"x\ny\"\n", 1000)
	var last int64
	src := table.Rows(source.File(testkit.File(t, "in.csv", content)).Progress(func(read, _ int64) { last = read }))
	var sizes []int
	for _, part := range testkit.Must(src.(rf.Splitter[table.Row]).Split(4)) {
		sizes = append(sizes, testkit.Must(rf.Reduce(part, rf.Count[table.Row]())))
	}
	testkit.Equal(t, sizes, []int{250, 250, 250, 250})
	testkit.Equal(t, last, int64(len(content)))
}
